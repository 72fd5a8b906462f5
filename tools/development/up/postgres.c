/* The private Postgres servers. Under root each runs as another user, who may not be let through the folders above its
 * data. So it is handed its folder as an open descriptor, and reaches it as HANDED_FOLDER, which skips those above. */
#include "common/base/random.h"
#include "tools/development/up/up.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_CONNECTIONS = 100, CONNECTIONS_PER_REPLICA = 10 * SERVICE_COUNT, FALSE_STARTS = 8 };

static const char *const configuration[] = {
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "fsync=on",
    "synchronous_commit=on",
    "shared_buffers=512MB",
    "wal_buffers=16MB",
    "max_wal_size=2GB",
    "checkpoint_timeout=15min",
    "autovacuum_naptime=10s", /* outbox rows live for milliseconds */
    "jit=off",
    "log_error_verbosity=terse", /* details and statements can quote a row, and with it an address */
    "log_min_error_statement=panic",
};

/* Only with several order databases, since one has nowhere to move a shard to. */
static const char *const configuration_for_moves[] = {
    "wal_level=logical", "max_slot_wal_keep_size=4GB", /* all that a move which was left unfinished can cost */
    "wal_retrieve_retry_interval=100ms", /* the least time between two starts of a subscription's worker */
};

static const struct child *postmasters[MAX_LOCAL_DATABASES];

static char *environment[] = {(char[]){"LC_ALL=C"}, (char[]){"TZ=UTC"}, (char[]){"PATH=/usr/bin:/bin"}, NULL};

