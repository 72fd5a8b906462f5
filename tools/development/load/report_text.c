#include "tools/development/load/bench.h"

#include <inttypes.h>

static const char *whole(struct arena *arena, int64_t number) {
    return arena_printf(arena, "%" PRId64, number);
}

static struct report_row row_of(struct arena *arena, const char *name, const struct tally *tally) {
    static const int percents[] = {50, 90, 99, 100};
    struct report_row row = {{name}};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        row.cells[1 + verdict] = whole(arena, tally->verdicts[verdict]);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        row.cells[1 + VERDICT_COUNT + i] =
            tally->latency.count ? arena_printf(arena, "%.1f", histogram_ms(&tally->latency, percents[i])) : "-";
    return row;
}

#define FIND(...) LIST_ADD(arena, summary->findings, arena_printf(arena, __VA_ARGS__))

static void describe_stage(struct arena *arena, struct summary *summary, const struct stage *stage) {
    const struct load *load = &stage->load;
    for (enum action action = 0; action < ACTION_COUNT; action++)
        if (stage->actions[action].latency.count || tally_errors(&stage->actions[action]))
            LIST_ADD(arena, summary->rows, row_of(arena, action_names[action], &stage->actions[action]));
    if (load->scenario == SCENARIO_DROP)
        FIND("%" PRId64 " of %" PRId64 " buyers were scripts, %d ms ahead. They won %" PRId64 " of %" PRId64 " units.",
             script_count(load), stage->buyers, SCRIPT_LEAD_MS, stage->placed_by_scripts,
             stage->actions[ACTION_PLACE].verdicts[VERDICT_DONE]);
    else
        FIND("%.0f %s a second over %.1f s, %s.", stage_rate(stage), scenarios[load->scenario].counted, stage->seconds,
             load->rate ? arena_printf(arena, "of %" PRId64 " offered", load->rate)
                        : arena_printf(arena, "with %d at a time", load->connections));
    if (!stage_kept_rate(stage))
        FIND("The generator did not keep the rate: it sent %" PRId64 " buyers late or never. %s", stage->late,
             stage->ran_out_of_connections
                 ? "All its connections were waiting for answers; --connections gives it more."
                 : "It was short of CPU time; give it a machine of its own.");
    else if (stage->generator_cores > 0.9)
        FIND("The generator used a whole core, so the system may be faster than this.");
}

static void describe_ramp(struct arena *arena, struct summary *summary, const struct bench_result *result) {
    static const char *const endings[] = {
        [OVERLOAD_NONE] = "the ramp ended before any strain, so the real knee is higher",
        [OVERLOAD_ERRORS] = "beyond it, more than 0.1% of requests were refused or failed",
        [OVERLOAD_GENERATOR] = "beyond it, the generator did not keep the rate, so the real knee may be higher",
        [OVERLOAD_LATENCY] = "beyond it, latency turned up",
    };
    EACH (stage, result->stages)
        LIST_ADD(arena, summary->rows, row_of(arena, whole(arena, (*stage)->load.rate), stage_first_tally(*stage)));
    if (result->knee.rate == 0) {
        FIND("No step was calm, so there is no knee. Start from a lower --rate.");
        return;
    }
    FIND("The knee is at %" PRId64 " a second: %s.", result->knee.rate, endings[result->knee.overload]);
    if (result->plan->load.scenario != SCENARIO_SOLD_OUT) /* such refusals do not count against that limit */
        FIND("Advised limit, half of that: ORDERLY_GLOBAL_RATE=%" PRId64, knee_advised_limit(result->knee));
}

static void describe_counts(struct arena *arena, struct summary *summary, const struct bench_result *result) {
    const struct stock_check *counts = &result->counts;
    const int64_t unknown = counts->maybe_placed + counts->maybe_cancelled + counts->maybe_paid;
    if (result->stock_fault)
        FIND("The books do not agree: %s", result->stock_fault);
    else
        FIND("The books agree: %" PRId64 " placed, %" PRId64 " cancelled, %" PRId64 " paid; %" PRId64
             " units reserved, %" PRId64 " sold.",
             counts->placed, counts->cancelled, counts->paid, counts->reserved, counts->sold);
    if (unknown)
        FIND("The outcome of %" PRId64 " requests is unknown, so the books were checked only to within that.", unknown);
    if (counts->may_have_expired)
        FIND("The run outlasted the pay window, so fewer reserved units than orders were accepted.");
}

struct summary report_summarize(struct arena *arena, const struct bench_result *result) {
    const struct bench_plan *plan = result->plan;
    struct summary *summary =
        ARENA_NEW(arena, struct summary,
                  arena_printf(arena, "Scenario %s on %d SKU%s", scenarios[plan->load.scenario].name, plan->sku_count,
                               plan->sku_count == 1 ? "" : "s"));
    const struct report_row heading = {
        {plan->is_ramp ? "offered/s" : "request", "done", "refused", "failed", "p50 ms", "p90 ms", "p99 ms", "max ms"}};
    LIST_ADD(arena, summary->rows, heading);
    if (plan->is_ramp)
        describe_ramp(arena, summary, result);
    else
        describe_stage(arena, summary, result->stages.at[0]);
    EACH (stage, result->stages)
        if (*(*stage)->first_error) {
            FIND("The first error was in %s", (*stage)->first_error);
            break;
        }
    describe_counts(arena, summary, result);
    return *summary;
}

const char *report_text(struct arena *arena, const struct bench_result *result) {
    const struct summary summary = report_summarize(arena, result);
    GString *out = arena_string(arena);
    g_string_append_printf(out, "%s\n\n", summary.title);
    EACH (row, summary.rows) {
        g_string_append_printf(out, "%-9s", row->cells[0]);
        for (int column = 1; column < REPORT_COLUMNS; column++)
            g_string_append_printf(out, " %9s", row->cells[column]);
        g_string_append_c(out, '\n');
    }
    EACH (finding, summary.findings)
        g_string_append_printf(out, "\n%s", *finding);
    return out->str;
}
