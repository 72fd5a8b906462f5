/* A bill is a CSV report, or pages of balance transactions with their sources expanded, one after another. */
#include "common/domain/money.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/stripe/parse.h"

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

static json_t *pick(const json_t *object, const char *const *keys) {
    json_t *picked = json_object();
    for (; *keys; keys++)
        json_object_set(picked, *keys, json_object_get(object, *keys));
    return picked;
}

void stripe_write_page(FILE *file, const json_t *page) {
    json_auto_t *kept = json_pack("{sO s[]}", "has_more", json_object_get(page, "has_more"), "data");
    const json_t *transactions = json_object_get(page, "data");
    for (size_t i = 0; i < json_array_size(transactions); i++) {
        const json_t *whole = json_array_get(transactions, i);
        json_t *transaction =
            pick(whole, (const char *[]){"reporting_category", "created", "amount", "fee", "currency", NULL});
        json_object_set_new(transaction, "source",
                            pick(json_object_get(whole, "source"),
                                 (const char *[]){"id", "amount", "currency", "payment_intent", "metadata", NULL}));
        json_array_append_new(json_object_get(kept, "data"), transaction);
    }
    (void)json_dumpf(kept, file, JSON_COMPACT);
    (void)fputc('\n', file);
}

/* Some fees are transactions of their own. */
static int64_t fee_of(const json_t *transaction, const char *currency) {
    const json_int_t given = json_says(transaction, "reporting_category", "fee")
                                 ? -MAX(json_integer_value(json_object_get(transaction, "amount")), -MONEY_MAX)
                                 : json_integer_value(json_object_get(transaction, "fee"));
    const int64_t fee = CLAMP(given, -INT32_MAX, INT32_MAX);
    return fee < 0 ? -stripe_amount_to_ours(-fee, currency) : stripe_amount_to_ours(fee, currency);
}

static bool add_transaction(const json_t *transaction, size_t number, bill_row_adder *add, void *context,
                            struct error *err) {
    struct bill_row row = {number};
    const char *category = json_text(transaction, "reporting_category", MAX_PAGE_BYTES);
    if (!*category)
        return error_set(err, "Row %zu has no reporting_category, so it is no balance transaction.", number);
    g_autofree char *fee_currency = g_ascii_strup(json_text(transaction, "currency", 3), -1);
    row.fee_currency = fee_currency;
    row.fee = fee_of(transaction, fee_currency);
    if (!bill_movement_named(&stripe_bill_format, category, &row.movement) || row.movement == MOVEMENT_OTHER)
        return add(context, &row, err);

    /* The transaction's own amount is in the currency that the shop is paid in. */
    const json_t *source = json_object_get(transaction, "source"), *labels = json_object_get(source, "metadata");
    const json_int_t amount = json_integer_value(json_object_get(source, "amount"));
    g_autofree char *currency = g_ascii_strup(json_text(source, "currency", MAX_PAGE_BYTES), -1);
    if (amount <= 0 || amount > MONEY_MAX || currency_decimals(currency) < 0)
        return error_set(err, "Row %zu has no source with an amount and a currency. Ask with expand[]=data.source.",
                         number);
    const json_int_t second = json_integer_value(json_object_get(transaction, "created"));
    row.payment_id = json_text(labels, "attempt", MAX_PAGE_BYTES);
    row.refund_id = row.movement == MOVEMENT_CHARGE ? "" : json_text(labels, "refund", MAX_PAGE_BYTES);
    row.source = json_text(source, "id", MAX_PAGE_BYTES);
    row.reference = json_text(source, "payment_intent", MAX_PAGE_BYTES);
    if (!*row.reference)
        row.reference = row.source;
    row.amount = stripe_amount_to_ours(amount, currency);
    row.currency = currency;
    row.at = SECONDS(CLAMP(second, 0, UINT32_MAX));
    return add(context, &row, err);
}

static bool read_pages(FILE *file, bill_row_adder *add, void *context, struct error *err) {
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
            if (!add_transaction(json_array_get(data, i), ++rows, add, context, err))
                return false;
        has_more = json_is_true(more);
    }
    char more = 0;
    return fscanf(file, " %c", &more) != 1 || error_set(err, "Something follows page %zu, which is the last.", pages);
}

/* `gross` and `currency` are what the shop is paid in, which need not be what the buyer paid. */
const struct bill_format stripe_bill_format = {
    .name = "stripe",
    .lacks_our_ids = true,
    .lists_failed_refunds = true,
    .columns = {[FIELD_TYPE] = {"reporting_category"},
                [FIELD_TIME] = {"created", "created_utc"},
                [FIELD_REFERENCE] = {"payment_intent_id"},
                [FIELD_AMOUNT] = {"customer_facing_amount"},
                [FIELD_CURRENCY] = {"customer_facing_currency"},
                [FIELD_SOURCE] = {"source_id"},
                [FIELD_FEE] = {"fee"},
                [FIELD_FEE_CURRENCY] = {"currency"}},
    .types = {{"charge", MOVEMENT_CHARGE},
              {"refund", MOVEMENT_REFUND},
              {"refund_failure", MOVEMENT_BOUNCE},
              {"dispute", MOVEMENT_DISPUTE},
              {"dispute_reversal", MOVEMENT_REVERSAL}},
    .has_further_types = true,
    .read_json = read_pages,
};
