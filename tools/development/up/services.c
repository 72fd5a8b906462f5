#include "tools/development/up/up.h"

#include <signal.h>

static void set(struct child *child, const char *name, const char *value) {
    g_autofree char *file_variable = g_strconcat(name, "_FILE", NULL);
    child->environment = g_environ_setenv(g_environ_unsetenv(child->environment, file_variable), name, value, true);
}

static void set_address(const struct plan *plan, struct child *child, const char *name, int offset) {
    set(child, name, arena_printf(plan->arena, LOOPBACK ":%d", plan_port(plan, child->replica, offset)));
}

/* Adds to a comma-separated list that the caller may have begun. */
static void add_to_list(const struct plan *plan, struct child *child, const char *name, const char *element) {
    const char *list = g_environ_getenv(child->environment, name);
    g_auto(GStrv) elements = g_strsplit_set(list ? list : "", ", ", -1);
    if (!g_strv_contains((const char *const *)elements, element))
        set(child, name, *elements ? arena_printf(plan->arena, "%s,%s", list, element) : element);
}

static void configure_gateway(const struct plan *plan, struct child *child) {
    set_address(plan, child, "ORDERLY_LISTEN", PORT_PUBLIC);
    set_address(plan, child, "ORDERLY_ADMIN_LISTEN", PORT_ADMIN);
    set(child, "ORDERLY_JWT_SECRET", plan->jwt_secret);
    set(child, "ORDERLY_QUOTE_SECRET", plan->quote_secret);
    if (!g_environ_getenv(child->environment, "ORDERLY_WEBHOOK_ALLOWED_NETWORKS"))
        set(child, "ORDERLY_WEBHOOK_ALLOWED_NETWORKS", "127.0.0.0/8,::1");
    set(child, "ORDERLY_DEMO", plan->is_demo ? "on" : "off");
    if (!plan->is_demo)
        return;
    set(child, "ORDERLY_DEMO_SANDBOX", plan_http_url(plan, 0, PORT_SANDBOX));
    /* The sandbox sends buyers back to the shop, under whichever name they opened it. */
    add_to_list(plan, child, "ORDERLY_ALLOWED_ORIGINS", plan_http_url(plan, child->replica, PORT_PUBLIC));
    add_to_list(plan, child, "ORDERLY_ALLOWED_ORIGINS",
                arena_printf(plan->arena, "http://localhost:%d", plan_port(plan, child->replica, PORT_PUBLIC)));
}

static void configure_payment(const struct plan *plan, struct child *child) {
    set_address(plan, child, "ORDERLY_CALLBACK_LISTEN", PORT_CALLBACK);
    json_auto_t *settings = provider_settings_of_stack(plan);
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        set(child, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
}

static void configure_service(const struct plan *plan, struct child *child, enum service_id id) {
    set(child, schemas[id].url_setting, plan_database_url(plan, 0, &schemas[id], "orderly"));
    for (unsigned i = 1; id == ORDER && i < plan->order_databases; i++)
        set(child, order_databases[i].url_setting, plan_database_url(plan, i, &schemas[ORDER], "orderly"));
    set(child, "ORDERLY_NATS_URL", plan_nats_url(plan));
    set_address(plan, child, "ORDERLY_METRICS_LISTEN", PORT_METRICS + (int)id);
    if (id == GATEWAY)
        configure_gateway(plan, child);
    if (id == PAYMENT)
        configure_payment(plan, child);
}

static bool configure_sandbox(const struct plan *plan, struct child *child, struct error *err) {
    const char *folder = stack_path(plan->arena, plan->dir, "sandbox");
    set_address(plan, child, "ORDERLY_SANDBOX_LISTEN", PORT_SANDBOX);
    set(child, "ORDERLY_SANDBOX_URL", plan_http_url(plan, 0, PORT_SANDBOX));
    set(child, "ORDERLY_SANDBOX_DIR", folder);
    set(child, "ORDERLY_SANDBOX_API_KEY", member_text(plan->secrets, "sandbox_api_key"));
    set(child, "ORDERLY_SANDBOX_WEBHOOK_SECRET", member_text(plan->secrets, "sandbox_webhook"));
    set(child, "ORDERLY_SANDBOX_CALLBACK_URL",
        arena_printf(plan->arena, "%s/callbacks/sandbox", plan_http_url(plan, 0, PORT_CALLBACK)));
    return stack_make_folder(folder, err);
}

static void release_environment(void *child) {
    g_strfreev(((struct child *)child)->environment);
}

static struct child *add(const struct plan *plan, struct supervisor *supervisor, const char *name, unsigned replica,
                         int port_offset, struct error *err) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    const char *program = arena_printf(plan->arena, "orderly-%s", name);
    const char *path = child_find_program(plan->arena, program, (const char *const[]){folder, NULL});
    if (!path) {
        error_set(err, "%s is neither in %s nor on PATH. Build it with `make -f Makefile.ci build`", program, folder);
        return NULL;
    }
    const struct child description = {
        .name = name,
        .replica = replica,
        .tier = name == schemas[GATEWAY].service ? TIER_GATEWAY : TIER_SERVICE,
        .port = plan_port(plan, replica, port_offset),
        .has_metrics = true,
        .argv = ARGV(plan->arena, path),
        .stop_signal = SIGTERM,
    };
    struct child *child = arena_defer(plan->arena, release_environment, supervisor_add(supervisor, &description, err));
    if (child) {
        child->environment = g_strdupv(plan->inherited);
        add_to_list(plan, child, g_getenv("NO_PROXY") && !g_getenv("no_proxy") ? "NO_PROXY" : "no_proxy", LOOPBACK);
    }
    return child;
}

bool services_add(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    for (enum service_id id = 0; id < SERVICE_COUNT; id++) {
        for (unsigned replica = 0; replica < plan->replicas; replica++) {
            struct child *child = add(plan, supervisor, schemas[id].service, replica, PORT_METRICS + (int)id, err);
            if (!child)
                return false;
            configure_service(plan, child, id);
        }
    }
    struct child *sandbox = add(plan, supervisor, "sandbox", 0, PORT_SANDBOX, err);
    return sandbox && configure_sandbox(plan, sandbox, err);
}
