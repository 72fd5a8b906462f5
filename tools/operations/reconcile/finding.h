/* A disagreement between two databases, or between one and a bill. */
#pragma once

#include "services/payment-callback/admin/admin.h"

#define FINDING_KINDS(X)                                                                                               \
    X(STOCK_LEDGER, "stock_ledger")                                                                                    \
    X(STOCK_COUNT, "stock_count")                                                                                      \
    X(OFFER_OVERDUE, "offer_overdue")                                                                                  \
    X(HOLD_UNSETTLED, "hold_unsettled")                                                                                \
    X(HOLD_MISMATCH, "hold_mismatch")                                                                                  \
    X(HOLD_WITHOUT_ORDER, "hold_without_order")                                                                        \
    X(ORDER_OVERDUE, "order_overdue")                                                                                  \
    X(ORDER_DAMAGED, "order_damaged")                                                                                  \
    X(ORDER_AMOUNTS, "order_amounts")                                                                                  \
    X(PAID_WITHOUT_CHARGE, "paid_without_charge")                                                                      \
    X(CHARGE_NOT_APPLIED, "charge_not_applied")                                                                        \
    X(CHARGE_MISMATCH, "charge_mismatch")                                                                              \
    X(CHARGE_NOT_RETURNED, "charge_not_returned")                                                                      \
    X(CHARGE_WITHOUT_ORDER, "charge_without_order")                                                                    \
    X(REFUND_NOT_SENT, "refund_not_sent")                                                                              \
    X(REFUND_NOT_APPLIED, "refund_not_applied")                                                                        \
    X(REFUND_MISMATCH, "refund_mismatch")                                                                              \
    X(REFUND_TOTAL, "refund_total")                                                                                    \
    X(CHARGE_NOT_BOOKED, "charge_not_booked")                                                                          \
    X(REFUND_NOT_BOOKED, "refund_not_booked")                                                                          \
    X(BOUNCE_NOT_BOOKED, "bounce_not_booked")                                                                          \
    X(CHARGE_NOT_BILLED, "charge_not_billed")                                                                          \
    X(REFUND_NOT_BILLED, "refund_not_billed")                                                                          \
    X(DISPUTE_NOT_BOOKED, "dispute_not_booked")                                                                        \
    X(DISPUTE_NOT_APPLIED, "dispute_not_applied")                                                                      \
    X(BILL_AMOUNT, "bill_amount")                                                                                      \
    X(BILL_DUPLICATE, "bill_duplicate")                                                                                \
    /* The payment service raises these two as well, under the same keys. */                                           \
    X(UNKNOWN_PAYMENT, "unknown_payment")                                                                              \
    X(REFUND_PAID_AFTER_FAILURE, "refund_paid_after_failure")

#define AS_KIND(symbol, name) symbol,
enum finding_kind { FINDING_KINDS(AS_KIND) };
const char *finding_kind_name(enum finding_kind kind);

/* The service that sent a message which was lost. */
enum repair_origin { SENT_BY_ORDER, SENT_BY_PAYMENT };

struct finding {
    enum finding_kind kind;
    struct topic about; /* its text is never NULL */
    const char *detail;
    bytes repair; /* a packed Item: the message that was lost. Empty unless it is safe to send */
    enum repair_origin repair_origin;
    bool needs_recovery; /* the repair is safe only once a database is known to have gone back */

    int64_t entry; /* in the operators' queue; 0 if it has none */
    bool is_new, is_accepted, is_repaired;
};

typedef LIST(struct finding *) finding_refs;

/* Starts as {0}. It keeps copies of all that it is given. */
struct findings {
    struct arena arena;
    LIST(struct finding) list;
};
void findings_drop(struct findings *findings);

void findings_add(struct findings *findings, enum finding_kind kind, struct topic about, const char *detail_format, ...)
    PRINTF(4);
/* Gives the latest finding its repair, one of the kinds of Item. */
void findings_offer_repair(struct findings *findings, enum repair_origin origin, const void *message);

/* The same for one that only `orderly recover` sends. */
void findings_offer_recovery(struct findings *findings, const void *message);

/* Equal for two findings only if they say the same of the same thing. */
char *finding_identity(struct arena *arena, const struct finding *finding);
/* As in "12.30 EUR". */
const char *shown_money(struct arena *arena, int64_t amount, const char *currency);
