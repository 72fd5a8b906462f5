#include "tests/system/cli/cli.h"

#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_up_child(void *argument) {
    const struct passwd *user = argument;
    if (user && (setgroups(0, NULL) != 0 || setgid(user->pw_gid) != 0 || setuid(user->pw_uid) != 0))
        _exit(EXIT_FAILURE);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static char **environment_with(const char *const *settings) {
    char **variables = g_environ_setenv(g_get_environ(), "XDG_STATE_HOME", "/nonexistent", true); /* not the user's */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "ORDERLY_") && !g_pattern_match_simple("ORDERLY_UP_*_BIN", *name))
            variables = g_environ_unsetenv(variables, *name);
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        variables = g_environ_setenv(variables, parts[0], parts[1], true);
    }
    return variables;
}

struct running begin(struct command command) {
    LIST(const char *) argv = {0};
    LIST_ADD(story_arena, argv, command.program ? command.program : ORDERLY_BIN_DIR "/orderly");
    for (const char *const *word = command.words; word && *word; word++)
        LIST_ADD(story_arena, argv, *word);
    LIST_ADD(story_arena, argv, NULL);
    g_auto(GStrv) environment = environment_with(command.settings);
    struct passwd *user = command.is_unprivileged && geteuid() == 0 ? getpwnam("nobody") : NULL;
    struct running running = {.output = memfd_create("out", MFD_CLOEXEC), .errors = memfd_create("err", MFD_CLOEXEC)};
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_fds("/", (char **)argv.at, environment, G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, user,
                                &running.pid, -1, running.output, running.errors, &failure))
        ck_abort_msg("%s", failure->message);
    return running;
}

static const char *written_to(int file) {
    const off_t size = lseek(file, 0, SEEK_CUR);
    char *written = arena_alloc(story_arena, size + 1);
    ck_assert_int_eq(pread(file, written, size, 0), size);
    close(file);
    return g_strchomp(written);
}

struct outcome finish(struct running running) {
    int ending = 0;
    ck_assert_int_eq(waitpid(running.pid, &ending, 0), running.pid);
    return (struct outcome){WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, written_to(running.output),
                            written_to(running.errors)};
}

const char *check_outcome(struct outcome outcome, int status, const char *words, const char *file, int line) {
    ck_assert_msg(outcome.status == status && strstr(outcome.errors, words) && !strstr(outcome.errors, "Sanitizer"),
                  "%s:%d: expected status %d and \"%s\", got %d and \"%.1500s\"", file, line, status, words,
                  outcome.status, outcome.errors);
    return outcome.output;
}

static void release_stack(void *argument) {
    struct stack *stack = argument;
    if (stack->up)
        stack_goes_down(stack);
    stack_drop(stack);
}

struct stack *new_stack(void) {
    struct stack *stack = arena_defer(test_arena, release_stack, ARENA_NEW(test_arena, struct stack, 0));
    struct error err;
    ck_assert_msg(stack_prepare(stack, &err), "%s", err.message);
    ck_assert_int_eq(mkdir(stack->dir, 0700), 0);
    return stack;
}

const char *const *up_words(const struct stack *stack, const char *option) {
    const char *words[] = {"up", "--dir", stack->dir, "--port", text("%d", stack->port), option, NULL};
    return arena_copy(story_arena, words, sizeof words);
}

void stack_comes_up(struct stack *stack, struct command up) {
    const struct running running = begin(up);
    stack->up = running.pid;
    struct error err;
    if (!stack_await_ready(stack, &err))
        ck_abort_msg("%s; `up` says: %.1500s", err.message, written_to(running.errors));
}

struct stack *running_stack(void) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, NULL)});
    return stack;
}

void stack_goes_down(struct stack *stack) {
    struct error err;
    ck_assert_msg(stack_stop(stack, &err), "%s", err.message);
}

pid_t pid_of(const struct stack *stack, const char *name) {
    return (pid_t)number_at(those_like(value_at(stack->status, "processes"), "{'name': '%s'}", name), "0.pid");
}

const char *setting_of(const struct stack *stack, const char *name) {
    json_auto_t *settings = json_load_file(text("%s/settings.json", stack->dir), 0, NULL);
    return text("%s", text_at(settings, name));
}

static void release_connection(void *connection) {
    PQfinish(connection);
}

PGconn *connect_to(const char *url) {
    PGconn *connection = arena_defer(story_arena, release_connection, PQconnectdb(url));
    ck_assert_msg(PQstatus(connection) == CONNECTION_OK, "%s", PQerrorMessage(connection));
    return connection;
}

const char *copy_of_programs(const struct stack *stack) {
    const char *copy = text("%s/bin", stack->folder);
    expect_success(RUN(WORDS("-R", ORDERLY_BIN_DIR, copy), .program = "/bin/cp"));
    expect_success(RUN(WORDS("-R", "a+rX", copy), .program = "/bin/chmod"));
    ck_assert_int_eq(chmod(stack->folder, 0711), 0);
    return copy;
}
