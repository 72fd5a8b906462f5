#include "common/base/clock.h"
#include "common/base/shadow.h"
#include "common/base/stop.h"
#include "common/postgres/db.h"
#include "tools/development/up/demo.h"
#include "tools/development/up/programs.h"
#include "tools/development/up/servers.h"
#include "tools/operations/migrate/migrate.h"
#include "tools/operations/shard/spread.h"
#include "tools/orderly/commands.h"
#include "tools/orderly/options.h"
#include "tools/orderly/stack.h"
#include "tools/orderly/token/staff.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ADMIN_TOKEN_NAME "local-admin"

enum { TEND_EVERY_MS = 50, DEMO_PATIENCE_MS = 30000, LAST_FIRST_PORT = UINT16_MAX - PORT_COUNT + 1 };

static struct {
    int port, replicas, order_databases;
    gboolean demo;
} chosen = {.port = 8080, .replicas = 1, .order_databases = NOT_GIVEN};

static const GOptionEntry options[] = {
    {"port", 0, 0, G_OPTION_ARG_INT, &chosen.port, "The first of at most 100 ports to use (8080)", "P"},
    {"replicas", 0, 0, G_OPTION_ARG_INT, &chosen.replicas, "Processes of each service, from 1 to 9 (1)", "N"},
    {"order-databases", 0, 0, G_OPTION_ARG_INT, &chosen.order_databases,
     "Postgres servers for orders, from 1 to 8 (as many as the folder has, or 1)", "N"},
    {"demo", 0, 0, G_OPTION_ARG_NONE, &chosen.demo, "Serve a sample shop, with a few SKUs", NULL},
    {0},
};

static void set_status(struct supervisor *supervisor, const char *key, const char *text) {
    json_object_set_new(supervisor->status, key, json_string(text));
    supervisor->is_status_stale = true;
}

static void describe(const struct plan *plan, struct supervisor *supervisor) {
    json_t *gateways = json_array();
    for (unsigned replica = 0; replica < plan->replicas; replica++)
        json_array_append_new(gateways, json_string(plan_http_url(plan, replica, PORT_PUBLIC)));
    supervisor->status = json_pack("{si so}", "pid", getpid(), "gateways", gateways);
    set_status(supervisor, "phase", "starting");
    set_status(supervisor, "admin_url", plan_http_url(plan, 0, PORT_ADMIN));
    set_status(supervisor, "callback_url", plan_http_url(plan, 0, PORT_CALLBACK));
    set_status(supervisor, "sandbox_url", plan_http_url(plan, 0, PORT_SANDBOX));
    set_status(supervisor, "admin_token", member_text(plan->secrets, "admin_token"));
    set_status(supervisor, "jwt_secret", plan->jwt_secret);
    const char *shadow = db_shadow_database(plan->arena, "dbname=orderly");
    json_t *databases = json_array();
    for (unsigned i = 0; i < plan->order_databases; i++)
        json_array_append_new(databases, json_string(plan_database_url(plan, i, NULL, shadow ? shadow : "orderly")));
    json_object_set(supervisor->status, "postgres_url", json_array_get(databases, 0));
    json_object_set_new(supervisor->status, "order_databases", databases);
    set_status(supervisor, "nats_url", plan_nats_url(plan));
    if (!*servers.nats_url)
        set_status(supervisor, "nats_store", stack_path(plan->arena, plan->dir, NATS_STORE));
}

/* Starts the children of that tier and of those that stop after it. */
static bool start_from(struct supervisor *supervisor, enum tier tier, struct error *err) {
    EACH (child, supervisor->children)
        (*child)->is_wanted = (*child)->tier >= tier && !(*child)->runs_once;
    return supervisor_await_ready(supervisor, err);
}

/* No service has run yet, so there is nothing to move. */
static bool spread_new_folder(const struct plan *plan, struct error *err) {
    if (!json_object_get(plan->secrets, UNSPREAD))
        return true;
    json_object_del(plan->secrets, UNSPREAD);
    return spread_shards(plan->order_databases, err) && plan_save(plan, err);
}

static bool make_admin_token(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    const char *token = member_text(plan->secrets, "admin_token");
    if (!staff_token_ensure(plan->arena, ADMIN_TOKEN_NAME, &token, err))
        return error_wrap(err, "could not make the admin token");
    set_status(supervisor, "admin_token", token);
    json_object_set_new(plan->secrets, "admin_token", json_string(token));
    return plan_save(plan, err);
}

