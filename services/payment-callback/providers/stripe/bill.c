/* Pages of Stripe's balance transactions with their sources expanded, one after another. */
#include "common/domain/money.h"
#include "services/payment-callback/providers/stripe/amounts.h"
#include "tools/operations/members.h"
#include "tools/operations/reconcile/bill/reading.h"

enum { MAX_PAGE_BYTES = 4 << 20 };

struct page_input {
    FILE *file;
    size_t size;
};

/* A byte at a time, or jansson would take the start of the next page too. */
static size_t read_byte(void *buffer, G_GNUC_UNUSED size_t size, void *context) {
    struct page_input *input = context;
    const int byte = ++input->size <= MAX_PAGE_BYTES ? getc_unlocked(input->file) : EOF;
    *(char *)buffer = (char)byte;
    return byte != EOF;
}

static bool add_transaction(struct bill *bill, const json_t *transaction, size_t number, struct error *err) {
    struct bill_row row = {number};
    const char *category = member_text(transaction, "reporting_category");
    if (!*category)
        return error_set(err, "Row %zu has no reporting_category, so it is no balance transaction.", number);
    if (!bill_movement_named(bill, category, &row.movement) || row.movement == MOVEMENT_OTHER)
        return true;

    /* The transaction's own amount is in the currency that the shop is paid in. */
    const json_t *source = json_object_get(transaction, "source"), *labels = json_object_get(source, "metadata");
    const json_int_t amount = member_number(source, "amount");
    g_autofree char *currency = g_ascii_strup(member_text(source, "currency"), -1);
    if (amount <= 0 || amount > MONEY_MAX || currency_decimals(currency) < 0)
        return error_set(err, "Row %zu has no source with an amount and a currency. Ask with expand[]=data.source.",
                         number);
    const json_int_t second = member_number(transaction, "created");
    row.payment_id = member_text(labels, "attempt");
    row.refund_id = row.movement == MOVEMENT_CHARGE ? "" : member_text(labels, "refund");
    row.source = member_text(source, "id");
    row.reference = *member_text(source, "payment_intent") ? member_text(source, "payment_intent") : row.source;
    row.amount = stripe_amount_to_ours(amount, currency);
    row.currency = currency;
    row.at = SECONDS(CLAMP(second, 0, UINT32_MAX));
    return bill_add(bill, &row, err);
}

bool stripe_pages_read(struct bill *bill, FILE *file, struct error *err) {
    size_t rows = 0, pages = 0;
    for (bool has_more = true; has_more;) {
        struct page_input input = {file};
        json_error_t failure;
        json_auto_t *page = json_load_callback(read_byte, &input, JSON_DISABLE_EOF_CHECK, &failure);
        const json_t *data = json_object_get(page, "data"), *more = json_object_get(page, "has_more");
        pages++;
        if (input.size > MAX_PAGE_BYTES)
            return error_set(err, "Page %zu passes the limit of %d MiB.", pages, MAX_PAGE_BYTES >> 20);
        if (!page && feof(file))
            return error_set(err, "The bill is truncated: page %zu is missing or incomplete.", pages);
        if (!json_is_array(data) || !json_is_boolean(more))
            return error_set(err, "Page %zu is not a JSON list with `data` and `has_more`.", pages);
        for (size_t i = 0; i < json_array_size(data); i++)
            if (!add_transaction(bill, json_array_get(data, i), ++rows, err))
                return false;
        has_more = json_is_true(more);
    }
    char more = 0;
    return fscanf(file, " %c", &more) != 1 || error_set(err, "Something follows page %zu, which is the last.", pages);
}
