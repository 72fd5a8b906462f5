#include "tests/support/stack.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "tests/support/pattern.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAUSED_BYTES (MAX_PROCESSES * sizeof(pid_t))

/* In logs. Scenarios send signal 9 themselves, and Postgres may need several tries to start after it. */
#define CRASH                                                                                                          \
    "Sanitizer|runtime error:|-CRITICAL \\*\\*|ERROR \\*\\*|ended by signal (?!9\\b)"                                  \
    "|^orderly: (?!postgres).* exited with status [1-9]"
#define WARNING_OR_WORSE CRASH "|^ +#[0-9]+ 0x|\"level\":\"(warning|error)\"| ERROR: |\\[ERR\\]|^orderly: "

/* Blocks of ports lie below those that the kernel gives to outgoing connections. */
enum { FIRST_BLOCK = 12000, BLOCK_SIZE = 128, BLOCK_COUNT = 150, PORTS_USED = 100 };
enum { TIMEOUT_SECONDS = 120, POLL_MICROSECONDS = 50000, FRAMES_SHOWN = 40, WARNINGS_SHOWN = 40, OPEN_FOLDERS = 16 };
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

const char *const *up_words(const struct stack *stack, const char *option) {
    const char *words[] = {"up", "--dir", stack->dir, "--port", text("%d", stack->port), option, NULL};
    return arena_copy(story_arena, words, sizeof words);
}

struct command up_for_scenarios(const struct stack *stack, const char *settings) {
    g_autoptr(GString) filled = g_string_new(text("ORDERLY_BUYER_RATE=0 %s", settings));
    g_string_replace(filled, "{spare_port}", text("%d", stack->spare_port), 0);
    g_string_replace(filled, "{folder}", stack->folder, 0);
    LIST(const char *) words = {0}, pairs = {0};
    for (const char *const *word = up_words(stack, text("--replicas=%d", STACK_REPLICAS)); *word; word++)
        LIST_ADD(story_arena, words, *word);
    g_auto(GStrv) parts = g_strsplit(filled->str, " ", -1);
    for (char **part = parts; *part; part++) {
        if (**part == '-')
            LIST_ADD(story_arena, words, text("%s", *part));
        else if (**part)
            LIST_ADD(story_arena, pairs, text("%s", *part));
    }
    LIST_ADD(story_arena, words, NULL);
    LIST_ADD(story_arena, pairs, NULL);
    return (struct command){.words = words.at, .settings = pairs.at};
}

bool stack_read_status(struct stack *stack, struct error *err) {
    const struct outcome outcome = ORDERLY("status", "--dir", stack->dir, "--json");
    json_t *status = outcome.status == 0 ? json_loads(outcome.output, 0, NULL) : NULL;
    if (!status)
        return error_set(err, "`orderly status` says: %s", outcome.errors);
    json_decref(stack->status);
    stack->status = status;
    return true;
}

pid_t stack_pid_of(const struct stack *stack, const char *name) {
    return (pid_t)number_at(those_like(value_at(stack->status, "processes"), "{'name': '%s'}", name), "0.pid");
}

const char *stack_setting(const struct stack *stack, const char *name) {
    json_auto_t *settings = json_load_file(text("%s/settings.json", stack->dir), 0, NULL);
    return text("%s", text_at(settings, name));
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
    const int64_t give_up_at = clock_monotonic() + SECONDS(TIMEOUT_SECONDS);
    for (int ending; !stack_read_status(stack, err); g_usleep(STATUS_POLL_MICROSECONDS))
        if (up_has_ended(stack, &ending) || clock_monotonic() > give_up_at)
            return error_wrap(err, "the stack did not become ready");
    return true;
}

bool stack_launch(struct stack *stack, struct command up, struct error *err) {
    up.output = up.errors = open(text("%s/up.log", stack->folder), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    up.orphan_signal = SIGTERM;
    stack->up = program_starts(up).pid;
    return stack_await_ready(stack, err);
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

void stack_print_warnings(const struct stack *stack) {
    g_autoptr(GPtrArray) warnings = search_logs(stack, WARNING_OR_WORSE);
    for (guint i = warnings->len - MIN(warnings->len, WARNINGS_SHOWN); i < warnings->len; i++)
        fprintf(stderr, "  log: %.400s\n", (const char *)warnings->pdata[i]);
}

static bool logs_show_no_crash(const struct stack *stack, struct error *err) {
    g_autoptr(GPtrArray) crashes = search_logs(stack, CRASH);
    g_autofree char *marker = g_build_filename(stack->folder, CRASHES_EXPECTED, NULL);
    if (crashes->len == 0 || g_file_test(marker, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GPtrArray) frames = search_logs(stack, "^ +#[0-9]+ 0x|leak of");
    for (guint i = 0; i < MIN(frames->len, FRAMES_SHOWN); i++)
        printf("  log: %s\n", (const char *)frames->pdata[i]);
    return error_set(err, "a log says: %s", (const char *)crashes->pdata[0]);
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
    for (const int64_t give_up_at = clock_monotonic() + SECONDS(TIMEOUT_SECONDS); !up_has_ended(stack, &ending);) {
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
