#include "tools/development/up/up.h"

#include "common/base/random.h"
#include "common/base/shadow.h"
#include "common/postgres/url.h"

#include <errno.h>

enum { SECRET_BYTES = 32 };

void plan_drop(struct plan *plan) {
    json_decref(plan->secrets);
    g_strfreev(plan->inherited);
}

int plan_port(const struct plan *plan, unsigned replica, int offset) {
    return plan->first_port + (int)replica * PORTS_PER_REPLICA + offset;
}

const char *plan_http_url(const struct plan *plan, unsigned replica, int offset) {
    return arena_printf(plan->arena, "http://" LOOPBACK ":%d", plan_port(plan, replica, offset));
}

const char *plan_nats_url(const struct plan *plan) {
    if (*servers.nats_url)
        return servers.nats_url;
    return arena_printf(plan->arena, "nats://orderly:%s@" LOOPBACK ":%d", member_text(plan->secrets, "nats"),
                        plan_port(plan, 0, PORT_NATS));
}

const char *plan_server_name(const struct plan *plan, unsigned server) {
    return server ? arena_printf(plan->arena, "postgres-%s", order_databases[server].name) : "postgres";
}

int plan_server_port(const struct plan *plan, unsigned server) {
    return plan_port(plan, 0, server ? PORT_FURTHER_POSTGRES + (int)server - 1 : PORT_POSTGRES);
}

const char *plan_database_url(const struct plan *plan, unsigned server, const struct schema *schema,
                              const char *database) {
    const char *name = schema ? schema->db->name : "postgres";
    if (server == 0 && *servers.postgres_url)
        return url_with(plan->arena, servers.postgres_url, database,
                        schema ? arena_printf(plan->arena, "orderly_%s", name) : NULL,
                        member_text(plan->secrets, name));
    return arena_printf(plan->arena, "postgresql://%s%s:%s@" LOOPBACK ":%d/%s?sslmode=disable",
                        schema ? "orderly_" : "", name, member_text(plan->secrets, name),
                        plan_server_port(plan, server), database);
}

static bool folder_has(const struct plan *plan, const char *name) {
    return g_file_test(stack_path(plan->arena, plan->dir, name), G_FILE_TEST_EXISTS);
}

bool plan_count_databases(struct plan *plan, struct error *err) {
    unsigned present = MAX_LOCAL_DATABASES;
    while (present > 1 && !folder_has(plan, plan_server_name(plan, present - 1)))
        present--;
    if (plan->order_databases == 0)
        plan->order_databases = present;
    return plan->order_databases >= present ||
           error_set(err, "--order-databases is %u, but %s has %u, which may hold orders. Leave the option out",
                     plan->order_databases, plan->dir, present);
}

static bool check_ports(const struct plan *plan, int first, int count, struct error *err) {
    for (int port = first; port < first + count; port++)
        if (!probe_port_is_free(port))
            return error_set(err,
                             "cannot listen on port %d: %s. A stack uses ports among %d to %d; stop what holds this "
                             "one, or move them all with --port",
                             port, g_strerror(errno), plan->first_port, plan->first_port + PORT_COUNT - 1);
    return true;
}

bool plan_check_ports(const struct plan *plan, struct error *err) {
    for (unsigned replica = 0; replica < plan->replicas; replica++)
        if (!check_ports(plan, plan_port(plan, replica, 0), PORT_NATS_MONITOR + (replica == 0), err))
            return false;
    return check_ports(plan, plan_port(plan, 0, PORT_SANDBOX), PORT_NATS - PORT_SANDBOX + (int)plan->order_databases,
                       err);
}

static void add_secret(json_t *secrets, const char *name) {
    uint8_t random[SECRET_BYTES];
    char hex[2 * SECRET_BYTES + 1];
    random_fill(random, sizeof random);
    if (!json_object_get(secrets, name))
        json_object_set_new(secrets, name, json_string(hex_encode(hex, random, sizeof random)));
}

static json_t *generate_secrets(void) {
    const char *const names[] = {"postgres", "nats", "jwt", "sandbox_api_key"};
    json_t *secrets = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names) + SERVICE_COUNT; i++)
        add_secret(secrets, i < SERVICE_COUNT ? schemas[i].db->name : names[i - SERVICE_COUNT]);
    uint8_t random[SECRET_BYTES];
    random_fill(random, sizeof random);
    g_autofree char *base64 = g_base64_encode(random, sizeof random);
    json_object_set_new(secrets, "sandbox_webhook", json_sprintf("whsec_%s", base64));
    json_object_set_new(secrets, UNSPREAD, json_true());
    return secrets;
}

