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
    [REFUND_EXCEPTION_NEEDS_ATTENTION] = {"refund_needs_attention",
                                          "The provider holds a refund until a person acts there."},
    [REFUND_EXCEPTION_PAID_AFTER_FAILURE] = {"refund_paid_after_failure",
                                             "The provider paid a refund that had failed."},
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

void report_attempt(struct batch *batch, const struct attempt *attempt, struct attempt_effects effects) {
    struct arena *arena = batch->arena;
    if (effects.opened) /* only a configured provider sends updates */
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt opened",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__OPENED,
                                   .action = providers_find(attempt->provider)->action, .pay_url = attempt->pay_url));
    for (size_t i = attempt->charges.count - effects.new_charges; i < attempt->charges.count; i++) {
        const struct charge *charge = &attempt->charges.at[i];
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt charged",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__CHARGED,
                                   .reference = charge->reference, .amount = charge->amount,
                                   .currency = charge->currency));
    }
    if (effects.ended_unpaid && attempt->status == ATTEMPT_FAILED)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt failed",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__FAILED));
    if (effects.ended_unpaid && attempt->status == ATTEMPT_CLOSED)
        send_attempt_report(batch, attempt, effects.is_repeat, "attempt closed",
                            PB_NEW(arena, AttemptReport, .state = ATTEMPT_REPORT__STATE__CLOSED));
}

static void send_refund_report(struct batch *batch, const struct refund *refund, struct refund_effects effects,
                               const char *message, RefundReport__State state) {
    const RefundReport *report =
        PB_NEW(batch->arena, RefundReport, .refund_id = refund->id, .order_id = refund->order_id, .state = state,
               .reason = state == REFUND_REPORT__STATE__SUCCEEDED ? "" : effects.reason);
    batch_send(batch, address_of(report, &order_databases[refund->asked_by]), refund->trace, report);
    batch_log(batch, effects.is_repeat ? "reported again" : message, LOG_REFUND(refund));
    if (!effects.is_repeat)
        batch_count(batch, &refund_reports, state);
}

void report_refund(struct batch *batch, const struct refund *refund, struct refund_effects effects,
                   exception_list *exceptions) {
    if (effects.succeeded)
        send_refund_report(batch, refund, effects, "refund succeeded", REFUND_REPORT__STATE__SUCCEEDED);
    if (effects.failed)
        send_refund_report(batch, refund, effects, "refund failed", REFUND_REPORT__STATE__FAILED);
    if (effects.bounced)
        send_refund_report(batch, refund, effects, "refund bounced", REFUND_REPORT__STATE__BOUNCED);
    if (effects.exception == REFUND_EXCEPTION_NONE)
        return;
    const char *detail = refund_exceptions[effects.exception].detail;
    if (*effects.reason)
        detail = arena_printf(batch->arena, "%s Reason: %s", detail, effects.reason);
    LIST_ADD(batch->arena, *exceptions,
             PB_NEW(batch->arena, Exception, .kind = refund_exceptions[effects.exception].kind, .detail = detail,
                    .order_id = refund->order_id, .payment_id = refund->payment_id, .refund_id = refund->id,
                    .provider = refund->provider, .reference = refund->reference, .amount = refund->amount,
                    .currency = refund->currency));
}
