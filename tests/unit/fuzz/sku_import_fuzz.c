/* The input is a spreadsheet, read with the default options and with each of them given. */
#include "common/domain/import/catalog.h"
#include "common/domain/money.h"
#include "tests/unit/fuzz/fuzz.h"

static void check(const struct catalog *catalog) {
    EACH (fault, catalog->faults)
        g_assert(fuzz_is_text(*fault) && !strchr(*fault, '\x1b'));
    for (size_t i = 0; catalog->fault_count == 0 && i < catalog->entries.count; i++) {
        const json_t *sku = catalog->entries.at[i].sku;
        const json_int_t price = json_integer_value(json_object_get(sku, "price"));
        g_assert(json_string_length(json_object_get(sku, "sku")) > 0 && price >= 0 && price <= MONEY_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(-5 * 3600);
    SCOPED(arena) arena = {0};
    check(catalog_read(&arena, BYTES(data, size), (struct catalog_format){"UTF-8"}));
    check(catalog_read(&arena, BYTES(data, size),
                       (struct catalog_format){"WINDOWS-1252", {DECIMAL_COMMA}, {DAY_FIRST, .zone = zone}}));
    return 0;
}
