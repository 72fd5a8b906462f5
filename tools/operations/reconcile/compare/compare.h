/* The comparisons, as pure functions of what the books say. */
#pragma once

#include "tools/operations/reconcile/bill/bill.h"
#include "tools/operations/reconcile/finding.h"

struct stock_sums {
    const char *sku;
    int64_t available, reserved, sold; /* its counts */
    int64_t stocked;                   /* by its ledger */
    int64_t held, kept;                /* by its holds */
};

void compare_stock(const struct stock_sums *stock, struct findings *findings);

struct held_line {
    const char *sku, *buyer, *state;
    int64_t quantity, restocked;
    bool uses_allowance; /* it counts towards a SKU's limit_per_buyer */
};

/* A charge or a refund, as the payment service has it. */
struct money {
    struct topic about; /* a charge's refund_id is "" */
    Refund__Status status;
    bool is_automatic;
    bool is_queued;              /* a charge that the order service has handed to the operators */
    int64_t begun_at, booked_at; /* the provider moved it in between; booked_at is 0 while it is pending */
    bool was_sighted;            /* on another day's bill */
};
typedef LIST(struct money) money_list;

/* All that the three services have under one order id. */
struct dossier {
    uint64_t order_id;
    const Order *order; /* NULL if there is none, or it is damaged */
    bool is_damaged;
    LIST(struct held_line) holds;
    money_list charges, refunds;
    int64_t changed_at;      /* the order's latest change of status */
    int64_t archived_before; /* 0 unless the order is old enough to have been archived */
};

/* A message on its way looks the same as one that was lost; telling them apart is up to the caller. */
void compare_order(struct arena *scratch, const struct dossier *dossier, int64_t now, struct findings *findings);
/* Its two halves. */
void compare_holds(struct arena *scratch, const struct dossier *dossier, struct findings *findings);
void compare_money(struct arena *scratch, const struct dossier *dossier, int64_t now, struct findings *findings);
bool is_paid_status(Order__Status status);
/* For a finding about a whole order. The queue's key has no order id, so that is its reference too. */
struct topic topic_of_order(struct arena *arena, uint64_t order_id);

struct attempt_state {
    uint64_t order_id;
    bool is_live;
};

struct billed {
    struct bill_row row;
    const struct attempt_state *attempt; /* NULL if the row names none of ours */
};

/* All that one bill and the books have under one payment id or, if the bill lacks those, one reference. */
struct bundle {
    LIST(struct billed) rows;
    money_list booked;
};

/* One bill's comparison. */
struct bill_review {
    const char *provider;
    const struct bill_format *format;
    int64_t day, now;
    int64_t complete_until; /* money that was booked later may be too new for the bill */
    int64_t compared_since; /* every earlier bill from this day on has been compared */

    LIST(struct topic) sightings; /* to be remembered, in the scratch arena */
    int64_t in_flight;            /* on the bill, and about to be booked */
    int64_t undecided;            /* booked, and perhaps on an earlier bill that was never compared */
};

void compare_bundle(struct arena *scratch, struct bill_review *review, const struct bundle *bundle,
                    struct findings *findings);
