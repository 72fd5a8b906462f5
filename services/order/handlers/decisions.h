/* Runs rules on locked orders, and carries out what they decide. The lane's context is the policy. */
#pragma once

#include "services/order/rules/rules.h"
#include "services/order/store/locked_orders.h"

/* A rule is run between these two. `item` is the one that led to it, or NULL. */
struct decision *decision_begin(struct locked_orders *orders, struct locked_order *locked, struct cause cause);
void decision_end(struct locked_orders *orders, const struct decision *decision, const Item *item);
/* Accepts NULL. */
void reject_if_overdue(struct locked_orders *orders, struct locked_order *locked);
/* Tells the caller what became of a request to place an order. */
void answer_request(struct batch *batch, const struct work *work, struct request_outcome outcome, bool replayed);

/* The hooks of a handler table whose state is the locked orders. */
batch_handler begin_with_orders, load_orders, save_orders;
