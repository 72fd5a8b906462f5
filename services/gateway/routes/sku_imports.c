#include "common/domain/sku_terms.h"
#include "services/gateway/routes/routes.h"
#include <inttypes.h>

static SkuToImport *read_sku(struct input *input) {
    struct arena *arena = input->request->arena;
    SkuToImport *wanted = PB_NEW(arena, SkuToImport);
    const bool has_stock = input_has(input, "stock"), has_count = input_has(input, "on_hand");
    const bool names_count = json_object_get(input->object, "on_hand");
    const bool has_only_count = names_count && json_object_size(input->object) == 2;
    /* Only here does null differ from absent: it clears the rule. */
    EACH_TERM (term)
        if (has_only_count || (!term->is_required && !json_object_get(input->object, term->name)))
            PB_ADD(arena, wanted, omitted, term->name);
    const char *sku = input_text(input, "sku", REQUIRED, MAX_SKU_LENGTH);
    wanted->terms = has_only_count ? PB_NEW(arena, Sku, .sku = sku) : input_sku_terms(input, sku);
    wanted->meaning = has_stock   ? SKU_TO_IMPORT__MEANING__TOTAL
                      : has_count ? SKU_TO_IMPORT__MEANING__ON_HAND
                                  : SKU_TO_IMPORT__MEANING__UNCHANGED;
    wanted->stock = input_int(input, "stock", names_count ? OPTIONAL : REQUIRED, 0, MAX_STOCK) +
                    input_int(input, "on_hand", OPTIONAL, 0, MAX_STOCK);
    if (has_stock && has_count)
        input_complain(input, "on_hand", "cannot go with stock");
    return wanted;
}

void import_skus(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    ImportSkus *message = PB_NEW(request->arena, ImportSkus, .dry_run = input_bool(input, "dry_run"));
    GHashTable *named = arena_table_by_text(request->arena);
    const input_list elements = input_objects(input, "skus", REQUIRED, MAX_SKUS_PER_IMPORT);
    EACH (element, elements) {
        SkuToImport *wanted = read_sku(*element);
        if (!g_hash_table_add(named, (char *)wanted->terms->sku))
            input_complain(*element, "sku", "is named twice");
        PB_ADD(request->arena, message, skus, wanted);
    }
    forward(input, message);
}

static int64_t read_number(struct input *input, const char *name, const char *text, int64_t min, int64_t max) {
    gint64 number = min;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, NULL))
        input_complain(input, name, "must be a number from %" PRId64 " to %" PRId64, min, max);
    return number;
}

enum { MAX_PARTS = 512, MAX_PART_LENGTH = 44000 }; /* 32 KiB in base64 */

void put_file_part(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    PutFilePart *message = PB_NEW(request->arena, PutFilePart, .file = request->parameter,
                                  .part = read_number(input, "part", request->second_parameter, 1, MAX_PARTS));
    message->data.data =
        arena_defer(request->arena, g_free,
                    g_base64_decode(input_text(input, "data", REQUIRED, MAX_PART_LENGTH), &message->data.len));
    if (strlen(message->file) > MAX_NAME_LENGTH)
        input_complain(input, "file", "is too long");
    forward(input, message);
}

void read_sku_file(struct request *request) {
    struct input *input = input_none(request);
    forward(input, PB_NEW(request->arena, ReadSkuFile, .file = request->parameter,
                          .parts = read_number(input, "parts", input_query(input, "parts"), 1, MAX_PARTS),
                          .first = input_cursor(input), .encoding = input_query(input, "encoding"),
                          .decimal = input_query(input, "decimal"), .date_order = input_query(input, "date_order"),
                          .timezone = input_query(input, "timezone"), .currency = input_query(input, "currency")));
}
