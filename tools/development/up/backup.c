#include "common/messaging/timeline/timeline.h"
#include "common/postgres/url.h"
#include "services/order/admin/shards/topology.h"
#include "tools/development/up/up.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_PAUSES = 20 };

static const struct sql export_snapshot = {
    "export_snapshot", "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot() AS name"};
static const struct sql rollback = {"rollback", "ROLLBACK"};

static const char *dump_of(struct arena *arena, const char *folder, unsigned server) {
    return stack_path(arena, folder, arena_printf(arena, "%s.dump", server ? order_databases[server].name : "orderly"));
}

/* The password goes by the environment, which other users cannot read. */
static bool run_tool(struct arena *arena, const char *const *words, const char *url, const char *database,
                     struct error *err) {
    if (!words[0])
        return error_set(err, "Postgres's programs were not found. Set ORDERLY_UP_POSTGRES_BIN");
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "PGPASSWORD", url_part(arena, url, "password", ""), true);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "--dbname",
                            url_with(arena, url, database, url_part(arena, url, "user", NULL), NULL), NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int ending = 0;
    if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_DEFAULT, NULL, NULL, NULL, &complaint, &ending, &failure))
        return error_set(err, "%s", failure->message);
    return ending == 0 || error_set(err, "%s", g_strchomp(complaint));
}

struct server {
    const char *url;
    struct session pause, snapshot;
};

static void release_server(void *server) {
    session_drop(&((struct server *)server)->pause);
    session_drop(&((struct server *)server)->snapshot);
}

/* No message passes between the servers while their snapshots are taken. */
static bool take_snapshots(struct server *all, unsigned count, struct error *err) {
    bool is_paused = false;
    for (int tries = 0; !is_paused && tries < MAX_PAUSES; tries++) {
        is_paused = true;
        for (unsigned i = 0; i < count && count > 1 && is_paused; i++)
            is_paused = timeline_pause_commits(&all[i].pause, err);
        for (unsigned i = 0; i < count && is_paused; i++)
            session_run(&all[i].snapshot, &export_snapshot);
        for (unsigned i = 0; i < count; i++)
            if (session_recover(&all[i].pause))
                session_run(&all[i].pause, &rollback);
    }
    for (unsigned i = 0; i < count && is_paused; i++)
        is_paused = session_check(&all[i].snapshot, err);
    return is_paused;
}

bool backup_make(struct arena *arena, const char *dir, const char *folder, struct error *err) {
    SCOPED(topology) topology = {0};
    json_auto_t *secrets = stack_read_json(dir, STACK_SECRETS, err);
    if (!secrets || !servers_load(arena, err) || !topology_read(&topology, order_urls, NULL, err))
        return false;
    if (topology.moves.count)
        return error_set(err, "a move of shards is unfinished. See `orderly shard list`");
    if (mkdir(folder, S_IRWXU) != 0)
        return error_set(err, "could not make %s: %s. Name a new folder", folder, g_strerror(errno));
    struct server *all = arena_alloc(arena, MAX_LOCAL_DATABASES * sizeof *all);
    const char *database = url_database(arena, order_urls[0]);
    unsigned count = 0;
    for (; count < MAX_LOCAL_DATABASES && *order_urls[count]; count++) {
        const char *url = count ? order_admin_urls[count] : shared_admin_url;
        all[count] =
            (struct server){url, session_open(url, database, MINUTES(1)), session_open(url, database, MINUTES(1))};
        arena_defer(arena, release_server, &all[count]);
    }
    if (!take_snapshots(all, count, err))
        return false;
    for (unsigned i = 0; i < count; i++)
        if (!run_tool(arena,
                      ARGV(arena, postgres_program(arena, dir, "pg_dump"), "--format=custom", "--snapshot",
                           session_text(&all[i].snapshot, "name"), "--file", dump_of(arena, folder, i)),
                      all[i].url, database, err))
            return false;
    return stack_write_json(folder, STACK_SECRETS, secrets, true, err); /* last, so that it marks a whole backup */
}

bool backup_open(struct plan *plan, const char *folder, struct error *err) {
    if (g_file_test(stack_path(plan->arena, plan->dir, STACK_SECRETS), G_FILE_TEST_EXISTS))
        return error_set(err, "%s has a stack, which a restore never replaces. Move it away, or give another --dir",
                         plan->dir);
    json_auto_t *secrets = stack_read_json(folder, STACK_SECRETS, err);
    if (!secrets)
        return error_wrap(err, "%s is no whole backup", folder);
    for (plan->order_databases = 1;
         plan->order_databases < MAX_LOCAL_DATABASES &&
         g_file_test(dump_of(plan->arena, folder, plan->order_databases), G_FILE_TEST_EXISTS);)
        plan->order_databases++;
    return stack_write_json(plan->dir, STACK_SECRETS, secrets, true, err);
}

bool backup_load(const struct plan *plan, const char *folder, struct error *err) {
    struct arena *arena = plan->arena;
    if (*servers.postgres_url)
        return error_set(err, "a restore runs servers of its own. Unset ORDERLY_UP_POSTGRES_URL");
    for (unsigned i = 0; i < plan->order_databases; i++)
        if (!run_tool(arena,
                      ARGV(arena, postgres_program(arena, plan->dir, "pg_restore"), "--clean", "--create",
                           "--exit-on-error", dump_of(arena, folder, i)),
                      plan_database_url(plan, i, NULL, "postgres"), "postgres", err))
            return false;
    return true;
}
