#include "tools/development/up/up.h"

#include "common/base/clock.h"
#include "common/base/stop.h"
#include "common/messaging/timeline/timeline.h"
#include "common/postgres/url.h"
#include "services/gateway/admin/admin.h"
#include "services/order/admin/admin.h"
#include "tools/operations/migrate/migrate.h"

#include <signal.h>
#include <unistd.h>

#define ADMIN_TOKEN_NAME "local-admin"
#define UNFINISHED_RESTORE "restoring"

enum { POLL_MS = 50, DEMO_TIMEOUT_MS = 30000 };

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
    set_status(supervisor, "quote_secret", plan->quote_secret);
    const char *shadow = url_shadow_database(plan->arena, "dbname=orderly");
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
    return orders_spread_shards(order_urls, plan->order_databases, err) && plan_save(plan, err);
}

static bool make_admin_token(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    SCOPED(arena) arena = {0};
    struct db *db = database_open(&arena, &gateway_schema, schema_urls[GATEWAY], &arena);
    const char *token = member_text(plan->secrets, "admin_token");
    if (!gateway_accepts_token(db, token)) {
        gateway_revoke_token(db, ADMIN_TOKEN_NAME);
        token = gateway_create_token(db, ADMIN_TOKEN_NAME, ALL_SCOPES, 0);
    }
    if (!db_commit(db, err))
        return error_wrap(err, "could not make the admin token");
    if (!token)
        return error_set(err, "could not make the admin token: another token has just been named " ADMIN_TOKEN_NAME);
    set_status(supervisor, "admin_token", token);
    json_object_set_new(plan->secrets, "admin_token", json_string(token));
    return plan_save(plan, err);
}

static bool add_demo(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    const int64_t deadline = clock_monotonic() + DEMO_TIMEOUT_MS;
    while (!demo_add_skus(plan, err))
        if (err->kind == ERROR_FATAL || clock_monotonic() > deadline || !supervisor_poll(supervisor, POLL_MS, err))
            return false;
    return true;
}

static bool prepare(struct plan *plan, struct supervisor *supervisor, struct error *err) {
    if (!servers_load(plan->arena, err) || !plan_count_databases(plan, err) || !plan_check_ports(plan, err) ||
        !plan_load(plan, err) || !plan_save(plan, err))
        return false;
    describe(plan, supervisor);
    return true;
}

static bool start(struct plan *plan, struct supervisor *supervisor, struct error *err) {
    const char *certificate = g_getenv("ORDERLY_TLS_CERT_FILE");
    if (certificate && *certificate)
        return error_set(err, "`orderly up` serves plain HTTP, on loopback only. Unset ORDERLY_TLS_CERT_FILE");
    if (g_file_test(stack_path(plan->arena, plan->dir, UNFINISHED_RESTORE), G_FILE_TEST_EXISTS))
        return error_set(err, "a restore into %s did not finish. Delete that folder, and restore again", plan->dir);
    if (!prepare(plan, supervisor, err) || !services_add(plan, supervisor, err) ||
        (!*servers.nats_url && !broker_add(plan, supervisor, err)) || !postgres_add(plan, supervisor, err) ||
        !start_from(supervisor, TIER_STORAGE, err) || !migrate_all(NULL, err) || !spread_new_folder(plan, err) ||
        !make_admin_token(plan, supervisor, err) || !start_from(supervisor, TIER_GATEWAY, err) ||
        (plan->is_demo && !add_demo(plan, supervisor, err)))
        return false;
    set_status(supervisor, "phase", "running");
    return supervisor_poll(supervisor, 0, err) && !supervisor->is_status_stale;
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

bool up_run(struct plan *plan, void (*on_ready)(const struct plan *plan), struct error *err) {
    if (!g_utf8_validate(plan->dir, -1, NULL))
        return error_set(err, "the folder's path is not UTF-8. Choose another with --dir");
    handle_signals();
    if (!stack_lock(plan->dir, err) || !stack_mark_format(plan->dir, err))
        return false;
    const char *status_path = stack_path(plan->arena, plan->dir, STACK_STATUS);
    unlink(status_path);

    SCOPED(supervisor) supervisor = {plan->arena, plan->dir};
    if (start(plan, &supervisor, err)) {
        on_ready(plan);
        while (supervisor_poll(&supervisor, POLL_MS, err))
            continue;
    }
    unlink(status_path);
    return stop_is_requested();
}

/* The first migration makes the roles, and the second brings an older backup up to this release. */
bool up_restore(struct plan *plan, const char *folder, struct error *err) {
    handle_signals();
    if (!stack_lock(plan->dir, err) || !backup_open(plan, folder, err) || !stack_mark_format(plan->dir, err) ||
        !stack_write(plan->dir, UNFINISHED_RESTORE, "", true, err))
        return false;
    SCOPED(supervisor) supervisor = {plan->arena, plan->dir};
    if (!prepare(plan, &supervisor, err) || !postgres_add(plan, &supervisor, err) ||
        !start_from(&supervisor, TIER_STORAGE, err) || !migrate_all(NULL, err) || !backup_load(plan, folder, err) ||
        !migrate_all(NULL, err))
        return false;
    SCOPED(arena) arena = {0};
    struct db *db = database_open(&arena, schemas[INVENTORY].db, schema_urls[INVENTORY], &arena);
    timeline_declare_loss(db);
    if (!db_commit(db, err))
        return false;
    unlink(stack_path(&arena, plan->dir, STACK_STATUS));
    unlink(stack_path(&arena, plan->dir, UNFINISHED_RESTORE));
    return true;
}
