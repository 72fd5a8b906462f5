#include "services/gateway/rules/page_merge.h"
#include "tests/support/unit.h"

#include <inttypes.h>

#define NUMBERS(...) ((const int64_t[]){__VA_OPT__(__VA_ARGS__, ) 0})

static OrderList *orders(const int64_t *ids, const char *next_cursor) {
    OrderList *list = PB_NEW(test_arena, OrderList, .next_cursor = next_cursor);
    for (; *ids; ids++)
        PB_ADD(test_arena, list, data, PB_NEW(test_arena, Order, .id = (uint64_t)*ids));
    return list;
}

/* The ids, then a bar and the cursor. */
static const char *merged(const OrderList *a, const OrderList *b, size_t limit) {
    const OrderList *list = merge_orders(test_arena, a, b, limit);
    GString *shown = arena_string(test_arena);
    EACH_IN (order, list, data)
        g_string_append_printf(shown, "%" PRIu64 " ", order->id);
    return arena_printf(test_arena, "%s|%s", shown->str, list->next_cursor);
}

UNIT(orders_merge_newest_first_and_have_a_cursor_only_if_some_are_left) {
    ck_assert_str_eq(merged(orders(NUMBERS(9, 5), ""), orders(NUMBERS(8, 7), ""), 4), "9 8 7 5 |");
    ck_assert_str_eq(merged(orders(NUMBERS(9, 5), ""), orders(NUMBERS(8, 7), ""), 3), "9 8 7 |7");
    ck_assert_str_eq(merged(orders(NUMBERS(), ""), orders(NUMBERS(), ""), 3), "|");
}

UNIT(a_merged_page_ends_where_one_database_stopped_looking) {
    ck_assert_str_eq(merged(orders(NUMBERS(9, 5), "5"), orders(NUMBERS(8), "8"), 9), "9 8 |8");
    ck_assert_str_eq(merged(orders(NUMBERS(9, 5), ""), orders(NUMBERS(), "6"), 9), "9 |6");
    ck_assert_str_eq(merged(orders(NUMBERS(5), ""), orders(NUMBERS(), "6"), 9), "|6");
}

/* Events at those times, all in batch 7. */
static const EventPage *events_at(const int64_t *times, bool has_more) {
    EventPage *page = PB_NEW(test_arena, EventPage, .next_batch = 8, .has_more = has_more);
    GString *packed = arena_string(test_arena);
    for (int64_t position = 0; times[position]; position++) {
        Orderly__Events__V1__Event event = ORDERLY__EVENTS__V1__EVENT__INIT, *only = &event;
        Orderly__Events__V1__EventBatch batch = ORDERLY__EVENTS__V1__EVENT_BATCH__INIT;
        event.at = times[position];
        batch.events = &only;
        batch.n_events = 1;
        pb_append(packed, &batch);
        PB_ADD(test_arena, page, batches, 7);
        PB_ADD(test_arena, page, positions, position);
    }
    page->events = BYTES(packed->str, packed->len);
    return page;
}

static const char *fed(const char *after, const EventPage *first, const EventPage *second, size_t limit) {
    struct feed_cursor cursor;
    ck_assert(feed_cursor_parse(after, &cursor));
    const event_list events =
        merge_events(test_arena, (const EventPage *[MAX_ORDER_DATABASES]){first, second}, limit, &cursor);
    GString *shown = arena_string(test_arena);
    EACH (event, events)
        g_string_append_printf(shown, "%" PRId64 " ", (*event)->at);
    return arena_printf(test_arena, "%s|%s", shown->str, feed_cursor_format(test_arena, &cursor));
}

UNIT(events_merge_by_time_but_keep_the_order_of_their_own_database) {
    const EventPage *first = events_at(NUMBERS(3, 1, 6), false), *second = events_at(NUMBERS(2, 4), false);
    ck_assert_str_eq(fed("7-0", first, second, 9), "2 3 1 4 6 |8-0.8-0");
    ck_assert_str_eq(fed("7-0", first, second, 2), "2 3 |7-1.7-1");
}

UNIT(no_event_overtakes_those_that_a_database_has_yet_to_tell) {
    ck_assert_str_eq(fed("7-0.7-0", events_at(NUMBERS(1), true), events_at(NUMBERS(5), false), 9), "1 |8-0.7-0");
}

UNIT(a_database_that_did_not_answer_keeps_its_place) {
    ck_assert_str_eq(fed("3-2.7-0.5-1", NULL, events_at(NUMBERS(5), false), 9), "5 |3-2.8-0.5-1");
}

UNIT(a_feed_cursor_has_a_place_for_each_of_at_most_sixteen_databases) {
    struct feed_cursor cursor;
    ck_assert(feed_cursor_parse("12-3", &cursor));
    ck_assert_int_eq(cursor.places[1].batch, 1); /* not 0, so that the loss of its first events is noticed */
    const char *four = "1-0.1-0.1-0.1-0", *sixteen = arena_printf(test_arena, "%s.%s.%s.%s", four, four, four, four);
    ck_assert(feed_cursor_parse(sixteen, &cursor));
    const char *const unfit[] = {"",    "1",    "1-0.",  ".1-0",
                                 "0-1", "1--1", "1-0-0", arena_printf(test_arena, "%s.1-0", sixteen)};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(!feed_cursor_parse(unfit[i], &cursor), "%s", unfit[i]);
}
