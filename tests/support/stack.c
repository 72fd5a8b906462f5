#include "tests/support/stack.h"

#include "common/base/clock.h"
#include "common/base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ORDERLY ORDERLY_BIN_DIR "/orderly"
#define PAUSED_BYTES (MAX_PROCESSES * sizeof(pid_t))

/* In logs. Scenarios send signal 9 themselves, and Postgres may need several tries to start after it. */
#define CRASH                                                                                                          \
    "Sanitizer|runtime error:|-CRITICAL \\*\\*|ERROR \\*\\*|ended by signal (?!9\\b)"                                  \
    "|^orderly: (?!postgres).* exited with status [1-9]"
#define TROUBLE CRASH "|^ +#[0-9]+ 0x|\"level\":\"(warning|error)\"| ERROR: |\\[ERR\\]|^orderly: "

/* Blocks of ports lie below those that the kernel gives to outgoing connections. */
enum { FIRST_BLOCK = 12000, BLOCK_SIZE = 128, BLOCK_COUNT = 150, PORTS_USED = 100 };
enum { PATIENCE_SECONDS = 120, POLL_MICROSECONDS = 50000, TROUBLES_SHOWN = 40, OPEN_FOLDERS = 16 };
enum { STATUS_POLL_MICROSECONDS = 200000 }; /* each poll starts a program, and takes time from the stack */

/* A listening socket, or -1 if the port is taken. */
static int occupy(int port) {
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0)
        return listener;
    close(listener);
    return -1;
}

static bool are_free(int first_port) {
    for (int port = first_port; port <= first_port + PORTS_USED; port++) {
        const int probe = occupy(port);
        if (probe < 0)
            return false;
        close(probe);
    }
    return true;
}

/* Whoever listens on the last port of a block owns the block, whichever user runs it, and until it exits. */
static bool reserve_ports(struct stack *stack, struct error *err) {
    const int offset = (int)random_below(BLOCK_COUNT);
    for (int i = 0; i < BLOCK_COUNT; i++) {
        const int port = FIRST_BLOCK + (offset + i) % BLOCK_COUNT * BLOCK_SIZE;
        const int lock = occupy(port + BLOCK_SIZE - 1);
        if (lock >= 0 && are_free(port)) {
            stack->port = port;
            stack->spare_port = port + PORTS_USED;
            stack->port_lock = lock;
            return true;
        }
        if (lock >= 0)
            close(lock);
    }
    return error_set(err, "found no %d free ports in a row", PORTS_USED);
}

static char **environment_with(const char *settings, const struct stack *stack) {
    char **environment = g_get_environ();
    g_auto(GStrv) inherited = g_listenv();
    for (char **name = inherited; *name; name++)
        if (g_str_has_prefix(*name, "ORDERLY_") && !g_pattern_match_simple("ORDERLY_UP_*_BIN", *name))
            environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_setenv(environment, "ORDERLY_BUYER_RATE", "0", true);
    g_autofree char *spare = g_strdup_printf("%d", stack->spare_port);
    g_autoptr(GString) filled = g_string_new(settings);
    g_string_replace(filled, "{spare_port}", spare, 0);
    g_string_replace(filled, "{folder}", stack->folder, 0);
    g_auto(GStrv) pairs = g_strsplit(filled->str, " ", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (**pair != '-')
            environment = g_environ_setenv(environment, sides[0], sides[1], true);
    }
    return environment;
}

