#include "tests/system/clusters/site.h"

#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, SPARE_PORTS = 26 };

static struct stack stack;
static LIST(struct server *) servers;
struct shop *const shop = &(struct shop){.stack = &stack};

static void close_site(G_GNUC_UNUSED void *unused) {
    struct error err;
    const bool ended_well = !stack.up || stack_stop(&stack, &err);
    EACH (server, servers)
        server_dies(*server);
    ck_assert_msg(ended_well, "%s", err.message);
    stack_drop(&stack);
    arena_drop(story_arena);
}

static void give_to_servers(const char *path) {
    EXPECT(geteuid() != 0 || chown(path, NOBODY, NOBODY) == 0);
}

static void prepare_site(void) {
    if (stack.folder)
        return;
    struct error err;
    ck_assert_msg(stack_prepare(&stack, &err), "%s", err.message);
    arena_defer(test_arena, close_site, &stack);
    signal(SIGPIPE, SIG_IGN);
    const char *folder = text("%s/servers", stack.folder);
    EXPECT(mkdir(folder, 0700) == 0);
    give_to_servers(folder);
    printf("%s in %s\n", tcase_name(), stack.folder); /* a failure leaves it there */
    fflush(stdout);
}

int site_port(void) {
    static int taken;
    prepare_site();
    EXPECT(taken < SPARE_PORTS);
    return stack.spare_port + taken++;
}

const char *site_path(const char *name) {
    prepare_site();
    return text("%s/servers/%s", stack.folder, name);
}

const char *site_file(const char *name, const char *format, ...) {
    const char *path = site_path(name);
    EXPECT(g_file_set_contents_full(path, FORMATTED(format), -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    give_to_servers(path);
    return path;
}

const char *site_read(const char *name) {
    char *content = NULL;
    return g_file_get_contents(site_path(name), &content, NULL, NULL) ? arena_defer(story_arena, g_free, content) : "";
}

static void become_server(G_GNUC_UNUSED void *unused) {
    if (geteuid() == 0 && (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(EXIT_FAILURE);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static pid_t spawn(const char *name, const char *command) {
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    environment = g_environ_setenv(environment, "PATH", text("%s:/usr/sbin", g_getenv("PATH")), true);
    g_autoptr(GError) failure = NULL;
    pid_t pid = 0;
    const int log = open(site_path(text("%s.log", name)), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (!g_shell_parse_argv(command, NULL, &words, &failure) ||
        !g_spawn_async_with_fds(site_path(""), words, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP, become_server, NULL, &pid,
                                -1, log, log, &failure))
        story_fails("%s", failure->message);
    close(log);
    return pid;
}

void site_runs(const char *command_format, ...) {
    const char *command = FORMATTED(command_format);
    int status = -1;
    if (waitpid(spawn("commands", command), &status, 0) < 0 || status != 0)
        story_fails("%s failed:\n%s", command, site_read("commands.log"));
}

static bool is_listening(const struct server *server) {
    if (waitpid(server->pid, NULL, WNOHANG) != 0)
        story_fails("%s ended:\n%s", server->name, site_read(text("%s.log", server->name)));
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)server->port), {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_accepted = probe >= 0 && connect(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    if (probe >= 0)
        close(probe);
    return is_accepted;
}

void server_restarts(struct server *server) {
    server_dies(server);
    server->pid = spawn(server->name, server->command);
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
    prepare_site();
    struct error err;
    if (!stack_launch(&stack, FORMATTED(settings_format), &err)) {
        stack_print_troubles(&stack);
        story_fails("%s", err.message);
    }
    story_begins(1, shop_fact(shop, "postgres_url"));
}