/* Settings that name another stack, and libpq's own variables, would lead a child away from this one. */
static void forget_other_stacks(void) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match_simple(
                "^(PG|ORDERLY_(.*_DATABASE_(.*_)?URL|NATS_URL|ADMIN_TOKEN|(JWT|QUOTE)_SECRET)(_FILE)?$)", *name,
                G_REGEX_RAW, 0))
            g_unsetenv(*name);
}

bool plan_load(struct plan *plan, struct error *err) {
    const bool is_new = !folder_has(plan, STACK_SECRETS);
    if (is_new && folder_has(plan, "postgres/data"))
        return error_set(err,
                         "%s has a database, but not its passwords. Restore " STACK_SECRETS ", or choose another --dir",
                         plan->dir);
    plan->secrets = is_new ? generate_secrets() : stack_read_json(plan->dir, STACK_SECRETS, err);
    if (!plan->secrets)
        return false;
    add_secret(plan->secrets, "quote"); /* a folder of 1.0.0 lacks it */
    const struct setting callers[] = {
        {"ORDERLY_QUOTE_SECRET", SETTING_SECRET, &plan->quote_secret, member_text(plan->secrets, "quote")},
        {"ORDERLY_JWT_SECRET", SETTING_SECRET, &plan->jwt_secret, member_text(plan->secrets, "jwt")},
        {0},
    };
    if (!settings_load(callers, err))
        return false;
    if (!g_utf8_validate(plan->jwt_secret, -1, NULL) || !g_utf8_validate(plan->quote_secret, -1, NULL))
        return error_set(err, "under `orderly up`, ORDERLY_JWT_SECRET and ORDERLY_QUOTE_SECRET must be UTF-8 text");
    plan->jwt_secret = arena_text(plan->arena, plan->jwt_secret);
    plan->quote_secret = arena_text(plan->arena, plan->quote_secret);
    forget_other_stacks();
    plan->inherited = g_get_environ();
    return true;
}

static void set(json_t *settings, const char *name, const char *value) {
    json_object_set_new(settings, name, json_string(value ? value : ""));
}

bool plan_save(const struct plan *plan, struct error *err) {
    json_auto_t *settings = provider_settings_of_stack(plan);
    for (size_t i = 0; i < SERVICE_COUNT; i++)
        set(settings, schemas[i].url_setting, plan_database_url(plan, 0, &schemas[i], "orderly"));
    for (unsigned i = 1; i < plan->order_databases; i++) {
        set(settings, order_databases[i].url_setting, plan_database_url(plan, i, &schemas[ORDER], "orderly"));
        set(settings, order_databases[i].admin_url_setting, plan_database_url(plan, i, NULL, "postgres"));
    }
    set(settings, "ORDERLY_ADMIN_DATABASE_URL", plan_database_url(plan, 0, NULL, "postgres"));
    set(settings, "ORDERLY_NATS_URL", plan_nats_url(plan));
    set(settings, "ORDERLY_ADMIN_URL", plan_http_url(plan, 0, PORT_ADMIN));
    set(settings, "ORDERLY_ADMIN_TOKEN", member_text(plan->secrets, "admin_token"));
    set(settings, "ORDERLY_JWT_SECRET", plan->jwt_secret);
    set(settings, "ORDERLY_QUOTE_SECRET", plan->quote_secret);
    const char *const passed_on[] = {"ORDERLY_JWT_ISSUER", "ORDERLY_JWT_AUDIENCE", "ORDERLY_NATS_NAMESPACE"};
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        set(settings, passed_on[i], g_getenv(passed_on[i]));
    if (shadow_is_on()) /* otherwise a command may still choose the shadow on this stack's servers */
        set(settings, "ORDERLY_SHADOW", "on");
    return stack_write_json(plan->dir, STACK_SECRETS, plan->secrets, true, err) &&
           stack_write_json(plan->dir, STACK_SETTINGS, settings, false, err) && stack_adopt_settings(plan->dir, err);
}
