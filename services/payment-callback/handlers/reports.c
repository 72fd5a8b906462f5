#include "common/domain/addresses.h"
#include "common/domain/routing.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"

METRIC(attempt_reports, MONEY, "orderly_attempt_reports_total", "What became of payment attempts.", "state",
       &attempt_report__state__descriptor);
METRIC(refund_reports, MONEY, "orderly_refund_reports_total", "What became of refunds.", "state",
       &refund_report__state__descriptor);

static const struct {
    const char *kind, *detail;
} refund_exceptions[] = {
    [REFUND_EXCEPTION_AUTOMATIC_FAILED] = {"refund_failed",
                                           "An automatic refund failed. The money is still with the shop."},
    [REFUND_EXCEPTION_BOUNCED] = {"refund_bounced",
                                  "A refund had succeeded, but the money came back to the shop. Send it again before "
                                  "you resolve this, or else it counts as settled by hand."},
    [REFUND_EXCEPTION_NEEDS_ATTENTION] = {"refund_needs_attention", "A refund is held until a person acts."},
    [REFUND_EXCEPTION_PAID_AFTER_FAILURE] = {"refund_paid_after_failure",
                                             "The provider paid a refund that had failed."},
    [REFUND_EXCEPTION_PAID_AFTER_CONFIRMING] =
        {"refund_paid_after_failure",
         "The provider paid a refund that staff had confirmed. If they paid it too, the buyer has had it twice."},
    [REFUND_EXCEPTION_UNANSWERED] = {"refund_unanswered",
                                     "A refund has had no usable answer for an hour. It is still tried."},
};

static void send_attempt_report(struct batch *batch, const struct attempt *attempt, bool is_repeat, const char *message,
                                AttemptReport *report) {
    report->payment_id = attempt->id;
    report->order_id = attempt->order_id;
    batch_send(batch, address_of(report, &order_databases[attempt->asked_by]), attempt->trace, report);
    batch_log(batch, is_repeat ? "reported again" : message, LOG_ATTEMPT(attempt));
    if (!is_repeat)
        batch_count(batch, &attempt_reports, report->state);
}

AttemptReport *describe_charge(struct arena *arena, const struct attempt *attempt, const struct charge *charge) {
    return PB_NEW(arena, AttemptReport, .payment_id = attempt->id, .order_id = attempt->order_id,
                  .state = ATTEMPT_REPORT__STATE__CHARGED, .reference = charge->reference, .amount = charge->amount,
                  .currency = charge->currency);
}

/* Only a configured provider sends updates. */
static AttemptReport *describe_opening(struct arena *arena, const struct attempt *attempt) {
    const PaymentOptions__Method method =
        attempt->method ? attempt->method : providers_find(attempt->provider)->methods[0].method;
    AttemptReport *report = PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__OPENED, .method = method,
                                   .action = action_of(method));
    if (strcmp(report->action, "invoke") == 0)
        report->parameters = HTTP_TEXT(attempt->pay_url);
    else
        report->pay_url = attempt->pay_url;
    return report;
}

void report_attempt(struct batch *batch, const struct attempt *attempt, struct attempt_effects effects) {
    struct arena *arena = batch->arena;
    if (effects.expected_at) {
        const AttemptReport *waiting =
            PB_NEW(arena, AttemptReport, .payment_id = attempt->id, .order_id = attempt->order_id,
                   .state = ATTEMPT_REPORT__STATE__OPENED, .expected_at = effects.expected_at);
        batch_send(batch, address_of(waiting, &order_databases[attempt->asked_by]), attempt->trace, waiting);
    }
    if (effects.opened)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt opened", describe_opening(arena, attempt));
    for (size_t i = attempt->charges.count - effects.new_charges; i < attempt->charges.count; i++)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt charged",
                            describe_charge(arena, attempt, &attempt->charges.at[i]));
    if (effects.ended_unpaid && attempt->status == ATTEMPT_FAILED)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt failed",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__FAILED));
    if (effects.ended_unpaid && attempt->status == ATTEMPT_CLOSED)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt closed",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__CLOSED));
}

static void send_refund_report(struct locked_payments *payments, const struct refund *refund,
                               struct refund_effects effects, const char *message, RefundReport__State state) {
    struct batch *batch = payments->batch;
    RefundReport *report =
        PB_NEW(batch->arena, RefundReport, .refund_id = refund->id, .order_id = refund->order_id, .state = state,
               .reason = state == REFUND_REPORT__STATE__SUCCEEDED ? "" : effects.reason);
    const struct attempt *attempt = refund->is_outside ? payments_find_attempt(payments, refund->payment_id) : NULL;
    if (attempt) {
        report->charge = describe_charge(batch->arena, attempt, attempt_find_charge(attempt, refund->reference));
        report->amount = refund->amount;
    }
    batch_send(batch, address_of(report, &order_databases[refund->asked_by]), refund->trace, report);
    batch_log(batch, effects.is_repeat ? "reported again" : message, LOG_REFUND(refund));
    if (!effects.is_repeat)
        batch_count(batch, &refund_reports, state);
}

static Exception *add_entry(struct batch *batch, const struct refund *refund, enum refund_exception which,
                            exception_list *exceptions) {
    Exception *entry = PB_NEW(batch->arena, Exception, .kind = refund_exceptions[which].kind,
                              .detail = refund_exceptions[which].detail, .order_id = refund->order_id,
                              .payment_id = refund->payment_id, .refund_id = refund->id, .provider = refund->provider,
                              .reference = refund->reference, .amount = refund->amount, .currency = refund->currency);
    LIST_ADD(batch->arena, *exceptions, entry);
    return entry;
}

void report_refund(struct locked_payments *payments, const struct refund *refund, struct refund_effects effects,
                   exception_list *exceptions) {
    struct batch *batch = payments->batch;
    if (effects.succeeded)
        send_refund_report(payments, refund, effects, "refund succeeded", REFUND_REPORT__STATE__SUCCEEDED);
    if (effects.failed)
        send_refund_report(payments, refund, effects, "refund failed", REFUND_REPORT__STATE__FAILED);
    if (effects.bounced)
        send_refund_report(payments, refund, effects, "refund bounced", REFUND_REPORT__STATE__BOUNCED);
    if (effects.is_unstuck) {
        add_entry(batch, refund, REFUND_EXCEPTION_NEEDS_ATTENTION, exceptions)->resolution = "The refund has ended.";
        add_entry(batch, refund, REFUND_EXCEPTION_UNANSWERED, exceptions)->resolution = "The refund has ended.";
    }
    if (effects.exception == REFUND_EXCEPTION_NONE)
        return;
    Exception *entry = add_entry(batch, refund, effects.exception, exceptions);
    if (*effects.reason)
        entry->detail = arena_printf(batch->arena, "%s Reason: %s", entry->detail, effects.reason);
}

void report_refund_replaced(struct batch *batch, const struct refund *refund, const char *earlier_id,
                            exception_list *exceptions) {
    struct refund earlier = *refund;
    earlier.id = earlier_id;
    add_entry(batch, &earlier, REFUND_EXCEPTION_AUTOMATIC_FAILED, exceptions)->resolution =
        "It was retried or confirmed.";
    add_entry(batch, &earlier, REFUND_EXCEPTION_BOUNCED, exceptions)->resolution = "It was retried or confirmed.";
}
