#include "tests/system/clusters/servers.h"

#include <fcntl.h>
#include <glob.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SPARE_PORTS = 26 };

static LIST(struct server *) servers;
struct shop *const shop = &(struct shop){0};

/* The services stop first, while their servers are there. */
static void stop_all(void *argument) {
    struct stack *stack = argument;
    if (stack->up)
        stack_goes_down(stack);
    EACH (server, servers)
        server_dies(*server);
    arena_drop(story_arena);
}

static void give_to_servers(const char *path) {
    EXPECT(chown(path, unprivileged_user(), (gid_t)-1) == 0);
}

static struct stack *own_stack(void) {
    if (shop->stack)
        return shop->stack;
    shop->stack = arena_defer(test_arena, stop_all, new_stack());
    signal(SIGPIPE, SIG_IGN);
    const char *folder = text("%s/servers", shop->stack->folder);
    EXPECT(mkdir(folder, 0700) == 0);
    give_to_servers(folder);
    printf("%s in %s\n", tcase_name(), shop->stack->folder); /* a failure leaves it there */
    fflush(stdout);
    return shop->stack;
}

int spare_port(void) {
    static int taken;
    EXPECT(taken < SPARE_PORTS);
    return own_stack()->spare_port + taken++;
}

const char *server_path(const char *name) {
    return text("%s/servers/%s", own_stack()->folder, name);
}

const char *server_file(const char *name, const char *format, ...) {
    const char *path = server_path(name);
    EXPECT(g_file_set_contents_full(path, FORMATTED(format), -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    give_to_servers(path);
    return path;
}

const char *server_file_content(const char *name) {
    char *content = NULL;
    return g_file_get_contents(server_path(name), &content, NULL, NULL) ? arena_defer(story_arena, g_free, content)
                                                                        : "";
}

static struct command as_server(const char *line) {
    static const char *const untranslated[] = {"LC_ALL=C", NULL};
    struct command command = command_line("%s", line);
    command.settings = untranslated;
    command.folder = server_path("");
    command.is_unprivileged = true;
    return command;
}

void server_user_runs(const char *command_format, ...) {
    expect_success(program_ends(program_starts(as_server(FORMATTED(command_format)))));
}

static bool is_listening(const struct server *server) {
    if (waitpid(server->pid, NULL, WNOHANG) != 0)
        story_fails("%s ended:\n%s", server->name, server_file_content(text("%s.log", server->name)));
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)server->port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_accepted = probe >= 0 && connect(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    if (probe >= 0)
        close(probe);
    return is_accepted;
}

void server_restarts(struct server *server) {
    server_dies(server);
    struct command command = as_server(server->command);
    command.output = command.errors =
        open(server_path(text("%s.log", server->name)), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    server->pid = program_starts(command).pid;
    EVENTUALLY(is_listening(server), "%s does not listen", server->name);
}

struct server *server_started(const char *name, int port, const char *command_format, ...) {
    struct server *server = ARENA_NEW(story_arena, struct server, name, FORMATTED(command_format), port);
    LIST_ADD(story_arena, servers, server);
    server_restarts(server);
    return server;
}

void server_dies(struct server *server) {
    if (!server->pid)
        return;
    /* SIGQUIT is Postgres's crash: unlike SIGKILL, it takes the backends with it. */
    kill(server->pid, g_str_has_prefix(server->name, "postgres") ? SIGQUIT : SIGKILL);
    waitpid(server->pid, NULL, 0);
    server->pid = 0;
}

void shop_opens(const char *settings_format, ...) {
    stack_comes_up(own_stack(), up_for_scenarios(own_stack(), FORMATTED(settings_format)));
    story_begins(1, shop_fact(shop, "postgres_url"));
}

static const char *postgres_program(const char *name) {
    const char *folder = g_getenv("ORDERLY_UP_POSTGRES_BIN");
    glob_t found = {0};
    if (glob(text("%s/%s", folder ? folder : "/usr/lib/postgresql/*/bin", name), 0, NULL, &found) != 0)
        story_fails("found no %s; set ORDERLY_UP_POSTGRES_BIN", name);
    const char *path = text("%s", found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return path;
}

const char *postgres_url(int port) {
    return text("postgresql://postgres:" PASSWORD "@127.0.0.1:%d/postgres", port);
}

static struct server *postgres_serves(const char *name, const char *options) {
    const int port = spare_port();
    struct server *server =
        server_started(name, port,
                       "'%s' -D %s --port=%d --listen_addresses=127.0.0.1 --unix_socket_directories= "
                       "--max_connections=200 %s",
                       postgres_program("postgres"), name, port, options);
    EVENTUALLY(PQping(postgres_url(port)) == PQPING_OK, "%s does not answer", name);
    return server;
}

struct server *postgres_started(const char *options) {
    server_user_runs(
        "'%s' -D postgres --username=postgres --pwfile='%s' --auth=scram-sha-256 --encoding=UTF8 --no-sync",
        postgres_program("initdb"), server_file("password", PASSWORD));
    return postgres_serves("postgres", options);
}

struct server *standby_started(const struct server *primary) {
    server_user_runs("'%s' -D postgres-standby --write-recovery-conf --checkpoint=fast --no-sync "
                     "--dbname='%s?application_name=standby'",
                     postgres_program("pg_basebackup"), postgres_url(primary->port));
    return postgres_serves("postgres-standby", "");
}

const char *sql_at(const struct server *postgres, const char *statement) {
    PGconn *session = PQconnectdb(postgres_url(postgres->port));
    const char *rows = sql_in(session, "%s", statement);
    PQfinish(session);
    return rows;
}

struct server *nats_started(const char *name, int port, const char *config) {
    const char *folder = g_getenv("ORDERLY_UP_NATS_BIN");
    const char *file = server_file(text("%s.conf", name),
                                   "server_name: %s\nlisten: \"127.0.0.1:%d\"\njetstream { store_dir: \"%s\" }\n%s\n",
                                   name, port, server_path(name), config);
    return server_started(name, port, "'%s' --config '%s'", folder ? text("%s/nats-server", folder) : "nats-server",
                          file);
}
