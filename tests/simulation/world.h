/* A whole shop in one thread: the services' real rules, joined by a simulated clock, network and provider.
 * What Postgres would hold is kept here, and is saved only when a rule has marked it as changed. */
#pragma once

#include "services/inventory/rules/stock.h"
#include "services/order/rules/rules.h"
#include "services/payment-callback/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { SKU_COUNT = 4, BUYER_COUNT = 5 };

struct order_row {
    Order *order;
    bytes document;
    const char *key;
    int paid_events;
};

struct request {
    const PlaceOrder *place;
    const char *key;
    int64_t deadline;
    bool was_read, made_order;
    struct order_row *row; /* that it made or found */
    enum { TOLD_NOTHING, TOLD_ORDER, TOLD_REFUSAL } told;
};

struct provider_payment {
    struct attempt_update state;
    const struct attempt *terms;
};

struct provider_refund {
    struct refund_update state;
    const struct refund *terms;
};

typedef void happening(void *subject);

struct event {
    int64_t at;
    happening *happen;
    void *subject;
    bool is_message;
};

extern struct world {
    struct arena arena;
    uint32_t seed;
    int64_t now, steps;
    int trouble; /* how many in a hundred deliveries and calls go wrong */
    int64_t provider_down_until;
    LIST(struct event) agenda;
    int messages_under_way;
    bool has_shipped_all; /* staff have tried to, at least */

    struct policy policy;
    LIST(struct request *) requests;
    LIST(struct order_row *) orders;

    Sku skus[SKU_COUNT];
    int64_t stocked[SKU_COUNT];
    LIST(struct hold) holds;

    LIST(struct attempt *) attempts;
    LIST(struct refund *) refunds;
    LIST(const char *) queued; /* the references of charges, and the ids of refunds, that operators were told of */

    LIST(struct provider_payment *) provider_payments;
    LIST(struct provider_refund *) provider_refunds;
} world;

#define NEW(Type, ...) PB_NEW(&world.arena, Type, __VA_ARGS__)
#define ADD(list, ...) LIST_ADD(&world.arena, list, __VA_ARGS__)
#define TEXT(...) arena_printf(&world.arena, __VA_ARGS__)
#define ANY(list) ((list).at[between(0, (int64_t)(list).count - 1)])
#define IS(order, name) ((order)->status == ORDER__STATUS__##name)

static inline bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* world.c */
/* Runs `count` worlds, or as many as PROPERTY_WORLDS says, or the one that PROPERTY_SEED names, and then returns false.
 */
bool for_each_seed(uint32_t count, void (*run)(void));
/* Unlike ck_assert, this costs nothing while it holds, and names the seed. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : world_fails(__FILE__, __LINE__, TEXT(__VA_ARGS__)))
_Noreturn void world_fails(const char *file, int line, const char *message);
int64_t between(int64_t least, int64_t most);
bool chance(int percent);
int64_t some_delay(void);
void at_time(int64_t time, happening *happen, void *subject);
/* Delivers at least once, in any order. */
void deliver(happening *happen, void *subject);
/* Delivers a copy of a kind of Item to the service that consumes it. */
void post(const void *message);
/* Moves the clock to the next event and lets it happen. False if there is none. */
bool world_advance(void);

/* orders.c, stock.c and payments.c stand in for the services' handlers and stores. */
happening orders_place, orders_receive, orders_mend, stock_receive, payments_receive;
Problem *orders_change(struct order_row *row, const void *change);
/* How often each cell of the transition table was used, by the status that a refunding order came from. */
extern int64_t moves_made[STATUS_COUNT][TRIGGER_COUNT][STATUS_COUNT];
void stock_change(size_t sku, int64_t delta);
happening payments_hear_of_attempt, payments_hear_of_refund;

/* provider.c */
void provider_answer(const struct attempt *attempt, const struct refund *refund, struct result *result);
/* A buyer pays, declines, or sends money that is wrong, late or one time too many. */
void provider_is_visited(struct provider_payment *payment);

/* people.c */
void shop_opens(void);
happening somebody_acts;

/* promises.c */
void check_step(const Order *before, const struct decision *decision);
void check_order(const struct order_row *row);
void check_always(void);
void check_at_rest(void);
