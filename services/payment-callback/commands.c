#include "common/domain/addresses.h"
#include "common/domain/money.h"
#include "payment_statements.h"
#include "services/payment-callback/caller.h"
#include "services/payment-callback/lanes.h"
#include "services/payment-callback/providers/providers.h"
#include "services/payment-callback/reports.h"
#include "services/payment-callback/reviews.h"
#include "services/payment-callback/store.h"

METRIC(automatic_refunds, MONEY, "orderly_automatic_refunds_total", "Refunds begun for late or second charges.");

static bool is_payable(int64_t amount, const char *currency) {
    return amount > 0 && amount <= MONEY_MAX && currency_decimals(currency) >= 0;
}

static bool is_sound_open(const OpenAttempt *open) {
    return is_payment_or_refund_id(open->payment_id) && is_payable(open->amount, open->currency) &&
           open->expires_at > 0;
}

static bool is_sound_refund(const SendRefund *refund) {
    return is_payment_or_refund_id(refund->refund_id) && is_payment_or_refund_id(refund->payment_id) &&
           *refund->reference && refund->amount > 0 && refund->amount <= MONEY_MAX;
}

static int64_t asker_of(const struct work *work) {
    return order_database_to_answer(work->envelope->sender)->number;
}

static void open_attempt(struct store *store, const struct work *work) {
    const OpenAttempt *open = work->item->open_attempt;
    if (store_attempt(store, open->payment_id))
        return;
    const struct provider *provider = providers_find(open->provider);
    const int64_t expires_at =
        provider && provider->lifetime ? MIN(open->expires_at, store->now + provider->lifetime) : open->expires_at;
    struct attempt *attempt = store_add_attempt(store, &(struct attempt){.id = open->payment_id,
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
    batch_log(store->batch, provider ? "attempt stored" : "attempt names no configured provider", LOG_ATTEMPT(attempt));
    report_attempt(store->batch, attempt, attempt_begin(attempt, provider != NULL, store->now));
}

static void close_attempt(struct store *store, const struct work *work) {
    const CloseAttempt *close = work->item->close_attempt;
    struct attempt *attempt = store_attempt(store, close->payment_id);
    if (!attempt) /* a tombstone, for the OpenAttempt that this overtook */
        attempt = store_add_attempt(store, &(struct attempt){.id = close->payment_id,
                                                             .order_id = close->order_id,
                                                             .provider = close->provider,
                                                             .currency = "",
                                                             .description = "",
                                                             .return_url = "",
                                                             .trace = work->item->trace,
                                                             .asked_by = asker_of(work),
                                                             .pay_url = "",
                                                             .remote_id = ""});
    batch_log(store->batch, "asked to close the attempt", LOG_ATTEMPT(attempt));
    report_attempt(store->batch, attempt, attempt_ask_to_close(attempt, store->now));
}

typedef LIST(const struct work *) work_list;

static void change_attempts(struct batch *batch, work_list opens, work_list closes, work_list reviews) {
    struct store store = store_start(batch);
    EACH (work, opens)
        store_want_attempt(&store, (*work)->item->open_attempt->payment_id);
    EACH (work, closes)
        store_want_attempt(&store, (*work)->item->close_attempt->payment_id);
    EACH (work, reviews)
        review_want(&store, (*work)->item->review_payments);
    store_load(&store);
    EACH (work, opens)
        open_attempt(&store, *work);
    EACH (work, closes)
        close_attempt(&store, *work);
    EACH (work, reviews)
        review_carry_out(&store, (*work)->item->review_payments);
    store_save(&store);
}

static void add_refunds(struct batch *batch, work_list refunds) {
    struct db_columns columns = {0};
    EACH (work, refunds) {
        const SendRefund *it = (*work)->item->send_refund;
        db_add_row(batch->db, &columns, DB_TEXT(it->refund_id), DB_INT(it->order_id), DB_TEXT(it->payment_id),
                   DB_TEXT(it->provider), DB_TEXT(it->reference), DB_INT(it->amount), DB_TEXT(it->currency),
                   DB_BOOL(it->automatic), DB_BYTES((*work)->item->trace), DB_INT(asker_of(*work)));
    }
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_add_refunds, &columns); db_next(rows);) {
        batch_log(batch, "refund stored", LOG_ID("order_id", db_int(rows, "order_id")),
                  LOG_TEXT("refund_id", db_text(rows, "id")), LOG_TRACE(db_bytes(rows, "trace")));
        if (db_bool(rows, "is_automatic"))
            batch_count(batch, &automatic_refunds, 0);
    }
}

void commands_handle(struct batch *batch) {
    work_list opens = {0}, closes = {0}, refunds = {0}, reviews = {0};
    exception_list exceptions = {0};
    struct db_columns checks = {0};
    EACH_WORK (work, batch) {
        const Item *item = work->item;
        switch (item->kind_case) {
        case ITEM__KIND_OPEN_ATTEMPT:
            if (is_sound_open(item->open_attempt))
                LIST_ADD(batch->arena, opens, work);
            else
                batch_set_aside(batch, work, "the attempt's id, amount, currency or expiry is not valid");
            break;
        case ITEM__KIND_CLOSE_ATTEMPT:
            if (is_payment_or_refund_id(item->close_attempt->payment_id))
                LIST_ADD(batch->arena, closes, work);
            else
                batch_set_aside(batch, work, "the attempt's id is not valid");
            break;
        case ITEM__KIND_SEND_REFUND:
            if (is_sound_refund(item->send_refund))
                LIST_ADD(batch->arena, refunds, work);
            else
                batch_set_aside(batch, work, "the refund's id, payment id, reference or amount is not valid");
            break;
        case ITEM__KIND_CHECK_ATTEMPT:
            db_add_row(batch->db, &checks, DB_TEXT(item->check_attempt->payment_id));
            break;
        case ITEM__KIND_REVIEW_PAYMENTS:
            LIST_ADD(batch->arena, reviews, work);
            break;
        case ITEM__KIND_RAISE_EXCEPTION:
            if (item->raise_exception->exception && *item->raise_exception->exception->kind)
                LIST_ADD(batch->arena, exceptions, item->raise_exception->exception);
            else
                batch_set_aside(batch, work, "the exception has no kind");
            break;
        default:
            batch_set_aside_unexpected(batch, work);
        }
    }
    change_attempts(batch, opens, closes, reviews);
    db_query_columns(batch->db, &sql_check_attempts_now, &checks);
    add_refunds(batch, refunds);
    exceptions_raise(batch, exceptions);
    batch->after_commit = caller_wake;
}
