#include "services/payment-callback/handlers/callbacks.h"

#include "services/payment-callback/handlers/reports.h"
#include "services/payment-callback/store/locked_payments.h"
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

static void hear_of_attempt(struct store *store, const char *provider, const struct attempt_news *news,
                            exception_list *exceptions) {
    struct batch *batch = store->batch;
    struct attempt *attempt = store_attempt(store, news->id);
    if (attempt && strcmp(attempt->provider, provider) == 0) {
        batch_log(batch, "callback stored", LOG_ATTEMPT(attempt));
        report_attempt(batch, attempt, attempt_hear(batch->arena, attempt, news, store->now));
        return;
    }
    batch_log(batch, "callback for an unknown payment", LOG_TEXT("provider", provider),
              LOG_TEXT("payment_id", news->id));
    EACH (charge, news->charges)
        LIST_ADD(batch->arena, *exceptions,
                 PB_NEW(batch->arena, Exception, .kind = "unknown_payment",
                        .detail =
                            "The provider took money under a payment id that was not opened with it, or is archived. "
                            "A charge that the archive lists has been dealt with.",
                        .payment_id = news->id, .provider = provider, .reference = charge->reference,
                        .amount = charge->amount, .currency = charge->currency));
}

static void hear_of_refund(struct store *store, const char *provider, const struct refund_news *news,
                           exception_list *exceptions) {
    struct batch *batch = store->batch;
    struct refund *refund = store_refund(store, news->id);
    if (refund && strcmp(refund->provider, provider) == 0) {
        batch_log(batch, "callback stored", LOG_REFUND(refund));
        report_refund(batch, refund, refund_hear(refund, news, store->now), exceptions);
        return;
    }
    batch_log(batch, "callback for an unknown refund", LOG_TEXT("provider", provider), LOG_TEXT("refund_id", news->id));
    if (news->status == REFUND_BOUNCED || news->status == REFUND_FAILED)
        LIST_ADD(batch->arena, *exceptions,
                 PB_NEW(batch->arena, Exception, .kind = "refund_bounced", .refund_id = news->id, .provider = provider,
                        .detail = "A refund that is archived, or another system's, did not reach the buyer."));
}

void callbacks_apply(struct batch *batch, callback_list callbacks) {
    const callback_list unseen = store_callbacks(batch, callbacks);
    struct store store = store_start(batch);
    exception_list exceptions = {0};
    EACH (it, unseen) {
        if (it->callback.attempt)
            store_want_attempt(&store, it->callback.attempt->id);
        if (it->callback.refund)
            store_want_refund(&store, it->callback.refund->id);
    }
    store_load(&store);
    EACH (it, unseen) {
        if (it->callback.attempt)
            hear_of_attempt(&store, it->provider->name, it->callback.attempt, &exceptions);
        if (it->callback.refund)
            hear_of_refund(&store, it->provider->name, it->callback.refund, &exceptions);
    }
    store_save(&store);
    exceptions_raise(batch, exceptions);
}