static bool add_demo(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    const int64_t deadline = clock_monotonic() + DEMO_PATIENCE_MS;
    const char *admin_url = plan_http_url(plan, 0, PORT_ADMIN);
    while (!demo_add_skus(plan->dir, admin_url, member_text(plan->secrets, "admin_token"), err))
        if (err->kind == ERROR_FATAL || clock_monotonic() > deadline ||
            !supervisor_tend(supervisor, TEND_EVERY_MS, err))
            return false;
    return true;
}

static void print_banner(const struct plan *plan) {
    const bool is_default = strcmp(plan->dir, stack_default_dir(plan->arena)) == 0;
    g_autofree char *quoted_dir = g_shell_quote(plan->dir);
    const char *where = is_default ? "" : arena_printf(plan->arena, " --dir %s", quoted_dir);
    const char *shop = plan_http_url(plan, 0, PORT_PUBLIC);
    printf("Orderly is ready. Ctrl-C stops it and keeps the data.\n\n");
    const char *admin = plan_http_url(plan, 0, PORT_ADMIN);
    if (chosen.demo)
        printf("  Shop     %s/    <- open this, and send the crowd\n", shop);
    printf("  Console  %s/console/\n", admin);
    printf("  API      %s for buyers, %s for staff\n", shop, admin);
    printf("  Sandbox  %s\n", plan_http_url(plan, 0, PORT_SANDBOX));
    printf("  Logs     %s/logs\n\n", plan->dir);
    printf("The console asks for a staff token. In another terminal:\n\n");
    printf("  %s status%s --json | jq -r .admin_token\n\n", program_invocation_name, where);
    printf("To try the API:\n\n  curl %s/v1/skus\n", shop);
    if (chosen.demo)
        printf("  curl %s/v1/orders -H \"Authorization: Bearer $(%s token buyer ada%s)\" \\\n"
               "    -H 'Idempotency-Key: first' --json '{\"lines\": [{\"sku\": \"kettle\", \"quantity\": 1}]}'\n",
               shop, program_invocation_name, where);
    (void)fflush(stdout);
    clearerr(stdout); /* nobody has to be reading */
}

static bool start(struct plan *plan, struct supervisor *supervisor, struct error *err) {
    if (!servers_load(plan->arena, err) || !plan_count_databases(plan, err) || !plan_check_ports(plan, err) ||
        !plan_load(plan, err) || !plan_save(plan, err))
        return false;
    describe(plan, supervisor);
    if (!services_add(plan, supervisor, err) || (!*servers.nats_url && !broker_add(plan, supervisor, err)) ||
        !postgres_add(plan, supervisor, err) || !start_from(supervisor, TIER_STORAGE, err) || !migrate_all(NULL, err) ||
        !spread_new_folder(plan, err) || !make_admin_token(plan, supervisor, err) ||
        !start_from(supervisor, TIER_GATEWAY, err) || (chosen.demo && !add_demo(plan, supervisor, err)))
        return false;
    set_status(supervisor, "phase", "running");
    if (!supervisor_tend(supervisor, 0, err) || supervisor->is_status_stale)
        return false;
    print_banner(plan);
    return true;
}

/* A closed terminal also stops the stack in order, except under nohup. */
static void handle_signals(void) {
    struct sigaction on_hangup, on_term;
    stop_on_signals();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN &&
        sigaction(SIGTERM, NULL, &on_term) == 0)
        sigaction(SIGHUP, &on_term, NULL);
}

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return option_check_count("--port", chosen.port, LAST_FIRST_PORT, err) &&
           option_check_count("--replicas", chosen.replicas, MAX_REPLICAS, err) &&
           option_check_count("--order-databases", chosen.order_databases, MAX_LOCAL_DATABASES, err);
}

static bool run(const struct invocation *call, struct error *err) {
    if (!g_utf8_validate(call->dir, -1, NULL))
        return error_set(err, "the folder's path is not UTF-8. Choose another with --dir");
    handle_signals();
    if (!stack_lock(call->dir, err) || !stack_mark_format(call->dir, err))
        return false;
    const char *status_path = stack_path(call->arena, call->dir, STACK_STATUS);
    unlink(status_path);

    const unsigned databases = (unsigned)given_or(chosen.order_databases, 0);
    SCOPED(plan) plan = {call->arena, call->dir, chosen.port, (unsigned)chosen.replicas, chosen.demo, databases};
    SCOPED(supervisor) supervisor = {call->arena, call->dir};
    if (start(&plan, &supervisor, err))
        while (supervisor_tend(&supervisor, TEND_EVERY_MS, err))
            continue;
    unlink(status_path);
    return stop_is_requested();
}

const struct command up_command = {
    .name = "up",
    .summary = "Run a whole stack on this machine, with its own Postgres and NATS",
    .options = options,
    .read_options = read_options,
    .run = run,
};
