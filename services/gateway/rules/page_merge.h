/* Makes one page out of the pages of several order databases. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/events.h"
#include "common/domain/messages.h"

/* Both lists are newest first, and say with their cursors how far down they have looked. The result has the orders
 * down to where both have looked, and at most `limit` of them. */
OrderList *merge_orders(struct arena *arena, const OrderList *a, const OrderList *b, size_t limit);

/* The place of the next event in each database. It is written BATCH-POSITION for each, in order, with dots between. */
struct feed_cursor {
    size_t count;
    struct feed_place {
        int64_t batch, position; /* batch 0 is the oldest that is kept */
    } places[MAX_ORDER_DATABASES];
};

/* A database that the text leaves out was added later, so all its events are still to come. */
MUST_CHECK bool feed_cursor_parse(const char *text, struct feed_cursor *cursor);
const char *feed_cursor_format(struct arena *arena, const struct feed_cursor *cursor);

typedef LIST(const Event *) event_list;

/* Takes up to `limit` events, the oldest first, and moves the cursor past them. `pages` are by database, each read from
 * the cursor, or NULL. */
event_list merge_events(struct arena *arena, const EventPage *const pages[MAX_ORDER_DATABASES], size_t limit,
                        struct feed_cursor *cursor);
