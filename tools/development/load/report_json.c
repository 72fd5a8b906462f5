#include "tools/development/load/bench.h"

#include <jansson.h>
#include <math.h>

G_STATIC_ASSERT(sizeof(json_int_t) == sizeof(int64_t)); /* which json_pack takes for I */

static json_t *tally_json(const struct tally *tally) {
    const struct histogram *latency = &tally->latency;
    return json_pack("{sI sI sI sf sf sf sf}", "done", tally->verdicts[VERDICT_DONE], "refused",
                     tally->verdicts[VERDICT_REFUSED], "failed", tally->verdicts[VERDICT_FAILED], "p50_ms",
                     histogram_ms(latency, 50), "p90_ms", histogram_ms(latency, 90), "p99_ms",
                     histogram_ms(latency, 99), "max_ms", histogram_ms(latency, 100));
}

static json_t *stage_json(const struct stage *stage) {
    json_t *requests = json_object(), *timeline = json_array();
    for (enum action action = 0; action < ACTION_COUNT; action++)
        if (&stage->actions[action] == stage_first_tally(stage) ||
            scenarios[stage->load.scenario].route[1] != ACTION_LEAVE)
            json_object_set_new(requests, action_names[action], tally_json(&stage->actions[action]));
    EACH (sample, stage->samples)
        json_array_append_new(timeline, json_pack("{sI sI sf sf}", "done", sample->placed, "errors", sample->errors,
                                                  "p50_ms", sample->p50_ms, "p99_ms", sample->p99_ms));
    json_t *generator =
        json_pack("{sb sI sb sf}", "kept_rate", stage_kept_rate(stage), "late", stage->late, "ran_out_of_connections",
                  stage->ran_out_of_connections, "cores", round(stage->generator_cores * 1000) / 1000);
    return json_pack("{so? sI sf sI sI so ss? so so}", "offered",
                     stage->load.rate ? json_integer(stage->load.rate) : NULL, "rate",
                     (json_int_t)llround(stage_rate(stage)), "seconds", stage->seconds, "buyers", stage->buyers,
                     "placed_by_scripts", stage->placed_by_scripts, "requests", requests, "first_error",
                     *stage->first_error ? stage->first_error : NULL, "generator", generator, "timeline", timeline);
}

static json_t *knee_json(struct knee knee) {
    static const char *const overloads[] = {
        [OVERLOAD_ERRORS] = "errors", [OVERLOAD_GENERATOR] = "generator", [OVERLOAD_LATENCY] = "latency"};
    return json_pack("{sI ss? sI}", "rate", knee.rate, "limited_by", overloads[knee.overload], "advised_limit",
                     knee_advised_limit(knee));
}

static json_t *stock_check_json(const struct stock_check *counts, const char *fault) {
    return json_pack("{sb so? sI sI sI sI sI sI sI sI}", "agree", !fault, "fault", json_string(fault), "stocked",
                     counts->stocked, "placed", counts->placed, "cancelled", counts->cancelled, "paid", counts->paid,
                     "unknown", counts->maybe_placed + counts->maybe_cancelled + counts->maybe_paid, "available",
                     counts->available, "reserved", counts->reserved, "sold", counts->sold);
}

const char *report_json(struct arena *arena, const struct bench_result *result) {
    const struct bench_plan *plan = result->plan;
    json_t *stages = json_array();
    EACH (stage, result->stages)
        json_array_append_new(stages, stage_json(*stage));
    json_auto_t *report =
        json_pack("{ss ss si si so so? so}", "name", result->name, "scenario", scenarios[plan->load.scenario].name,
                  "skus", plan->sku_count, "connections", plan->load.connections, "stages", stages, "knee",
                  plan->is_ramp ? knee_json(result->knee) : NULL, "books",
                  stock_check_json(&result->counts, result->stock_fault));
    return arena_defer(arena, free, json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(9)));
}
