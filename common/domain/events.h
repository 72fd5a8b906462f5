/* Public events, as the feed and webhooks both handle them. */
#pragma once

#include "common/domain/messages.h"
#include "proto/events.pb-c.h"

typedef Orderly__Events__V1__EventBatch EventBatch;
typedef Orderly__Events__V1__Event Event;

enum { MAX_EVENTS_A_PAGE = 2000, FEED_NOW = -1 };

extern const char *const event_types[]; /* ends in NULL */

/* A reader who names no types gets those that have an order. */
bool event_is_wanted(const Event *event, const char *const *types, size_t count);

/* Adds to a packed EventBatch. */
void event_append(GString *packed, const Event *event);
/* NULL if it is damaged. */
EventBatch *events_unpack(struct arena *arena, bytes packed);
