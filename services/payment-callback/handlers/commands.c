#include "common/domain/addresses.h"
#include "common/domain/money.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/sql.h"

METRIC(automatic_refunds, MONEY, "orderly_automatic_refunds_total", "Refunds begun for late or second charges.");

/* The state of a batch. */
struct commands {
    struct locked_payments payments;
    struct db_columns checks;
    GHashTable *waiting_by_provider; /* creates, as int64_t */
    exception_list exceptions;
};

static struct commands *commands_of(const struct batch *batch) {
    return batch->state;
}

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct commands, .payments = payments_begin(batch),
                             .waiting_by_provider = arena_table_by_text(batch->arena));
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

static int64_t join_queue(struct batch *batch, const struct provider *provider) {
    if (!provider->rate)
        return 0;
    GHashTable *by_provider = commands_of(batch)->waiting_by_provider;
    int64_t *waiting = g_hash_table_lookup(by_provider, provider->name);
    if (!waiting) {
        struct db_rows *row = db_query(batch->db, &sql_count_waiting_creates, DB_TEXT(provider->name));
        waiting = ARENA_NEW(batch->arena, int64_t, db_next(row) ? db_int(row, "count") : 0);
        g_hash_table_insert(by_provider, (char *)provider->name, waiting);
    }
    return (*waiting)++ * gap_between_calls(provider->rate) / 1000;
}

static void open_attempt(struct batch *batch, const struct work *work) {
    struct locked_payments *payments = &commands_of(batch)->payments;
    const OpenAttempt *open = work->item->open_attempt;
    if (payments_find_attempt(payments, open->payment_id))
        return;
    struct attempt *attempt = payments_add_attempt(payments, &(struct attempt){.id = open->payment_id,
                                                                               .order_id = open->order_id,
                                                                               .provider = open->provider,
                                                                               .amount = open->amount,
                                                                               .currency = open->currency,
                                                                               .description = open->description,
                                                                               .return_url = open->return_url,
                                                                               .options = open->options,
                                                                               .expires_at = open->expires_at,
                                                                               .gains_time = open->is_first,
                                                                               .trace = work->item->trace,
                                                                               .asked_by = asker_of(work),
                                                                               .pay_url = "",
                                                                               .remote_id = ""});
    if (strcmp(open->provider, BY_HAND) == 0) {
        attempt->status = ATTEMPT_PAID;
        LIST_ADD(batch->arena, attempt->charges, (struct charge){open->reference, open->amount, open->currency});
        batch_log(batch, "money booked by hand", LOG_ATTEMPT(attempt));
        return;
    }
    const struct provider *provider = providers_find(open->provider);
    const struct payment_method *method =
        provider ? provider_method(provider, open->options ? open->options->method : 0) : NULL;
    if (method) {
        attempt->method = method->method;
        attempt->expires_at = MIN(open->expires_at, method->lifetime ? payments->now + method->lifetime : INT64_MAX);
    }
    batch_log(batch, method ? "attempt stored" : "attempt names no configured provider", LOG_ATTEMPT(attempt));
    report_attempt(batch, attempt,
                   attempt_begin(attempt, method != NULL, method ? join_queue(batch, provider) : 0, payments->now));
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
    const bool is_valid =
        (is_payment_or_refund_id(refund->refund_id) || refund->instruction == SEND_REFUND__INSTRUCTION__BOOK) &&
        is_payment_or_refund_id(refund->payment_id) && *refund->reference && refund->amount > 0 &&
        refund->amount <= MONEY_MAX;
    return is_valid ? NULL : "the refund's id, payment id, reference or amount is not valid";
}

static void lock_for_refund(struct batch *batch, struct work *work) {
    const SendRefund *send = work->item->send_refund;
    payments_want_refund(&commands_of(batch)->payments, send->refund_id);
    if (send->instruction == SEND_REFUND__INSTRUCTION__BOOK)
        payments_want_attempt(&commands_of(batch)->payments, send->payment_id);
}

static struct refund *add_refund(struct batch *batch, const struct work *work) {
    const SendRefund *send = work->item->send_refund;
    const struct provider *provider = providers_find(send->provider);
    struct refund *refund = payments_add_refund(&commands_of(batch)->payments,
                                                &(struct refund){.id = send->refund_id,
                                                                 .order_id = send->order_id,
                                                                 .payment_id = send->payment_id,
                                                                 .provider = send->provider,
                                                                 .reference = send->reference,
                                                                 .amount = send->amount,
                                                                 .currency = send->currency,
                                                                 .is_automatic = send->automatic,
                                                                 .trace = work->item->trace,
                                                                 .asked_by = asker_of(work)},
                                                provider ? provider->kind->gap_between_refunds : 0);
    batch_log(batch, "refund stored", LOG_REFUND(refund));
    if (refund->is_automatic)
        batch_count(batch, &automatic_refunds, 0);
    return refund;
}

static void send_refund(struct batch *batch, const struct work *work) {
    struct commands *commands = batch->state;
    struct locked_payments *payments = &commands->payments;
    const SendRefund *send = work->item->send_refund;
    struct refund *refund = payments_find_refund(payments, send->refund_id);
    if (send->instruction == SEND_REFUND__INSTRUCTION__BOOK) {
        const struct refund_update update = {send->refund_id, REFUND_SUCCEEDED, .reason = "", .amount = send->amount,
                                             .charge = {send->reference}};
        if (!refund)
            outside_refund_book(payments, payments_find_attempt(payments, send->payment_id), &update,
                                &commands->exceptions);
        return;
    }
    if (!refund) {
        refund = add_refund(batch, work);
        report_refund(payments, refund, refund_begin(refund, payments->now), &commands->exceptions);
    }
    const bool was_abandoned = refund->is_overruled && refund->status == REFUND_FAILED;
    report_refund(payments, refund, refund_instruct(refund, send->instruction, send->instruction_number, payments->now),
                  &commands->exceptions);
    if (*send->replaces || (was_abandoned && refund->status != REFUND_FAILED))
        report_refund_replaced(batch, refund, *send->replaces ? send->replaces : refund->id, &commands->exceptions);
}

static const char *validate_exception(const Item *item) {
    const Exception *exception = item->raise_exception->exception;
    return exception && *exception->kind ? NULL : "the exception has no kind";
}

static void add_exception(struct batch *batch, const struct work *work) {
    LIST_ADD(batch->arena, commands_of(batch)->exceptions, work->item->raise_exception->exception);
}

static void save(struct batch *batch) {
    struct commands *commands = batch->state;
    payments_save(&commands->payments);
    db_query_columns(batch->db, &sql_check_attempts_now, &commands->checks);
    exceptions_raise(batch, commands->exceptions);
    batch->after_commit = job_runner_wake;
}

static const struct handler handlers[] = {
    {ITEM__KIND_OPEN_ATTEMPT, .validate = validate_open, .lock = lock_for_open, .apply = open_attempt},
    {ITEM__KIND_CLOSE_ATTEMPT, .validate = validate_close, .lock = lock_for_close, .apply = close_attempt},
    {ITEM__KIND_CHECK_ATTEMPT, .apply = check_attempt},
    {ITEM__KIND_REVIEW_PAYMENTS, .lock = lock_for_review, .apply = review_payments},
    {ITEM__KIND_SEND_REFUND, .validate = validate_refund, .lock = lock_for_refund, .apply = send_refund},
    {ITEM__KIND_RAISE_EXCEPTION, .validate = validate_exception, .apply = add_exception},
    {0},
};
const struct handler_table payment_queue_handlers = {handlers, .begin = begin, .load = load, .save = save};
