#include "tools/development/load/bench.h"
#include "common/domain/limits.h"
#include "tools/development/up/stack.h"
#include "tools/orderly/commands.h"

#include <errno.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

#define SCENARIO_NAMES "hot, spread, sold-out, mixed, quote, staff, limited, sale, enter, position or drop"

enum {
    CLOSED_LOOP_CONNECTIONS = 256,
    OPEN_LOOP_CONNECTIONS = 14000, /* between a gateway's default limits on waiting requests and on connections */
    FIRST_RAMP_RATE = 500,
    DROP_BUYERS = 5000,
};

static struct {
    int connections, rate, orders, skus;
    char *duration, *pay_window, *html;
    char **gateways;
    gboolean ramp, json;
} given = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, NOT_GIVEN};

static struct bench_plan plan;

static const GOptionEntry options[] = {
    {"connections", 0, 0, G_OPTION_ARG_INT, &given.connections,
     "Buyers at a time (256); with --rate or --ramp, the most requests in flight (14000)", "N"},
    {"rate", 0, 0, G_OPTION_ARG_INT, &given.rate, "Buyers a second, however slow the answers are", "R"},
    {"ramp", 0, 0, G_OPTION_ARG_NONE, &given.ramp, "Raise the rate from --rate (500) until the knee", NULL},
    {"duration", 0, 0, G_OPTION_ARG_STRING, &given.duration, "Of the run (10s), or of each step of a ramp (5s)",
     "DURATION"},
    {"orders", 0, 0, G_OPTION_ARG_INT, &given.orders, "Stop after this many buyers", "N"},
    {"skus", 0, 0, G_OPTION_ARG_INT, &given.skus, "SKUs to order from (10000 for spread, 6 with a waitlist, else 1)",
     "N"},
    {"pay-window", 0, 0, G_OPTION_ARG_STRING, &given.pay_window, "When unpaid orders expire (1d)", "DURATION"},
    {"gateway", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.gateways,
     "A buyers' port; may be repeated (all of a local stack's)", "URL"},
    {"run", 0, 0, G_OPTION_ARG_STRING, &plan.earlier_run, "For position: the run of enter whose buyers ask", "NAME"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print JSON instead of the table", NULL},
    {"html", 0, 0, G_OPTION_ARG_FILENAME, &given.html, "Also write a page with plots", "FILE"},
    {0},
};

static bool read_options(const struct invocation *call, struct error *err) {
    const char *scenario = call->operand;
    struct load *load = &plan.load;
    while (strcmp(scenario, scenarios[load->scenario].name) != 0)
        if (++load->scenario == SCENARIO_COUNT)
            return error_set(err, "the scenario is \"%s\", but must be " SCENARIO_NAMES, scenario);
    if ((load->scenario == SCENARIO_POSITION) != (plan.earlier_run != NULL))
        return error_set(err, "the scenario position, and no other, needs --run: the name of a run of enter");
    if (plan.earlier_run && !g_regex_match_simple("^bench-[0-9a-f]+$", plan.earlier_run, 0, 0))
        return error_set(err, "--run must be a run's name, as in bench-0123456789ab");
    if (load->scenario == SCENARIO_DROP) {
        given.orders = given_or(given.orders, DROP_BUYERS);
        given.rate = given_or(given.rate, DROP_BUYERS);
    }
    if (given.ramp && given.orders != NOT_GIVEN)
        return error_set(err, "a ramp ends at the knee, so --orders cannot go with --ramp");
    plan.is_ramp = given.ramp;
    plan.sku_count = given_or(given.skus, scenarios[load->scenario].skus);
    plan.pay_window = DAYS(1);
    load->rate = given_or(given.rate, given.ramp ? FIRST_RAMP_RATE : 0);
    load->connections = given_or(given.connections, load->rate ? OPEN_LOOP_CONNECTIONS : CLOSED_LOOP_CONNECTIONS);
    load->max_buyers = given_or(given.orders, 0);
    load->duration = load->max_buyers ? DAYS(1) : SECONDS(given.ramp ? 5 : 10);
    return option_check_count("--connections", given.connections, 1000000, err) &&
           option_check_count("--rate", given.rate, 1000000, err) &&
           option_check_count("--orders", given.orders, 1000000000, err) &&
           option_check_count("--skus", given.skus, 1000000, err) &&
           option_read_duration("--duration", given.duration, MIN_PAY_WINDOW, DAYS(1), &load->duration, err) &&
           option_read_duration("--pay-window", given.pay_window, MIN_PAY_WINDOW, DAYS(1), &plan.pay_window, err);
}

static bool choose_gateways(const struct invocation *call, struct error *err) {
    for (char **url = given.gateways; url && *url; url++)
        LIST_ADD(call->arena, plan.gateway_urls, *url);
    if (!given.gateways && call->is_local) {
        json_auto_t *status = stack_read_json(call->dir, STACK_STATUS, err);
        if (!status)
            return error_wrap(err, "the stack is starting or stopping");
        const json_t *urls = json_object_get(status, "gateways");
        for (size_t i = 0; json_is_string(json_array_get(urls, i)); i++)
            LIST_ADD(call->arena, plan.gateway_urls,
                     arena_text(call->arena, json_string_value(json_array_get(urls, i))));
    }
    return plan.gateway_urls.count ||
           error_set(err, "--gateway is missing: the URL of a shadow gateway's buyers' port");
}

static bool page_failed(struct error *err) {
    return error_set(err, "could not write %s: %s", given.html, g_strerror(errno));
}

static bool judge(const struct bench_result *result, struct error *err) {
    if (result->stock_fault)
        return error_set(err, "the books do not agree: %s", result->stock_fault);
    EACH (stage, result->stages)
        if (stage_first_tally(*stage)->verdicts[VERDICT_DONE])
            return true;
    return error_set(err, "no request succeeded; the first error was in %s", result->stages.at[0]->first_error);
}

static bool run(const struct invocation *call, struct error *err) {
    plan.admin = admin_api;
    plan.buyer_key = buyer_key;
    plan.quote_secret = quote_key;
    plan.is_local = call->is_local;
    if (plan.load.scenario == SCENARIO_QUOTE && !*quote_key)
        return error_set(err, "ORDERLY_QUOTE_SECRET is not set");
    if (!choose_gateways(call, err))
        return false;
    g_autoptr(FILE) page = given.html ? fopen(given.html, "we") : NULL; /* now, so that a bad path wastes no run */
    if (given.html && !page)
        return page_failed(err);
    struct bench_result result;
    if (!bench_run(call->arena, &plan, &result, err))
        return false;
    puts(given.json ? report_json(call->arena, &result) : report_text(call->arena, &result));
    if (page && (fputs(report_html(call->arena, &result), page) == EOF || fflush(page) != 0))
        return page_failed(err);
    return judge(&result, err);
}

const struct command bench_command = {
    .name = "bench",
    .operand = "SCENARIO",
    .summary = "Measure capacity under the scenario " SCENARIO_NAMES,
    .options = options,
    .settings = {admin_api_settings, buyer_key_settings, quote_key_settings},
    .read_options = read_options,
    .run = run,
};
