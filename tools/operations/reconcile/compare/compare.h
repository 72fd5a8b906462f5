/* The comparisons, as pure functions of what the databases say. */
#pragma once

#include "services/inventory/admin/admin.h"
#include "tools/operations/reconcile/bill/bill.h"
#include "tools/operations/reconcile/finding.h"

void compare_stock(const struct stock_sums *stock, struct findings *findings);

/* All that the three services have under one order id. */
struct order_record {
    uint64_t order_id;
    const Order *order; /* NULL if there is none, or it is damaged */
    bool is_damaged;
    hold_list holds;
    money_list charges, refunds;
    int64_t changed_at;      /* the order's latest change of status */
    int64_t archived_before; /* 0 unless the order is old enough to have been archived */
};

/* A message on its way looks the same as one that was lost; telling them apart is up to the caller. */
void compare_order(struct arena *scratch, const struct order_record *record, int64_t now, struct findings *findings);
/* Its two halves. */
void compare_holds(struct arena *scratch, const struct order_record *record, struct findings *findings);
void compare_money(struct arena *scratch, const struct order_record *record, int64_t now, struct findings *findings);
bool is_paid_status(Order__Status status);
/* For a finding about a whole order. The queue's key has no order id, so that is its reference too. */
struct topic topic_of_order(struct arena *arena, uint64_t order_id);

struct billed {
    struct bill_row row;
    const struct attempt_state *attempt; /* NULL if the row names none of ours */
};

/* All that one bill and the payment service have under one payment id or, if the bill lacks those, one reference. */
struct bill_group {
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

    topic_list matches; /* with money that is not due on this bill; to be stored. In the scratch arena */
    int64_t in_flight;  /* on the bill, and about to be booked */
    int64_t undecided;  /* booked, and perhaps on an earlier bill that was never compared */
};

void compare_bill_group(struct arena *scratch, struct bill_review *review, const struct bill_group *group,
                        struct findings *findings);
