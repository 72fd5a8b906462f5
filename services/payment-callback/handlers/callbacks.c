#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/store/sql.h"

METRIC(stored, MONEY, "orderly_callbacks_total", "Verified callbacks that were stored.");
METRIC(duplicates, MONEY, "orderly_duplicate_callbacks_total", "Verified callbacks that had been stored before.");

static char *key_of(struct arena *arena, const char *provider, const char *id) {
    return arena_printf(arena, "%s/%s", provider, id);
}

/* Returns those that were not stored before. */
static callback_list store_callbacks(struct batch *batch, callback_list callbacks) {
    struct db_columns columns = {0};
    EACH (it, callbacks)
        db_add_row(batch->db, &columns, DB_TEXT(it->provider->name), DB_TEXT(it->callback.id),
                   DB_BYTES(it->request->body));
    GHashTable *added = arena_table_by_text(batch->arena);
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_add_callbacks, &columns); db_next(rows);)
        g_hash_table_add(added, key_of(batch->arena, db_text(rows, "provider"), db_text(rows, "id")));

    callback_list unseen = {0};
    EACH (it, callbacks) {
        const bool is_new = g_hash_table_remove(added, key_of(batch->arena, it->provider->name, it->callback.id));
        batch_count(batch, is_new ? &stored : &duplicates, 0);
        if (is_new)
            LIST_ADD(batch->arena, unseen, *it);
    }
    return unseen;
}

static void update_attempt(struct locked_payments *payments, const char *provider, const struct attempt_update *update,
                           exception_list *exceptions) {
    struct batch *batch = payments->batch;
    struct attempt *attempt = payments_find_attempt(payments, update->id);
    if (attempt && strcmp(attempt->provider, provider) == 0) {
        batch_log(batch, "callback stored", LOG_ATTEMPT(attempt));
        report_attempt(batch, attempt, attempt_apply_update(batch->arena, attempt, update, payments->now));
        return;
    }
    batch_log(batch, "callback for an unknown payment", LOG_TEXT("provider", provider),
              LOG_TEXT("payment_id", update->id));
    EACH (charge, update->charges)
        LIST_ADD(batch->arena, *exceptions,
                 PB_NEW(batch->arena, Exception, .kind = "unknown_payment",
                        .detail =
                            "The provider took money under a payment id that was not opened with it, or is archived. "
                            "A charge that the archive lists has been dealt with.",
                        .payment_id = update->id, .provider = provider, .reference = charge->reference,
                        .amount = charge->amount, .currency = charge->currency));
}

static void update_refund(struct locked_payments *payments, const struct received_callback *received,
                          const struct attempt *charged, exception_list *exceptions) {
    struct batch *batch = payments->batch;
    const char *provider = received->provider->name;
    const struct refund_update *update = &received->callback.refund;
    struct refund *refund = payments_find_refund(payments, update->id);
    if (refund && strcmp(refund->provider, provider) == 0) {
        batch_log(batch, "callback stored", LOG_REFUND(refund));
        report_refund(payments, refund, refund_apply_update(refund, update, payments->now), exceptions);
        return;
    }
    if (!refund && outside_refund_book(payments, charged, update, exceptions))
        return;
    batch_log(batch, "callback for an unknown refund", LOG_TEXT("provider", provider),
              LOG_TEXT("refund_id", update->id));
    if (!update->is_outside && (update->status == REFUND_BOUNCED || update->status == REFUND_FAILED))
        LIST_ADD(batch->arena, *exceptions,
                 PB_NEW(batch->arena, Exception, .kind = "refund_bounced", .refund_id = update->id,
                        .provider = provider,
                        .detail = "A refund that is archived, or another system's, did not reach the buyer."));
}

static void want_rows(struct locked_payments *payments, struct received_callback *received) {
    const struct callback *callback = &received->callback;
    const struct charge_name charge = callback->dispute.id ? callback->dispute.charge : callback->refund.charge;
    received->payment_id =
        charge.reference ? outside_find_payment(payments->batch, received->provider->name, charge) : NULL;
    if (received->payment_id)
        payments_want_attempt(payments, received->payment_id);
    if (callback->attempt.id)
        payments_want_attempt(payments, callback->attempt.id);
    if (callback->refund.id)
        payments_want_refund(payments, callback->refund.id);
}

void callbacks_apply(struct batch *batch, callback_list callbacks) {
    const callback_list unseen = store_callbacks(batch, callbacks);
    struct locked_payments payments = payments_begin(batch);
    exception_list exceptions = {0};
    EACH (it, unseen)
        want_rows(&payments, it);
    payments_lock(&payments);
    EACH (it, unseen) {
        const struct attempt *charged = it->payment_id ? payments_find_attempt(&payments, it->payment_id) : NULL;
        if (it->callback.attempt.id)
            update_attempt(&payments, it->provider->name, &it->callback.attempt, &exceptions);
        if (it->callback.refund.id)
            update_refund(&payments, it, charged, &exceptions);
        if (it->callback.dispute.id)
            disputes_update(batch, it->provider->name, charged, &it->callback.dispute, &exceptions);
    }
    payments_save(&payments);
    exceptions_raise(batch, exceptions);
}
