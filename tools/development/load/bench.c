#include "tools/development/load/bench.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/base/stop.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_RAMP_STAGES = 30,
    RAMP_GROWTH_PERCENT = 30,
    SETTLING_MS = 20000, /* for releases and sales to reach inventory */
    RECOUNT_EVERY_MS = 200,
};

static bool open_load_target(struct arena *arena, const struct bench_plan *plan, struct load_target *target,
                             struct error *err) {
    const int64_t expires_at = clock_now() + HOURS(1) + plan->load.duration * (plan->is_ramp ? MAX_RAMP_STAGES : 1);
    *target = (struct load_target){.pool = pool_new(arena, plan->load.connections, err),
                                   .signer = signer_new(arena, &plan->buyer_key, plan->prefix, expires_at),
                                   .quote_signer = signer_new(arena, &(struct jwt_key){plan->quote_secret, "", ""},
                                                              plan->prefix, MIN(expires_at, clock_now() + HOURS(23))),
                                   .admin_token = plan->admin.token,
                                   .scenario = plan->load.scenario,
                                   .body = arena_string(arena),
                                   .sku_prefix = plan->prefix,
                                   .sku_count = plan->sku_count};
    if (!target->pool)
        return false;
    EACH (each, plan->gateway_urls) {
        const char *path = NULL, *url = plan->load.scenario == SCENARIO_STAFF ? plan->admin.url : *each;
        struct server *gateway = pool_server(target->pool, url, &path, err);
        if (!gateway)
            return false;
        if (*path && strcmp(path, "/") != 0)
            return error_set(err, "the gateway's URL \"%s\" must have no path", url);
        LIST_ADD(arena, target->gateways, gateway);
    }
    return true;
}

/* Waiting for a free connection is the system's doing, and shows as latency. */
static struct ramp_stage summarize(const struct stage *stage) {
    int64_t errors = 0, all = 0;
    for (const struct tally *tally = stage->actions; tally < stage->actions + ACTION_COUNT; tally++) {
        errors += tally_errors(tally);
        all += tally_errors(tally) + tally->verdicts[VERDICT_DONE];
    }
    return (struct ramp_stage){stage->load.rate, histogram_ms(&stage_first_tally(stage)->latency, 99),
                               (double)errors / (double)MAX(all, 1),
                               stage->ran_out_of_connections ? 0 : (double)stage->late / (double)MAX(stage->buyers, 1)};
}

static void ramp(struct arena *arena, const struct load_target *target, struct bench_result *result) {
    struct ramp_stage stages[MAX_RAMP_STAGES];
    struct load load = result->plan->load;
    int64_t buyers = 0;
    for (size_t i = 0; i < MAX_RAMP_STAGES && !result->knee.overload; i++) {
        (void)fprintf(stderr, "Offering %" PRId64 " a second.\n", load.rate);
        struct stage *stage = stage_run(arena, target, load, buyers);
        LIST_ADD(arena, result->stages, stage);
        if (stop_is_requested())
            return;
        stages[i] = summarize(stage);
        result->knee = knee_find(stages, i + 1);
        buyers += stage->buyers;
        load.rate += MAX(load.rate * RAMP_GROWTH_PERCENT / 100, 1);
    }
}

static void add_to_counts(struct stock_check *counts, const struct stage *stage) {
    const struct tally *actions = stage->actions;
    if (stage->load.scenario != SCENARIO_SOLD_OUT)
        counts->placed += actions[ACTION_PLACE].verdicts[VERDICT_DONE];
    counts->maybe_placed += actions[ACTION_PLACE].unsure;
    counts->cancelled += actions[ACTION_CANCEL].verdicts[VERDICT_DONE];
    counts->maybe_cancelled += actions[ACTION_CANCEL].unsure;
    counts->paid += actions[ACTION_POLL].verdicts[VERDICT_DONE];
    counts->maybe_paid += actions[ACTION_PAY].unsure + tally_errors(&actions[ACTION_POLL]);
}

static bool settle(const struct bench_plan *plan, int64_t began, struct stock_check *counts, struct error *err) {
    const int64_t deadline = clock_monotonic() + SETTLING_MS;
    for (;; g_usleep(RECOUNT_EVERY_MS * G_TIME_SPAN_MILLISECOND)) {
        const bool is_counted = shop_count(plan, counts, err);
        counts->may_have_expired = clock_monotonic() - began >= plan->pay_window;
        if (is_counted && stock_check_passes(counts, err))
            return true;
        if (err->kind == ERROR_POISON || clock_monotonic() > deadline)
            return false;
    }
}

/* The first Ctrl-C waits for the buyers under way, which takes minutes if the system hangs. */
static void stop_once_on_signals(void) {
    stop_on_signals();
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    action.sa_flags |= (int)SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

bool bench_run(struct arena *arena, struct bench_plan *plan, struct bench_result *result, struct error *err) {
    const char *name = plan->earlier_run
                           ? plan->earlier_run
                           : arena_printf(arena, "bench-%012" PRIx64, (uint64_t)random_below(INT64_C(1) << 48));
    plan->prefix = arena_printf(arena, "%s-", name);
    plan->stock = scenarios[plan->load.scenario].stock;
    struct load_target target;
    if (!open_load_target(arena, plan, &target, err) || !shop_prepare(plan, err))
        return false;

    *result = (struct bench_result){plan, name, .counts.stocked = plan->stock * plan->sku_count};
    const int64_t began = clock_monotonic();
    stop_once_on_signals();
    if (plan->is_ramp) {
        ramp(arena, &target, result);
    } else {
        struct stage *stage = stage_run(arena, &target, plan->load, 0);
        LIST_ADD(arena, result->stages, stage);
    }
    result->counts.may_have_offers = plan->earlier_run;
    EACH (stage, result->stages)
        add_to_counts(&result->counts, *stage);
    if (!settle(plan, began, &result->counts, err))
        result->stock_fault = arena_text(arena, err->message);
    return true;
}