static void stop_with_parent(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0); /* Ctrl-C reaches the runner alone, which then stops the stack in order */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool spawn_up(struct stack *stack, const char *settings, struct error *err) {
    g_autofree char *port = g_strdup_printf("%d", stack->port), *replicas = g_strdup_printf("%d", STACK_REPLICAS);
    g_autofree char *output_path = g_build_filename(stack->folder, "up.log", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, ORDERLY, "up", "--dir", stack->dir, "--port", port, "--replicas", replicas, NULL);
    g_auto(GStrv) pairs = g_strsplit(settings, " ", -1);
    for (char **pair = pairs; *pair; pair++)
        if (**pair == '-')
            g_strv_builder_add(words, *pair);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_auto(GStrv) environment = environment_with(settings, stack);
    g_autoptr(GError) failure = NULL;
    const int output = open(output_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const bool spawned = g_spawn_async_with_fds(NULL, command, environment, G_SPAWN_DO_NOT_REAP_CHILD, stop_with_parent,
                                                NULL, &stack->up, -1, output, output, &failure);
    close(output);
    return spawned || error_set(err, "%s", failure->message);
}

bool stack_read_status(struct stack *stack, struct error *err) {
    const char *command[] = {ORDERLY, "status", "--dir", stack->dir, "--json", NULL};
    g_autofree char *output = NULL, *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int ending;
    if (!g_spawn_sync(NULL, (char **)command, NULL, 0, NULL, NULL, &output, &complaint, &ending, &failure))
        return error_set(err, "%s", failure->message);
    json_t *status = ending == 0 ? json_loads(output, 0, NULL) : NULL;
    if (!status)
        return error_set(err, "`orderly status` says: %s", complaint);
    json_decref(stack->status);
    stack->status = status;
    return true;
}

static bool up_has_ended(struct stack *stack, int *ending) {
    if (waitpid(stack->up, ending, WNOHANG) != stack->up)
        return false;
    stack->up = 0;
    return true;
}

bool stack_prepare(struct stack *stack, struct error *err) {
    stack->paused = mmap(NULL, PAUSED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    stack->folder = g_dir_make_tmp("orderly-scenario-XXXXXX", NULL);
    if (!stack->folder || chmod(stack->folder, 0711) != 0) /* under root, Postgres runs as another user */
        return error_set(err, "could not make a folder in %s: %s", g_get_tmp_dir(), g_strerror(errno));
    stack->dir = g_build_filename(stack->folder, "stack", NULL);
    return reserve_ports(stack, err);
}

bool stack_await_ready(struct stack *stack, struct error *err) {
    const int64_t give_up_at = clock_monotonic() + SECONDS(PATIENCE_SECONDS);
    for (int ending; !stack_read_status(stack, err); g_usleep(STATUS_POLL_MICROSECONDS))
        if (up_has_ended(stack, &ending) || clock_monotonic() > give_up_at)
            return error_wrap(err, "the stack did not become ready");
    return true;
}

bool stack_launch(struct stack *stack, const char *settings, struct error *err) {
    return spawn_up(stack, settings, err) && stack_await_ready(stack, err);
}

bool stack_start(struct stack *stack, const char *settings, struct error *err) {
    return stack_prepare(stack, err) && stack_launch(stack, settings, err);
}

static void append_file(GString *all, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *content = NULL;
    if (g_file_get_contents(path, &content, NULL, NULL))
        g_string_append(all, content);
}

char **stack_log_lines(const struct stack *stack) {
    g_autoptr(GString) all = g_string_new(NULL);
    g_autofree char *logs = g_build_filename(stack->dir, "logs", NULL);
    g_autoptr(GDir) listing = g_dir_open(logs, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        append_file(all, logs, name);
    append_file(all, stack->folder, "up.log");
    return g_strsplit_set(all->str, "\n", -1);
}

/* The lines that match a regular expression. */
static GPtrArray *search_logs(const struct stack *stack, const char *expression) {
    g_auto(GStrv) lines = stack_log_lines(stack);
    g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW, 0, NULL);
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++)
        if (g_regex_match(regex, *line, 0, NULL))
            g_ptr_array_add(found, g_strdup(*line));
    return found;
}

void stack_print_troubles(const struct stack *stack) {
    g_autoptr(GPtrArray) troubles = search_logs(stack, TROUBLE);
    for (guint i = troubles->len - MIN(troubles->len, TROUBLES_SHOWN); i < troubles->len; i++)
        fprintf(stderr, "  log: %.400s\n", (const char *)troubles->pdata[i]);
}

static bool logs_show_no_crash(const struct stack *stack, struct error *err) {
    g_autoptr(GPtrArray) crashes = search_logs(stack, CRASH);
    return crashes->len == 0 || error_set(err, "a log says: %s", (const char *)crashes->pdata[0]);
}

static bool no_process_is_left(const struct stack *stack, struct error *err) {
    size_t i;
    json_t *process;
    json_array_foreach(json_object_get(stack->status, "processes"), i, process) {
        if (kill((pid_t)json_integer_value(json_object_get(process, "pid")), 0) == 0)
            return error_set(err, "%s outlived `up`", json_string_value(json_object_get(process, "name")));
    }
    return true;
}

bool stack_stop(struct stack *stack, struct error *err) {
    if (!stack->up)
        return error_set(err, "`up` ended by itself");
    for (int i = 0; i < MAX_PROCESSES; i++)
        if (stack->paused[i])
            kill(stack->paused[i], SIGCONT);
    kill(stack->up, SIGTERM);
    int ending;
    for (const int64_t give_up_at = clock_monotonic() + SECONDS(PATIENCE_SECONDS); !up_has_ended(stack, &ending);) {
        if (clock_monotonic() > give_up_at)
            kill(stack->up, SIGKILL);
        g_usleep(POLL_MICROSECONDS);
    }
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_check_wait_status(ending, &failure))
        return error_set(err, "`up` did not end well: %s", failure->message);
    return no_process_is_left(stack, err) && logs_show_no_crash(stack, err);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

bool remove_tree(const char *path) {
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

void stack_drop(struct stack *stack) {
    if (stack->folder && (g_getenv("SCENARIO_KEEP") || !remove_tree(stack->folder)))
        fprintf(stderr, "left %s\n", stack->folder);
    if (stack->port)
        close(stack->port_lock);
    if (stack->paused)
        munmap(stack->paused, PAUSED_BYTES);
    json_decref(stack->status);
    g_free(stack->dir);
    g_free(stack->folder);
    *stack = (struct stack){0};
}
