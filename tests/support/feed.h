/* A consumer of the HTTP event feed. */
#pragma once

#include "tests/support/actions.h"

struct feed_reader {
    const char *cursor;
    json_t *events; /* all that it has read */
};

struct feed_reader feed_reader_from_now(struct shop *shop);
/* Returns how many events the page had, which is at most 7. */
size_t feed_read_page(struct shop *shop, struct feed_reader *reader);
/* Reads to the end, and returns those of all its events that match. */
json_t *feed_read_on(struct shop *shop, struct feed_reader *reader, const char *pattern);
/* The same, but only the types of one order's, as in "order.placed order.paid". */
const char *feed_story_of(struct shop *shop, struct feed_reader *reader, struct order order);
