#include "services/payment-callback/providers/registry.h"
#include "tools/orderly/commands.h"
#include "tools/orderly/reconcile_report.h"

#include <string.h>

enum { EXIT_FINDINGS = 1, EXIT_COULD_NOT_CHECK = 2 };

static struct {
    char *date, *wait, *decimal;
    char **bills;
    gboolean as_json, repair;
} given;

static const GOptionEntry options[] = {
    {"date", 0, 0, G_OPTION_ARG_STRING, &given.date, "The bills' day, by each provider's calendar (yesterday)",
     "YYYY-MM-DD"},
    {"bill", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.bills, "Read that provider's bill instead of downloading it",
     "PROVIDER=FILE"},
    {"repair", 0, 0, G_OPTION_ARG_NONE, &given.repair, "Repair what is safe to repair", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.as_json, "Print one JSON object", NULL},
    {"wait", 0, 0, G_OPTION_ARG_STRING, &given.wait, "How long messages may take to arrive (30s)", "DURATION"},
    {"decimal", 0, 0, G_OPTION_ARG_STRING, &given.decimal, "The decimal mark, if a file leaves it open", "point|comma"},
    {0},
};

static int64_t timeout = DEFAULT_WAIT;
static struct bill_request usual; /* what the options say of every bill */
static bool has_findings;

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    g_autofree char *midnight = g_strconcat(given.date ? given.date : "", "T00:00:00Z", NULL);
    if (given.date && (!g_regex_match_simple("^2\\d{3}-\\d\\d-\\d\\d$", given.date, G_REGEX_RAW, 0) ||
                       !time_parse(midnight, &usual.date)))
        return error_set(err, "--date is \"%s\", but must be a day such as 2026-03-01", given.date);
    return option_read_duration("--wait", given.wait, 0, DAYS(1), &timeout, err) &&
           decimal_mark_named(given.decimal, &usual.decimal_mark, err);
}

static bool request_bills(struct arena *arena, request_list *requests, struct error *err) {
    for (char **bill = given.bills; bill && *bill; bill++) {
        const char *equals = strchr(*bill, '=');
        if (!equals || equals == *bill || !equals[1])
            return error_set(err, "--bill is \"%s\", but must be like %s", *bill, example_bill());
        struct bill_request request = usual;
        request.provider = arena_copy(arena, *bill, equals - *bill);
        request.path = equals + 1;
        if (!providers_find(request.provider) && bill_format_of(request.provider) == bill_format_of(""))
            return error_set(err, "--bill names \"%s\", which is neither %s nor in ORDERLY_PROVIDERS", request.provider,
                             built_in_provider_names(", ", ", "));
        if (is_requested(requests, request.provider))
            return error_set(err, "--bill names %s twice, but a run takes one day's bill", request.provider);
        LIST_ADD(arena, *requests, request);
    }
    EACH (provider, *providers_all()) {
        struct bill_request request = usual;
        request.provider = provider->name;
        if (!is_requested(requests, provider->name))
            LIST_ADD(arena, *requests, request);
    }
    return true;
}

static bool run(const struct invocation *call, struct error *err) {
    SCOPED(reconciliation) reconciliation = {.repairs = given.repair};
    struct reconciliation_report *report = &reconciliation.report;
    *report = (struct reconciliation_report){call->arena, given.as_json ? print_finding_json : print_finding_text};
    request_list requests = {0};
    if (!providers_load(err) || !request_bills(call->arena, &requests, err) ||
        !connections_open(&reconciliation.connections, timeout, err))
        return false;
    reconciliation_run(&reconciliation, &requests, usual.date);
    given.as_json ? print_summary_json(report) : print_summary_text(report);
    has_findings = report->findings > 0;
    (void)fflush(stdout);
    const size_t errors = report->errors.count;
    for (size_t i = 0; i + 1 < errors; i++)
        (void)fprintf(stderr, "orderly: %s\n", report->errors.at[i]);
    return errors == 0 || error_set(err, "%s", report->errors.at[errors - 1]);
}

static int exit_status(bool succeeded) {
    if (!succeeded)
        return EXIT_COULD_NOT_CHECK;
    return has_findings ? EXIT_FINDINGS : EXIT_SUCCESS;
}

const struct command reconcile_command = {
    .name = "reconcile",
    .summary = "Compare stock, orders, payments and the providers' bills",
    .options = options,
    .settings = {schema_url_settings, db_settings, provider_settings},
    .read_options = read_options,
    .run = run,
    .exit_status = exit_status,
};
