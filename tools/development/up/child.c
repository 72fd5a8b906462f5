#include "tools/development/up/child.h"

#include "common/base/clock.h"

#include <grp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANDED_DESCRIPTOR = 3 };

struct spawn {
    const struct account *account;
    pid_t parent;
};

const char *child_find_program(struct arena *arena, const char *name, const char *const *folders) {
    for (; *folders; folders++) {
        const char *path = arena_printf(arena, "%s/%s", *folders, name);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return path;
    }
    g_autofree char *found = g_find_program_in_path(name);
    return found ? arena_defer(arena, g_free, g_canonicalize_filename(found, NULL)) : NULL;
}

/* Runs between fork and exec. */
static void set_up(void *argument) {
    static const char refusal[] = "could not change to an unprivileged user; run `orderly up` as one\n";
    const struct spawn *spawn = argument;
    const struct account *account = spawn->account;
    setsid(); /* so that Ctrl-C reaches only `up`, which stops its children in order */
    if (account && (setgroups(0, NULL) != 0 || setgid(account->group) != 0 || setuid(account->user) != 0)) {
        G_GNUC_UNUSED const ssize_t written = write(STDERR_FILENO, refusal, sizeof refusal - 1);
        _exit(EXIT_FAILURE);
    }
    /* A change of user clears this, so it comes last. No other signal would end a child that is stopped. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != spawn->parent)
        _exit(EXIT_FAILURE);
}

bool child_start(struct child *child, struct error *err) {
    if (child->clean_up)
        child->clean_up(child);
    child_log_begin_run(&child->log);
    child->started_at = clock_monotonic();
    struct spawn spawn = {child->account, getpid()};
    g_autoptr(GError) failure = NULL;
    /* Services keep our working folder, against which settings may name files; another user may not be let in. */
    child->is_running = g_spawn_async_with_pipes_and_fds(
        child->folder ? "/" : NULL, child->argv, (const char *const *)child->environment, G_SPAWN_DO_NOT_REAP_CHILD,
        set_up, &spawn, -1, child->log.descriptor, child->log.descriptor, &child->folder, &(int){HANDED_DESCRIPTOR},
        child->folder ? 1 : 0, &child->pid, NULL, NULL, NULL, &failure);
    child->starts += child->is_running;
    return child->is_running || error_set(err, "%s", failure->message);
}

void child_signal(const struct child *child, int signal_number) {
    if (child->is_running)
        kill(child->pid, signal_number);
}

const char *child_describe_ending(const struct child *child, struct arena *arena) {
    return WIFSIGNALED(child->ending) ? arena_printf(arena, "was ended by signal %d", WTERMSIG(child->ending))
                                      : arena_printf(arena, "exited with status %d", WEXITSTATUS(child->ending));
}