/* The folder of the release that made the data, or else of the newest. NULL if there is none. */
static const char *find_programs(struct arena *arena, const char *folder) {
    g_autofree char *version = NULL;
    g_file_get_contents(stack_path(arena, folder, "data/PG_VERSION"), &version, NULL, NULL);
    glob_t found = {0};
    const char *newest = NULL;
    if (glob(arena_printf(arena, "/usr/lib/postgresql/%s/bin/initdb", version ? g_strchomp(version) : "*"), 0, NULL,
             &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (!newest || strverscmp(found.gl_pathv[i], newest) > 0)
                newest = arena_text(arena, found.gl_pathv[i]);
    globfree(&found);
    if (!newest)
        newest = child_find_program(arena, "initdb", (const char *const[]){NULL});
    return newest ? arena_defer(arena, g_free, g_path_get_dirname(newest)) : NULL;
}

const char *postgres_program(struct arena *arena, const char *dir, const char *name) {
    const char *programs = *servers.postgres_programs ? servers.postgres_programs
                                                      : find_programs(arena, stack_path(arena, dir, "postgres"));
    return programs ? stack_path(arena, programs, name) : NULL;
}

/* Under root: the folder's owner, after a new folder has been given to postgres or nobody. */
static bool choose_account(struct arena *arena, struct child *child, const char *folder, struct error *err) {
    struct stat owner;
    if (geteuid() != 0)
        return true;
    if (fstat(child->folder, &owner) == 0 && owner.st_uid != 0) {
        child->account = ARENA_NEW(arena, struct account, owner.st_uid, owner.st_gid);
        return true;
    }
    const struct passwd *user = getpwnam("postgres");
    if (!user)
        user = getpwnam("nobody");
    if (!user)
        return error_set(err, "Postgres does not run as root, and there is no user postgres or nobody. Add one, or run "
                              "`orderly up` as an ordinary user");
    child->account = ARENA_NEW(arena, struct account, user->pw_uid, user->pw_gid);
    return fchown(child->folder, user->pw_uid, user->pw_gid) == 0 ||
           error_set(err, "could not give %s to the user %s: %s. Choose a --dir on a local disk", folder, user->pw_name,
                     g_strerror(errno));
}

static bool write_password(const struct child *child, const char *password) {
    unlinkat(child->folder, "password", 0);
    const int file = openat(child->folder, "password", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    const bool is_written = dprintf(file, "%s\n", password) > 0 &&
                            (!child->account || fchown(file, child->account->user, child->account->group) == 0);
    return close(file) == 0 && is_written;
}

/* Made under another name first, so that an interrupted run leaves no half cluster in the way. */
static bool create_cluster(const struct plan *plan, struct supervisor *supervisor, const struct child *postgres,
                           const char *programs, struct error *err) {
    const char *draft = arena_printf(plan->arena, "draft-%08x", (unsigned)random_below(UINT32_MAX));
    struct child initdb = *postgres;
    initdb.name = "initdb";
    /* Every commit waits while a new WAL segment is filled with zeros, which at the usual 16 MB sets the p99. */
    initdb.argv = ARGV(plan->arena, stack_path(plan->arena, programs, "initdb"), "--pgdata",
                       stack_path(plan->arena, HANDED_FOLDER, draft), "--pwfile",
                       stack_path(plan->arena, HANDED_FOLDER, "password"), "--username=postgres",
                       "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-instructions", "--wal-segsize=2");
    if (!write_password(postgres, member_text(plan->secrets, "postgres")))
        return error_set(err, "could not write in %s/%s: %s", plan->dir, postgres->name, g_strerror(errno));
    const bool is_made = supervisor_run_once(supervisor, &initdb, err);
    unlinkat(postgres->folder, "password", 0);
    if (!is_made)
        return false;
    return (renameat(postgres->folder, draft, postgres->folder, "data") == 0 && fsync(postgres->folder) == 0) ||
           error_set(err, "could not make %s/%s/data: %s", plan->dir, postgres->name, g_strerror(errno));
}

static bool is_postmaster(pid_t pid) {
    for (size_t i = 0; i < MAX_LOCAL_DATABASES; i++)
        if (postmasters[i] && postmasters[i]->is_running && postmasters[i]->pid == pid)
            return true;
    return false;
}

/* The backends of a killed server have become our children, and a busy or stopped one would keep the next server out.
 * Its pid file can do that too, once the pid is reused; Postgres still refuses to start beside any live process that
 * uses the data, by their shared memory. */
static void clean_up(const struct child *child) {
    g_autoptr(GDir) processes = child->starts ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *entry; processes && (entry = g_dir_read_name(processes));) {
        const pid_t pid = (pid_t)g_ascii_strtoll(entry, NULL, 10);
        struct process_info info;
        if (pid > 0 && probe_process(pid, &info) && info.parent == getpid() && strcmp(info.name, "postgres") == 0 &&
            !is_postmaster(pid))
            kill(pid, SIGKILL);
    }
    unlinkat(child->folder, "data/postmaster.pid", 0);
}

static const char *const *arguments(const struct plan *plan, unsigned server, const char *programs) {
    struct arena *arena = plan->arena;
    LIST(const char *) argv = {0};
    LIST_ADD(arena, argv, stack_path(arena, programs, "postgres"));
    LIST_ADD(arena, argv, "-D" HANDED_FOLDER "/data");
    LIST_ADD(arena, argv, arena_printf(arena, "--port=%d", plan_server_port(plan, server)));
    LIST_ADD(arena, argv,
             arena_printf(arena, "--max_connections=%u", SPARE_CONNECTIONS + CONNECTIONS_PER_REPLICA * plan->replicas));
    for (size_t i = 0; i < G_N_ELEMENTS(configuration); i++)
        LIST_ADD(arena, argv, arena_printf(arena, "--%s", configuration[i]));
    for (size_t i = 0; plan->order_databases > 1 && i < G_N_ELEMENTS(configuration_for_moves); i++)
        LIST_ADD(arena, argv, arena_printf(arena, "--%s", configuration_for_moves[i]));
    LIST_ADD(arena, argv, NULL);
    return argv.at;
}

static bool add_server(const struct plan *plan, unsigned server, struct supervisor *supervisor, struct error *err) {
    const char *folder = stack_path(plan->arena, plan->dir, plan_server_name(plan, server));
    const char *programs = *servers.postgres_programs ? servers.postgres_programs : find_programs(plan->arena, folder);
    if (!programs)
        return error_set(err, "Postgres's initdb is neither in /usr/lib/postgresql nor on PATH. Install it: on Debian, "
                              "`apt-get install postgresql`");
    if (!stack_make_folder(folder, err))
        return false;
    struct child child = {
        .name = plan_server_name(plan, server),
        .tier = TIER_STORAGE,
        .port = plan_server_port(plan, server),
        .argv = arguments(plan, server, programs),
        .environment = environment,
        .folder = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
        .stop_signal = SIGINT,        /* SIGTERM would wait for every client to leave */
        .false_starts = FALSE_STARTS, /* the backends of a stack that was just killed may still be leaving */
        .clean_up = clean_up,
    };
    if (child.folder < 0)
        return error_set(err,
                         "could not open %s: %s. Run `orderly up` as the user who made it, or choose another --dir",
                         folder, g_strerror(errno));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const bool exists = faccessat(child.folder, "data", F_OK, 0) == 0;
    if (!choose_account(plan->arena, &child, folder, err) ||
        (!exists && !create_cluster(plan, supervisor, &child, programs, err)))
        return false;
    postmasters[server] = supervisor_add(supervisor, &child, err);
    return postmasters[server] != NULL;
}

bool postgres_add(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    for (unsigned server = *servers.postgres_url ? 1 : 0; server < plan->order_databases; server++)
        if (!add_server(plan, server, supervisor, err))
            return false;
    return true;
}
