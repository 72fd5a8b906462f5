#include "common/domain/addresses.h"
#include "common/domain/money.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/sql.h"

METRIC(automatic_refunds, MONEY, "orderly_automatic_refunds_total", "Refunds begun for late or second charges.");

/* The state of a batch. */
struct commands {
    struct locked_payments payments;
    struct db_columns checks, refunds;
    exception_list exceptions;
};

static struct commands *commands_of(const struct batch *batch) {
    return batch->state;
}

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct commands, .payments = payments_begin(batch));
}

static void load(struct batch *batch) {
    payments_lock(&commands_of(batch)->payments);
}

static int64_t asker_of(const struct work *work) {
    return order_database_to_answer(work->envelope->sender)->number;
}

static const char *validate_open(const Item *item) {
    const OpenAttempt *open = item->open_attempt;
    const bool is_valid = is_payment_or_refund_id(open->payment_id) && open->amount > 0 && open->amount <= MONEY_MAX &&
                          currency_decimals(open->currency) >= 0 && open->expires_at > 0;
    return is_valid ? NULL : "the attempt's id, amount, currency or expiry is not valid";
}

static void lock_for_open(struct batch *batch, struct work *work) {
    payments_want_attempt(&commands_of(batch)->payments, work->item->open_attempt->payment_id);
}

static void open_attempt(struct batch *batch, const struct work *work) {
    struct locked_payments *payments = &commands_of(batch)->payments;
    const OpenAttempt *open = work->item->open_attempt;
    if (payments_find_attempt(payments, open->payment_id))
        return;
    const struct provider *provider = providers_find(open->provider);
    const int64_t expires_at =
        provider && provider->lifetime ? MIN(open->expires_at, payments->now + provider->lifetime) : open->expires_at;
    struct attempt *attempt = payments_add_attempt(payments, &(struct attempt){.id = open->payment_id,
                                                                               .order_id = open->order_id,
                                                                               .provider = open->provider,
                                                                               .amount = open->amount,
                                                                               .currency = open->currency,
                                                                               .description = open->description,
                                                                               .return_url = open->return_url,
                                                                               .expires_at = expires_at,
                                                                               .trace = work->item->trace,
                                                                               .asked_by = asker_of(work),
                                                                               .pay_url = "",
                                                                               .remote_id = ""});
    batch_log(batch, provider ? "attempt stored" : "attempt names no configured provider", LOG_ATTEMPT(attempt));
    report_attempt(batch, attempt, attempt_begin(attempt, provider != NULL, payments->now));
}

static const char *validate_close(const Item *item) {
    return is_payment_or_refund_id(item->close_attempt->payment_id) ? NULL : "the attempt's id is not valid";
}

static void lock_for_close(struct batch *batch, struct work *work) {
    payments_want_attempt(&commands_of(batch)->payments, work->item->close_attempt->payment_id);
}

static void close_attempt(struct batch *batch, const struct work *work) {
    struct locked_payments *payments = &commands_of(batch)->payments;
    const CloseAttempt *close = work->item->close_attempt;
    struct attempt *attempt = payments_find_attempt(payments, close->payment_id);
    if (!attempt) /* a tombstone, for the OpenAttempt that this overtook */
        attempt = payments_add_attempt(payments, &(struct attempt){.id = close->payment_id,
                                                                   .order_id = close->order_id,
                                                                   .provider = close->provider,
                                                                   .currency = "",
                                                                   .description = "",
                                                                   .return_url = "",
                                                                   .trace = work->item->trace,
                                                                   .asked_by = asker_of(work),
                                                                   .pay_url = "",
                                                                   .remote_id = ""});
    batch_log(batch, "asked to close the attempt", LOG_ATTEMPT(attempt));
    report_attempt(batch, attempt, attempt_ask_to_close(attempt, payments->now));
}

static void check_attempt(struct batch *batch, const struct work *work) {
    db_add_row(batch->db, &commands_of(batch)->checks, DB_TEXT(work->item->check_attempt->payment_id));
}

static void lock_for_review(struct batch *batch, struct work *work) {
    review_want(&commands_of(batch)->payments, work->item->review_payments);
}

static void review_payments(struct batch *batch, const struct work *work) {
    review_apply(&commands_of(batch)->payments, work->item->review_payments);
}

static const char *validate_refund(const Item *item) {
    const SendRefund *refund = item->send_refund;
    const bool is_valid = is_payment_or_refund_id(refund->refund_id) && is_payment_or_refund_id(refund->payment_id) &&
                          *refund->reference && refund->amount > 0 && refund->amount <= MONEY_MAX;
    return is_valid ? NULL : "the refund's id, payment id, reference or amount is not valid";
}

static void add_refund(struct batch *batch, const struct work *work) {
    const SendRefund *it = work->item->send_refund;
    db_add_row(batch->db, &commands_of(batch)->refunds, DB_TEXT(it->refund_id), DB_INT(it->order_id),
               DB_TEXT(it->payment_id), DB_TEXT(it->provider), DB_TEXT(it->reference), DB_INT(it->amount),
               DB_TEXT(it->currency), DB_BOOL(it->automatic), DB_BYTES(work->item->trace), DB_INT(asker_of(work)));
}

static const char *validate_exception(const Item *item) {
    const Exception *exception = item->raise_exception->exception;
    return exception && *exception->kind ? NULL : "the exception has no kind";
}

static void add_exception(struct batch *batch, const struct work *work) {
    LIST_ADD(batch->arena, commands_of(batch)->exceptions, work->item->raise_exception->exception);
}

static void save_refunds(struct batch *batch, const struct db_columns *refunds) {
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_add_refunds, refunds); db_next(rows);) {
        batch_log(batch, "refund stored", LOG_ID("order_id", db_int(rows, "order_id")),
                  LOG_TEXT("refund_id", db_text(rows, "id")), LOG_TRACE(db_bytes(rows, "trace")));
        if (db_bool(rows, "is_automatic"))
            batch_count(batch, &automatic_refunds, 0);
    }
}

static void save(struct batch *batch) {
    struct commands *commands = batch->state;
    payments_save(&commands->payments);
    db_query_columns(batch->db, &sql_check_attempts_now, &commands->checks);
    save_refunds(batch, &commands->refunds);
    exceptions_raise(batch, commands->exceptions);
    batch->after_commit = job_runner_wake;
}

static const struct handler handlers[] = {
    {ITEM__KIND_OPEN_ATTEMPT, .validate = validate_open, .lock = lock_for_open, .apply = open_attempt},
    {ITEM__KIND_CLOSE_ATTEMPT, .validate = validate_close, .lock = lock_for_close, .apply = close_attempt},
    {ITEM__KIND_CHECK_ATTEMPT, .apply = check_attempt},
    {ITEM__KIND_REVIEW_PAYMENTS, .lock = lock_for_review, .apply = review_payments},
    {ITEM__KIND_SEND_REFUND, .validate = validate_refund, .apply = add_refund},
    {ITEM__KIND_RAISE_EXCEPTION, .validate = validate_exception, .apply = add_exception},
    {0},
};
const struct handler_table payment_queue_handlers = {handlers, .begin = begin, .load = load, .save = save};
