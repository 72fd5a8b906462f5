/* One table for each lane. */
#pragma once

#include "common/messaging/batch.h"
#include "common/messaging/handlers.h"
#include "services/order/rules/rules.h"
#include "services/order/store/locked_orders.h"

extern const struct handler_table order_placement_handlers, order_poll_handlers, order_check_handlers;
/* What inventory, payment and timeout report. */
extern const struct handler_table order_saga_handlers;
/* What buyers and staff ask for, and wait for. */
extern const struct handler_table order_change_handlers, order_read_handlers;

/* These two are timed. The first finds overdue orders that nobody asked about, and prunes. */
void order_housekeeping(struct batch *batch);
void order_publish_events(struct batch *batch);

/* decisions.c. Runs rules on locked orders, and carries out what they decide. The lane's context is the policy. */
/* A rule is run between these two. `item` is the one that led to it, or NULL. */
struct decision *decision_begin(struct locked_orders *orders, struct locked_order *locked, struct cause cause);
void decision_end(struct locked_orders *orders, const struct decision *decision, const Item *item);
/* Accepts NULL. */
void reject_if_overdue(struct locked_orders *orders, struct locked_order *locked);
/* Tells the caller what became of a request to place an order. */
void answer_request(struct batch *batch, const struct work *work, struct request_outcome outcome, bool replayed);

/* The hooks of a handler table whose state is the locked orders. */
batch_handler begin_with_orders, load_orders, save_orders;

/* erasure.c. Erases personal data from one page of a buyer's orders; the caller asks again for the next. */
/* The batch's state is the locked orders. */
void lock_for_erasure(struct batch *batch, struct work *work);
void erase_orders(struct batch *batch, const struct work *work);

/* event_feed.c. The committed events in one fixed order, which a reader can follow without skipping any. */
/* Gives their place in that order to those that have none yet. */
void events_number(struct db *db);
/* Answers a ListEvents. */
void events_list(struct batch *batch, const struct work *work);

/* reports.c */
/* Timed. Keeps the index and the sums up to date. */
void order_index(struct batch *batch);
/* So that a caller sees what it has just done. False while older orders are still to be read. */
bool index_catch_up(struct batch *batch);
Problem *index_is_not_ready(struct arena *arena);
void report_sales(struct batch *batch, const struct work *work);
