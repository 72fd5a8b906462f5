#include "services/gateway/rules/backlog.h"

#include "common/base/arena.h"
#include "common/base/clock.h"

enum {
    /* An idle system shows no capacity, so a sudden crowd is met with this guess until a real backlog measures it. */
    ASSUMED_RATE = 2000,
    /* Always admitted, so that something finds out when a stalled system is back. */
    ALWAYS_ROOM_FOR = 256,
    MOST_QUEUED = 500000,
    REVIEW_EVERY_MS = 200,
    STANDING_AFTER_MS = 500,
    SMOOTHING_MS = 2000,
    LONGEST_RESEND_DELAY_MS = 5000,
    LONGEST_BURST_MS = 10000,
    MOST_OVERLOAD_MS = LONGEST_BURST_MS + 3000,
};

void backlog_init(struct backlog *backlog, int64_t now) {
    *backlog = (struct backlog){g_hash_table_new(NULL, NULL), .rate = ASSUMED_RATE, .counted_since = now};
}

void backlog_drop(struct backlog *backlog) {
    g_hash_table_unref(backlog->queued_at_by_call);
}

void backlog_add(struct backlog *backlog, uint64_t call_id, int64_t now) {
    g_hash_table_insert(backlog->queued_at_by_call, ID_KEY(call_id), ID_KEY(now));
    backlog->added_since_doubt++;
}

int64_t backlog_answered(struct backlog *backlog, uint64_t call_id) {
    void *queued_at = NULL;
    backlog->answers += g_hash_table_steal_extended(backlog->queued_at_by_call, ID_KEY(call_id), NULL, &queued_at);
    if (queued_at)
        backlog->latest_answered = MAX(backlog->latest_answered, call_id);
    return (int64_t)GPOINTER_TO_SIZE(queued_at);
}

void backlog_doubt(struct backlog *backlog, uint64_t last_call_id) {
    backlog->doubted_through = last_call_id;
    backlog->added_since_doubt = 0;
}

static gboolean is_overtaken(void *call_id, G_GNUC_UNUSED void *queued_at, void *context) {
    const struct backlog *backlog = context;
    return GPOINTER_TO_SIZE(call_id) <= MIN(backlog->doubted_through, backlog->latest_answered);
}

static void forget_lost(struct backlog *backlog) {
    if (backlog->doubted_through)
        g_hash_table_foreach_remove(backlog->queued_at_by_call, is_overtaken, backlog);
    if (backlog->latest_answered >= backlog->doubted_through)
        backlog->doubted_through = 0;
}

/* Returns the age of the oldest that is left. */
static int64_t forget_overdue(struct backlog *backlog, int64_t now, int64_t deadline) {
    int64_t oldest = 0;
    GHashTableIter each;
    void *queued_at = NULL;
    for (g_hash_table_iter_init(&each, backlog->queued_at_by_call); g_hash_table_iter_next(&each, NULL, &queued_at);) {
        const int64_t age = now - (int64_t)GPOINTER_TO_SIZE(queued_at);
        if (age > deadline)
            g_hash_table_iter_remove(&each);
        else
            oldest = MAX(oldest, age);
    }
    return oldest;
}

int64_t backlog_review(struct backlog *backlog, int64_t now, int64_t deadline) {
    const int64_t elapsed = now - backlog->counted_since;
    if (elapsed < REVIEW_EVERY_MS)
        return 0;
    forget_lost(backlog);
    const int64_t size_before = backlog_size(backlog);
    const int64_t seen = SECONDS(backlog->answers) / elapsed;
    backlog->age = forget_overdue(backlog, now, deadline);
    const bool is_standing = backlog->age > STANDING_AFTER_MS;
    if (is_standing || seen > backlog->rate) /* only then does the rate of answers say what is possible */
        backlog->rate = (backlog->rate * SMOOTHING_MS + seen * elapsed) / (SMOOTHING_MS + elapsed);
    if (!is_standing && backlog->answers > 0) /* an empty backlog alone may mean that it all expired */
        backlog->rate = MAX(backlog->rate, ASSUMED_RATE);
    const bool has_queue = backlog_expected_wait(backlog) > STANDING_AFTER_MS / 2;
    backlog->overload = CLAMP(backlog->overload + (has_queue ? elapsed : -elapsed), 0, MOST_OVERLOAD_MS);
    backlog->answers = 0;
    backlog->counted_since = now;
    return size_before - backlog_size(backlog);
}

int64_t backlog_size(const struct backlog *backlog) {
    return g_hash_table_size(backlog->queued_at_by_call);
}

int64_t backlog_expected_wait(const struct backlog *backlog) {
    return SECONDS(backlog_size(backlog)) / MAX(backlog->rate, 1);
}

int64_t backlog_resend_delay(const struct backlog *backlog) {
    return MIN(backlog_expected_wait(backlog), LONGEST_RESEND_DELAY_MS);
}

bool backlog_has_room(const struct backlog *backlog, int64_t longest_wait) {
    const int64_t size = backlog_size(backlog);
    if (backlog->overload > LONGEST_BURST_MS)
        longest_wait = MIN(longest_wait, STANDING_AFTER_MS);
    const int64_t surely_queued = backlog->doubted_through ? MIN(size, backlog->added_since_doubt) : size;
    return surely_queued < ALWAYS_ROOM_FOR || (size < MOST_QUEUED && backlog_expected_wait(backlog) < longest_wait);
}
