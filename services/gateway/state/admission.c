#include "services/gateway/state/admission.h"

#include "common/base/random.h"
#include "common/domain/place_deadline.h"
#include "common/domain/problem.h"
#include "common/telemetry/metrics.h"
#include "services/gateway/settings/settings.h"

#include <string.h>

enum {
    PLACING_BURST = 5,
    OTHER_CALLS_PER_PLACEMENT = 20, /* for both rate and burst */
    /* The queue may take a third of the deadline; the rest is for a system that slows down meanwhile. */
    DEADLINE_PER_QUEUE_TIME = 3,
};

METRIC(backlog_gauge, INFRASTRUCTURE, "orderly_placement_backlog",
       "Placements that this gateway has queued and has no outcome for.", "database",
       .live = READING__KIND__QUEUED_PLACEMENTS);
METRIC(age_gauge, INFRASTRUCTURE, "orderly_placement_backlog_age_seconds",
       "The age of the oldest placement in this gateway's backlog.", "database", .live = READING__KIND__QUEUE_AGE);
METRIC(gateways_gauge, INFRASTRUCTURE, "orderly_live_gateways",
       "Gateways that this one hears, among which the global rate is divided.");
METRIC(outcomes, BUSINESS, "orderly_placements_total", "Requests to place an order that were decided, either way.");
METRIC(refusals, BUSINESS, "orderly_placements_refused_total", "Requests to place an order that were refused, by code.",
       "code", &problem__code__descriptor, .live = READING__KIND__REFUSED);
METRIC(durations, BUSINESS, "orderly_placement_duration_seconds",
       "From queueing a placement to its outcome, also if the buyer was told 202 meanwhile.",
       .buckets = latency_buckets, .live = READING__KIND__LATENCY);

void admission_init(struct admission *admission) {
    *admission = (struct admission){.buyers = g_new0(struct limiter, 1), .backlogs_used = 1, .gateways = 1};
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        backlog_init(&admission->backlogs[number], clock_monotonic());
}

void admission_drop(struct admission *admission) {
    g_free(admission->buyers);
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        backlog_drop(&admission->backlogs[number]);
}

static Problem *retry_later(struct arena *arena, Problem__Code code, int64_t after, const char *detail) {
    return PB_NEW(arena, Problem, .code = code, .detail = detail, .retry_after = after);
}

Problem *admit_buyer(struct admission *admission, struct arena *arena, const char *buyer,
                     enum buyer_activity activity) {
    if (gateway_settings.buyer_rate == 0)
        return NULL;
    const int64_t scale = activity == PLACING ? 1 : OTHER_CALLS_PER_PLACEMENT;
    const struct rate rate = {G_USEC_PER_SEC / (gateway_settings.buyer_rate * scale), PLACING_BURST * scale};
    const uint64_t key = digest_prefix(digest_of(buyer, strlen(buyer))) + activity;
    const int64_t wait = limiter_take(admission->buyers, key, rate, clock_monotonic_microseconds());
    return wait ? retry_later(arena, PROBLEM__CODE__RATE_LIMITED, wait / 1000,
                              "This buyer is sending too many requests.")
                : NULL;
}

Problem *admit_catalog_read(struct admission *admission, struct arena *arena) {
    const int64_t per_second = gateway_settings.catalog_rate;
    if (per_second == 0 ||
        bucket_take(&admission->catalog_bucket, (struct rate){G_USEC_PER_SEC / per_second, per_second},
                    clock_monotonic_microseconds()) == 0)
        return NULL;
    return retry_later(arena, PROBLEM__CODE__RATE_LIMITED, 0, "Too many different SKUs and pages are being read.");
}

static bool is_within_global_rate(struct admission *admission) {
    if (gateway_settings.global_rate == 0)
        return true;
    /* In nanoseconds, since at these rates a microsecond is a large part of the interval. The burst is one second's. */
    const struct rate share = {INT64_C(1000000000) * admission->gateways / gateway_settings.global_rate,
                               MAX(gateway_settings.global_rate / admission->gateways, 1)};
    return bucket_take(&admission->global_bucket, share, clock_monotonic_microseconds() * 1000) == 0;
}

Problem *admit_placement(struct admission *admission, struct arena *arena, const struct order_database *database,
                         uint64_t call_id) {
    struct backlog *backlog = &admission->backlogs[database->number];
    const int64_t queue_time = MIN(gateway_settings.queue_time, place_deadline / DEADLINE_PER_QUEUE_TIME);
    if (!backlog_has_room(backlog, queue_time))
        return retry_later(arena, PROBLEM__CODE__OVERLOADED, random_below(MAX(queue_time, SECONDS(3))),
                           "The queue is full. Repeat the request later, with the same key.");
    if (!is_within_global_rate(admission))
        return retry_later(
            arena, PROBLEM__CODE__RATE_LIMITED, random_below(SECONDS(3)),
            "The shop is taking all the orders that it can. Repeat the request later, with the same key.");
    admission->backlogs_used = MAX(admission->backlogs_used, (size_t)database->number + 1);
    backlog_add(backlog, call_id, clock_monotonic());
    return NULL;
}

void admission_count_outcome(Problem__Code refusal) {
    metric_add(&outcomes, 0, 1);
    if (refusal != PROBLEM__CODE__NONE)
        metric_add(&refusals, refusal, 1);
}

static int64_t take_from_backlog(struct admission *admission, uint64_t call_id) {
    int64_t queued_at = 0;
    for (size_t number = 0; number < admission->backlogs_used && !queued_at; number++)
        queued_at = backlog_answered(&admission->backlogs[number], call_id);
    return queued_at;
}

void admission_take_notice(struct admission *admission, const Notice *notice) {
    const int64_t now = clock_monotonic();
    EACH_IN (answer, notice, answers) {
        /* A repeat is out of the queue once it has found its order, even if that is still undecided. */
        const Problem__Code code =
            answer->body_case == ANSWER__BODY_PROBLEM ? answer->problem->code : PROBLEM__CODE__NONE;
        const bool is_decided = answer->body_case != ANSWER__BODY__NOT_SET && code != PROBLEM__CODE__UNAVAILABLE;
        const bool was_turned_away = answer->finding && answer->finding->turned_away_at;
        const int64_t queued_at =
            answer->replayed || is_decided || was_turned_away ? take_from_backlog(admission, answer->call_id) : 0;
        if (queued_at) {
            admission_count_outcome(code);
            metric_observe(&durations, now - queued_at);
        }
    }
}

void admission_doubt(struct admission *admission, uint64_t last_call_id) {
    for (size_t number = 0; number < admission->backlogs_used; number++)
        backlog_doubt(&admission->backlogs[number], last_call_id);
}

void admission_tick(struct admission *admission) {
    for (size_t number = 0; number < admission->backlogs_used; number++) {
        struct backlog *backlog = &admission->backlogs[number];
        for (int64_t expired = backlog_review(backlog, clock_monotonic(), place_deadline); expired > 0; expired--)
            admission_count_outcome(PROBLEM__CODE__REQUEST_EXPIRED);
        const char *name = order_databases[number].name;
        metric_set(&backlog_gauge, metric_series(&backlog_gauge, name), backlog_size(backlog));
        metric_set(&age_gauge, metric_series(&age_gauge, name), backlog->age);
    }
    metric_set(&gateways_gauge, 0, admission->gateways);
}
