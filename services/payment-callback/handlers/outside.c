#include "common/domain/addresses.h"
#include "common/domain/routing.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/store/sql.h"

METRIC(outside_refunds, MONEY, "orderly_outside_refunds_total", "Refunds that were made at a provider, and booked.");
METRIC(dispute_reports, MONEY, "orderly_dispute_reports_total", "What became of disputes and warnings of fraud.",
       "status", &dispute__status__descriptor);

const char *outside_find_payment(struct batch *batch, const char *provider, struct charge_name charge) {
    struct db_rows *row =
        db_query(batch->db, &sql_find_charge, DB_TEXT(provider), DB_TEXT(charge.reference), DB_TEXT(charge.payment_id));
    return db_next(row) ? db_text(row, "payment_id") : NULL;
}

/* 0 if it cannot be told from one of ours that is under way. The bill will show it then. */
static int64_t share_of_total(struct batch *batch, const struct attempt *attempt, const struct refund_update *update) {
    struct db_rows *row =
        db_query(batch->db, &sql_sum_refunds_of_charge, DB_TEXT(attempt->id), DB_TEXT(update->charge.reference));
    return db_next(row) && !db_bool(row, "is_unsure") ? update->refunded_in_all - db_int(row, "paid") : 0;
}

bool outside_refund_book(struct locked_payments *payments, const struct attempt *attempt,
                         const struct refund_update *update, exception_list *exceptions) {
    const struct charge *charge = attempt ? attempt_find_charge(attempt, update->charge.reference) : NULL;
    if (!charge)
        return false;
    const int64_t amount = update->amount ? update->amount : share_of_total(payments->batch, attempt, update);
    if (amount <= 0 || update->status == REFUND_PENDING)
        return true;
    struct refund *refund = payments_add_refund(payments,
                                                &(struct refund){.id = update->id,
                                                                 .order_id = attempt->order_id,
                                                                 .payment_id = attempt->id,
                                                                 .provider = attempt->provider,
                                                                 .reference = charge->reference,
                                                                 .amount = amount,
                                                                 .currency = charge->currency,
                                                                 .is_outside = true,
                                                                 .trace = attempt->trace,
                                                                 .asked_by = attempt->asked_by},
                                                0);
    struct refund_effects effects = refund_apply_update(refund, update, payments->now);
    effects.failed = false; /* no money moved, so the order need not hear of it */
    report_refund(payments, refund, effects, exceptions);
    batch_count(payments->batch, &outside_refunds, 0);
    return true;
}

typedef LIST(Dispute *) dispute_list;

static dispute_list load_disputes(struct batch *batch, const struct attempt *attempt) {
    dispute_list disputes = {0};
    for (struct db_rows *rows = db_query(batch->db, &sql_get_disputes, DB_TEXT(attempt->id)); db_next(rows);)
        LIST_ADD(batch->arena, disputes,
                 PB_NEW(batch->arena, Dispute, .id = db_text(rows, "id"), .payment_id = attempt->id,
                        .reference = db_text(rows, "reference"),
                        .status = pb_enum_value(&dispute__status__descriptor, db_text(rows, "status")),
                        .amount = db_int(rows, "amount"), .reason = db_text(rows, "reason"),
                        .version = db_int(rows, "version"), .updated_at = db_time(rows, "updated_at")));
    return disputes;
}

static void report_dispute(struct batch *batch, const struct attempt *attempt, Dispute *dispute) {
    const DisputeReport *report =
        PB_NEW(batch->arena, DisputeReport, .order_id = attempt->order_id, .dispute = dispute,
               .charge = describe_charge(batch->arena, attempt, attempt_find_charge(attempt, dispute->reference)));
    batch_send(batch, address_of(report, &order_databases[attempt->asked_by]), attempt->trace, report);
}

void disputes_report_again(struct batch *batch, const struct attempt *attempt) {
    const dispute_list disputes = attempt->charges.count ? load_disputes(batch, attempt) : (dispute_list){0};
    EACH (dispute, disputes)
        report_dispute(batch, attempt, *dispute);
}

static Exception *copy_of(struct arena *arena, Exception exception) {
    Exception *copy = arena_alloc(arena, sizeof *copy);
    *copy = exception;
    return copy;
}

static void tell_operators(struct arena *arena, const struct dispute_update *update, Exception about,
                           exception_list *exceptions) {
    static const struct {
        const char *kind, *detail;
    } entries[] = {
        [DISPUTE__STATUS__WARNING] = {"fraud_warning",
                                      "The buyer's bank suspects fraud. A refund now may spare a dispute."},
        [DISPUTE__STATUS__OPEN] = {"dispute_opened",
                                   "A payment is disputed. Answer at the provider before its deadline."},
        [DISPUTE__STATUS__LOST] = {"dispute_lost", "A dispute was lost, and the bank has taken the money back."},
    };
    if (update->status > DISPUTE__STATUS__OPEN) {
        Exception *opened = copy_of(arena, about);
        opened->kind = "dispute_opened";
        opened->resolution = "The dispute has ended.";
        LIST_ADD(arena, *exceptions, opened);
    }
    about.kind = entries[update->status].kind;
    if (!about.kind)
        return;
    about.detail = arena_printf(arena, "%s%s%s", entries[update->status].detail, *update->reason ? " Reason: " : "",
                                update->reason);
    LIST_ADD(arena, *exceptions, copy_of(arena, about));
}

void disputes_update(struct batch *batch, const char *provider, const struct attempt *attempt,
                     const struct dispute_update *update, exception_list *exceptions) {
    struct arena *arena = batch->arena;
    const struct charge *charge = attempt ? attempt_find_charge(attempt, update->charge.reference) : NULL;
    if (!charge) { /* it is archived, or another system's */
        tell_operators(arena, update, *PB_NEW(arena, Exception, .provider = provider, .reference = update->id),
                       exceptions);
        return;
    }
    Dispute *dispute =
        PB_NEW(arena, Dispute, .id = update->id, .payment_id = attempt->id, .reference = charge->reference);
    const dispute_list earlier = load_disputes(batch, attempt);
    EACH (each, earlier)
        dispute = strcmp((*each)->id, update->id) == 0 ? *each : dispute;
    const int64_t version = dispute->version;
    if (!dispute_apply_update(dispute, update, charge->amount))
        return;
    db_query(batch->db, &sql_save_dispute, DB_TEXT(attempt->id), DB_TEXT(dispute->id), DB_TEXT(dispute->reference),
             DB_TEXT(arena_text(arena, pb_enum_name(&dispute__status__descriptor, (int)dispute->status).text)),
             DB_INT(dispute->amount), DB_TEXT(dispute->reason), DB_INT(dispute->version), DB_TIME(dispute->updated_at));
    if (dispute->version == version)
        return;
    report_dispute(batch, attempt, dispute);
    batch_log(batch, "dispute stored", LOG_ATTEMPT(attempt));
    batch_count(batch, &dispute_reports, dispute->status);
    tell_operators(arena, update,
                   *PB_NEW(arena, Exception, .order_id = attempt->order_id, .payment_id = attempt->id,
                           .provider = provider, .reference = dispute->id, .amount = dispute->amount,
                           .currency = charge->currency),
                   exceptions);
}
