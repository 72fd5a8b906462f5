#include "tools/development/up/up.h"
#include "tools/development/up/stack.h"
#include "tools/orderly/commands.h"

#include <errno.h>
#include <string.h>

enum { LAST_FIRST_PORT = UINT16_MAX - PORT_COUNT + 1 };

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

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return option_check_count("--port", chosen.port, LAST_FIRST_PORT, err) &&
           option_check_count("--replicas", chosen.replicas, MAX_REPLICAS, err) &&
           option_check_count("--order-databases", chosen.order_databases, MAX_LOCAL_DATABASES, err);
}

static bool run(const struct invocation *call, struct error *err) {
    SCOPED(plan)
    plan = {.arena = call->arena,
            .dir = call->dir,
            .first_port = chosen.port,
            .replicas = (unsigned)chosen.replicas,
            .is_demo = chosen.demo,
            .order_databases = (unsigned)given_or(chosen.order_databases, 0)};
    return up_run(&plan, print_banner, err);
}

const struct command up_command = {
    .name = "up",
    .summary = "Run a whole stack on this machine, with its own Postgres and NATS",
    .options = options,
    .read_options = read_options,
    .run = run,
};
