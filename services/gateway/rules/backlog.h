/* The placements that this gateway has queued and not yet heard back about, and how fast they are being answered.
 * A gateway sees only its own share of both, so any number of gateways come to the same expected wait. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct backlog {
    GHashTable *queued_at_by_call;
    int64_t rate; /* answers a second */
    int64_t answers, counted_since;
    int64_t age;      /* of the oldest, at the last review */
    int64_t overload; /* milliseconds with a queue, less those without */
    /* The answers to calls up to this one may have been lost. They count until a later call is answered. */
    uint64_t doubted_through, latest_answered;
    int64_t added_since_doubt;
};

void backlog_init(struct backlog *backlog, int64_t now);
void backlog_drop(struct backlog *backlog);

void backlog_add(struct backlog *backlog, uint64_t call_id, int64_t now);
/* Returns when the call was added, or 0 if it is not in the backlog. */
int64_t backlog_answered(struct backlog *backlog, uint64_t call_id);
/* Updates the rate, and forgets placements older than `deadline`; returns how many. Call it often. */
int64_t backlog_review(struct backlog *backlog, int64_t now, int64_t deadline);
void backlog_doubt(struct backlog *backlog, uint64_t last_call_id);

int64_t backlog_size(const struct backlog *backlog);
/* How long a placement queued now should take. */
int64_t backlog_expected_wait(const struct backlog *backlog);
/* How long to put off sending a placement again, since it may only be waiting. Unlike the expected wait, this stays
 * bounded while nothing is answered, which is also what a lost envelope looks like. */
int64_t backlog_resend_delay(const struct backlog *backlog);
/* A long queue absorbs a burst. In a lasting overload it would only make everyone wait, so it is then kept short. */
bool backlog_has_room(const struct backlog *backlog, int64_t longest_wait);
