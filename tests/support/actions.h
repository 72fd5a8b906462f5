/* What buyers, staff and the provider do, and what should come of it. Buyers and SKUs go by their names in the story,
 * to which each step applies own(). */
#pragma once

#include "tests/support/database.h"

struct order {
    const char *id, *buyer;
};

struct attempt {
    const char *id, *pay_url;
    struct order order;
};

/* A SKU costs 1000 USD cents unless `fields` say otherwise. */
void given_stock(struct shop *shop, const char *sku, int64_t units);
void given_sku(struct shop *shop, const char *sku, int64_t units, const char *fields);
void staff_edit_sku(struct shop *shop, const char *sku, const char *fields);
void staff_adjust_stock(struct shop *shop, const char *sku, int64_t delta);

struct counts {
    int64_t available, reserved, sold;
};
/* As in expect_stock(shop, "kettle", .available = 1, .sold = 2); a count left out is 0. */
#define expect_stock(shop, sku, ...) expect_counts(shop, sku, (struct counts){__VA_ARGS__})
void expect_counts(struct shop *shop, const char *sku, struct counts counts);

/* Calls that place an order under a new key, and wait for the outcome. */
struct call *ordering(struct shop *shop, const char *buyer, const char *sku, int64_t quantity);
struct call *ordering_with(struct shop *shop, const char *buyer, const char *body_format, ...) PRINTF(3);
struct call *back_end_ordering(struct shop *shop, const char *body_format, ...) PRINTF(2);
/* Expects 201. */
struct order placed(struct call *call);
struct order order_from(const json_t *shown);
struct order buyer_orders(struct shop *shop, const char *buyer, const char *sku, int64_t quantity);
/* Follows a 202 to its outcome, and returns the call that told it. */
struct call *decided(struct shop *shop, struct call *call);

/* POSTs to a route of the order, as in staff_posts(shop, order, "cancel {'reason': 'fraud'}"). */
struct call *buyer_posts(struct shop *shop, struct order order, const char *format, ...) PRINTF(3);
struct call *staff_posts(struct shop *shop, struct order order, const char *format, ...) PRINTF(3);
void buyer_cancels(struct shop *shop, struct order order);
void staff_ship(struct shop *shop, struct order order);
/* A call under a new key. */
struct call *refunding(struct shop *shop, struct order order, const char *body_format, ...) PRINTF(3);

struct attempt buyer_starts_paying(struct shop *shop, struct order order);
/* The buyer's choice on the provider's page, such as "{'outcome': 'failed'}". */
struct call *at_the_provider(struct attempt attempt, const char *choice);
void provider_charges(struct attempt attempt);
/* Starts paying, pays, and waits until the order is paid. */
struct attempt buyer_pays(struct shop *shop, struct order order);
struct order given_paid_order(struct shop *shop, const char *buyer, const char *sku, int64_t quantity);
void provider_has_faults(struct shop *shop, const char *faults);
void provider_recovers(struct shop *shop);

/* A callback as the sandbox would sign it. Deliveries with one `id` are of one event. */
struct call *calling_back(struct shop *shop, const char *id, const char *body_format, ...) PRINTF(3);

/* These wait, and return the order as staff see it. */
json_t *expect_order(struct shop *shop, struct order order, const char *status);
json_t *expect_order_like(struct shop *shop, struct order order, const char *pattern_format, ...) PRINTF(3);
/* Every status that the order has had, oldest first, as in "reserving pending_payment cancelled". */
void expect_history(struct shop *shop, struct order order, const char *statuses);
/* By the provider's own records. */
void expect_money(struct shop *shop, struct order order, int64_t taken, int64_t returned);
/* Waits for the order's one open entry in the operators' queue. */
json_t *expect_exception(struct shop *shop, struct order order);
void expect_no_orders(struct shop *shop, const char *buyer);

/* Waits until no message is under way and stock, holds, history and money agree. Follows every scenario. */
void expect_promises_kept(struct shop *shop);
