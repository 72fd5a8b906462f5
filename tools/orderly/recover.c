#include "common/messaging/timeline/timeline.h"
#include "services/payment-callback/providers/registry.h"
#include "tools/orderly/commands.h"
#include "tools/orderly/reconcile_report.h"

static struct {
    char *wait;
    gboolean despite_findings;
} given;

static const GOptionEntry options[] = {
    {"despite-findings", 0, 0, G_OPTION_ARG_NONE, &given.despite_findings,
     "Sell again even if something is left to operators", NULL},
    {"wait", 0, 0, G_OPTION_ARG_STRING, &given.wait, "How long messages may take to arrive (30s)", "DURATION"},
    {0},
};

static int64_t timeout = DEFAULT_WAIT;

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return option_read_duration("--wait", given.wait, 0, DAYS(1), &timeout, err);
}

struct loss {
    const char *name;
    struct db *db;
    uint64_t newest;
};
typedef LIST(struct loss) loss_list;

static bool find_losses(struct arena *arena, loss_list *losses, struct error *err) {
    const database_list databases = databases_list(arena);
    EACH (database, databases) {
        if (!*database->url)
            return error_set(err, "%s is not set. Set every service's URL, or give --dir", database->url_setting);
        struct loss loss = {database->name, database_open(arena, database->schema->db, database->url, arena)};
        loss.newest = timeline_find_loss(loss.db);
        if (!db_commit(loss.db, err))
            return error_wrap(err, "could not read %s", loss.name);
        if (loss.newest) {
            printf("%s has lost commits.\n", loss.name);
            LIST_ADD(arena, *losses, loss);
        }
    }
    return true;
}

static void ignore_finding(G_GNUC_UNUSED const struct reconciliation_report *report,
                           G_GNUC_UNUSED const struct finding *finding) {
}

/* Holds come back before orders are driven again, which would otherwise settle holds that are not there. Today's bills
 * show the money for orders that were lost. */
static bool repair(struct reconciliation *run, struct error *err) {
    struct arena *arena = run->report.arena;
    request_list bills = {0};
    const int64_t now = clock_now();
    EACH (provider, *providers_all())
        LIST_ADD(arena, bills,
                 (struct bill_request){provider->name, .date = bill_day_of(bill_format_of(provider->name), now)});
    if (!check_orders(run, err) || !recover_open_orders(&run->connections, err))
        return false;
    printf("Repaired %" G_GINT64_FORMAT " finding%s, and sent again what open orders wait for.\n", run->report.repaired,
           plural(run->report.repaired));
    run->report = (struct reconciliation_report){arena, print_finding_text};
    reconciliation_run(run, &bills, now / DAYS(1) * DAYS(1));
    print_summary_text(&run->report);
    EACH (error, run->report.errors)
        (void)fprintf(stderr, "orderly: %s\n", *error);
    return given.despite_findings || (run->report.findings == run->report.repaired && run->report.errors.count == 0) ||
           error_set(err, "that is left to operators. Resolve it and run this again, or give --despite-findings");
}

static bool run(const struct invocation *call, struct error *err) {
    SCOPED(reconciliation)
    reconciliation = {.report = {call->arena, ignore_finding}, .repairs = true, .recovers = true};
    loss_list losses = {0};
    if (!providers_load(err) || !find_losses(call->arena, &losses, err) ||
        !connections_open(&reconciliation.connections, timeout, err))
        return false;
    if (!repair(&reconciliation, err))
        return losses.count ? error_wrap(err, "selling stays stopped") : false;
    EACH (loss, losses) {
        timeline_accept_losses(loss->db, loss->newest);
        if (!db_commit(loss->db, err))
            return error_wrap(err, "could not reopen %s", loss->name);
    }
    puts(losses.count ? "Selling goes on. Stock that staff changed meanwhile must be entered again."
                      : "No database had lost commits.");
    return true;
}

const struct command recover_command = {
    .name = "recover",
    .summary = "Repair and sell again, after a database has gone back in time",
    .options = options,
    .settings = {schema_url_settings, db_settings, provider_settings},
    .read_options = read_options,
    .run = run,
};
