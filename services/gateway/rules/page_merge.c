#include "services/gateway/rules/page_merge.h"

#include "common/domain/ids.h"

#include <inttypes.h>

/* The id below which the list has not looked; 0 if it has seen all. */
static uint64_t floor_of(const OrderList *list) {
    uint64_t id = 0;
    return id_parse(list->next_cursor, &id) ? id : 0;
}

OrderList *merge_orders(struct arena *arena, const OrderList *a, const OrderList *b, size_t limit) {
    uint64_t floor = MAX(floor_of(a), floor_of(b));
    OrderList *merged = PB_NEW(arena, OrderList);
    for (size_t in_a = 0, in_b = 0; in_a < a->n_data || in_b < b->n_data;) {
        const bool is_from_a = in_b == b->n_data || (in_a < a->n_data && a->data[in_a]->id > b->data[in_b]->id);
        Order *next = is_from_a ? a->data[in_a++] : b->data[in_b++];
        if (next->id < floor)
            break;
        if (merged->n_data > 0 && merged->n_data >= limit) {
            floor = merged->data[merged->n_data - 1]->id;
            break;
        }
        PB_ADD(arena, merged, data, next);
    }
    merged->next_cursor = floor ? id_format(arena, floor) : "";
    return merged;
}

static bool parse_place(const char *text, struct feed_place *place) {
    g_auto(GStrv) parts = g_strsplit(text, "-", 3);
    return g_strv_length(parts) == 2 && g_ascii_string_to_signed(parts[0], 10, 0, INT64_MAX, &place->batch, NULL) &&
           g_ascii_string_to_signed(parts[1], 10, 0, place->batch ? INT32_MAX : 0, &place->position, NULL);
}

bool feed_cursor_parse(const char *text, struct feed_cursor *cursor) {
    g_auto(GStrv) places = g_strsplit(text, ".", MAX_ORDER_DATABASES);
    cursor->count = g_strv_length(places);
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        cursor->places[number] = (struct feed_place){.batch = 1};
        if (number < cursor->count && !parse_place(places[number], &cursor->places[number]))
            return false;
    }
    return cursor->count > 0;
}

const char *feed_cursor_format(struct arena *arena, const struct feed_cursor *cursor) {
    GString *text = arena_string(arena);
    for (size_t number = 0; number < cursor->count; number++)
        g_string_append_printf(text, "%s%" PRId64 "-%" PRId64, number ? "." : "", cursor->places[number].batch,
                               cursor->places[number].position);
    return text->str;
}

struct reader {
    const EventPage *page;
    Event **events;
    size_t count, taken;
};

static struct reader open_page(struct arena *arena, const EventPage *page) {
    const EventBatch *batch = page ? events_unpack(arena, page->events) : NULL;
    const bool is_whole = batch && page->n_batches == batch->n_events && page->n_positions == batch->n_events;
    return is_whole ? (struct reader){page, batch->events, batch->n_events} : (struct reader){page};
}

/* NULL once all are read, or one has run out whose database has more: that may be older than what the others have. */
static struct reader *with_oldest_event(struct reader *readers) {
    struct reader *oldest = NULL;
    for (struct reader *it = readers; it < readers + MAX_ORDER_DATABASES; it++) {
        if (it->taken == it->count && it->page && it->page->has_more)
            return NULL;
        if (it->taken < it->count && (!oldest || it->events[it->taken]->at < oldest->events[oldest->taken]->at))
            oldest = it;
    }
    return oldest;
}

event_list merge_events(struct arena *arena, const EventPage *const pages[MAX_ORDER_DATABASES], size_t limit,
                        struct feed_cursor *cursor) {
    struct reader readers[MAX_ORDER_DATABASES];
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        readers[number] = open_page(arena, pages[number]);
    event_list events = {0};
    for (struct reader *next = NULL; events.count < limit && (next = with_oldest_event(readers)); next->taken++)
        LIST_ADD(arena, events, next->events[next->taken]);
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        const struct reader *it = &readers[number];
        if (!it->page)
            continue;
        cursor->count = MAX(cursor->count, number + 1);
        cursor->places[number] = it->taken < it->count
                                     ? (struct feed_place){it->page->batches[it->taken], it->page->positions[it->taken]}
                                     : (struct feed_place){it->page->next_batch, it->page->next_position};
    }
    return events;
}
