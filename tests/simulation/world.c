#include "tests/simulation/world.h"

#include <check.h>
#include <stdlib.h>

enum { MOST_STEPS = 200000 };

struct world world;

static uint32_t number_from(const char *variable, uint32_t fallback) {
    const char *text = g_getenv(variable);
    guint64 number = fallback;
    ck_assert_msg(!text || g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &number, NULL),
                  "%s must be a positive number", variable);
    return (uint32_t)number;
}

bool for_each_seed(uint32_t count, void (*run)(void)) {
    const uint32_t only = number_from("PROPERTY_SEED", 0), last = only ? only : number_from("PROPERTY_WORLDS", count);
    for (uint32_t seed = only ? only : 1; seed <= last; seed++) {
        g_random_set_seed(seed); /* which also seeds the jitter of the payment rules */
        world = (struct world){.seed = seed, .now = DAYS(21000)};
        run();
        arena_drop(&world.arena);
    }
    return !only;
}

void world_fails(const char *file, int line, const char *message) {
    ck_abort_msg("%s\n  at %s:%d, step %" PRId64 "; repeat with PROPERTY_SEED=%" PRIu32, message, file, line,
                 world.steps, world.seed);
    abort();
}

int64_t between(int64_t least, int64_t most) {
    const uint64_t high = g_random_int(), bits = high << 32 | g_random_int();
    return least + (int64_t)(bits % (uint64_t)(most - least + 1));
}

bool chance(int percent) {
    return between(1, 100) <= percent;
}

int64_t some_delay(void) {
    if (!chance(world.trouble))
        return between(0, 50);
    return between(0, chance(70) ? SECONDS(5) : MINUTES(3));
}

void at_time(int64_t time, happening *happen, void *subject) {
    ADD(world.agenda, (struct event){time, happen, subject});
}

void deliver(happening *happen, void *subject) {
    do {
        ADD(world.agenda, (struct event){world.now + some_delay(), happen, subject, .is_message = true});
        world.messages_under_way++;
    } while (chance(world.trouble));
}

/* The timeout service's clock may be ahead of the order service's. */
static void set_timer(const SetTimer *timer) {
    const int64_t ahead = chance(world.trouble) ? between(1, SECONDS(2)) : 0;
    at_time(timer->due_at - ahead, (happening *)post,
            NEW(TimerDue, .due_at = timer->due_at, .subject_id = timer->subject_id));
}

static void arrive(void *packed) {
    Item *item = PB_UNPACK(&world.arena, Item, *(bytes *)packed);
    switch (item->kind_case) {
    case ITEM__KIND_SET_TIMER:
        set_timer(item->set_timer);
        break;
    case ITEM__KIND_HOLD_STOCK:
    case ITEM__KIND_SETTLE_STOCK:
        stock_receive(item);
        break;
    case ITEM__KIND_OPEN_ATTEMPT:
    case ITEM__KIND_CLOSE_ATTEMPT:
    case ITEM__KIND_SEND_REFUND:
    case ITEM__KIND_REVIEW_PAYMENTS:
    case ITEM__KIND_RAISE_EXCEPTION:
        payments_receive(item);
        break;
    default:
        orders_receive(item);
    }
}

void post(const void *message) {
    const bytes packed = pb_pack(&world.arena, pb_choose(NEW(Item), message));
    deliver(arrive, arena_copy(&world.arena, &packed, sizeof packed));
}

bool world_advance(void) {
    if (!world.agenda.count)
        return false;
    struct event *first = world.agenda.at;
    EACH (event, world.agenda)
        if (event->at < first->at)
            first = event;
    const struct event event = *first;
    *first = world.agenda.at[--world.agenda.count];
    world.now = MAX(world.now, event.at);
    world.messages_under_way -= event.is_message;
    REQUIRE(++world.steps < MOST_STEPS, "the world never comes to rest");
    event.happen(event.subject);
    return true;
}
