/* The input is a file, read as each kind of bill. */
#include "common/domain/money.h"
#include "tests/unit/fuzz/fuzz.h"
#include "tools/operations/reconcile/bill/bill.h"

#include <sys/mman.h>

static void check(const struct bill_row *row, void *context) {
    const struct bill *bill = context;
    g_assert(row->number > 0 && row->movement != MOVEMENT_OTHER && *row->reference);
    g_assert(row->amount >= 0 && row->amount <= MONEY_MAX && currency_decimals(row->currency) >= 0);
    g_assert(row->at >= bill->day - CLOCK_MARGIN && row->at < bill->day + DAYS(1) + CLOCK_MARGIN);
    const char *const ids[] = {row->payment_id, row->refund_id, row->reference, row->source};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        g_assert(fuzz_is_text(ids[i]) && !strchr(ids[i], '\x1b'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = fdopen(memfd_create("bill", 0), "w+b");
    g_assert(file && fwrite(data, 1, size, file) == size && fflush(file) == 0);
    const char *const kinds[] = {"generic", "stripe", "alipay", "wechat"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct bill bill = {bill_format_of(kinds[i]), .take = check, .context = &bill};
        struct error err = {0};
        if (!bill_read(&bill, file, &err))
            g_assert(*err.message && !strchr(err.message, '\x1b'));
    }
    (void)fclose(file);
    return 0;
}
