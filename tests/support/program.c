#include "tests/support/program.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct ending program_runs(const char *format, ...) {
    char *output = NULL, *errors = NULL;
    int status = 0;
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_command_line_sync(FORMATTED(format), &output, &errors, &status, &failure))
        story_fails("%s", failure->message);
    return (struct ending){WIFEXITED(status) ? WEXITSTATUS(status) : -1, arena_defer(story_arena, g_free, output),
                           arena_defer(story_arena, g_free, errors)};
}

struct ending operator_runs(struct shop *shop, const char *words_format, ...) {
    return program_runs("'" ORDERLY_BIN_DIR "/orderly' %s --dir '%s'", FORMATTED(words_format), shop->stack->dir);
}

const char *expect_done(struct ending ending) {
    if (ending.status != 0)
        story_fails("the program ended with %d and printed\n%.2000s", ending.status, ending.errors);
    return ending.output;
}

static void expect_ending(struct ending ending, int status, const char *words) {
    if (ending.status != status || !strstr(ending.errors, words))
        story_fails("expected status %d and \"%s\", got %d and\n%.2000s", status, words, ending.status, ending.errors);
}

void expect_complaint(struct ending ending, const char *words) {
    expect_ending(ending, 1, words);
}

void expect_wrong_usage(struct ending ending, const char *words) {
    expect_ending(ending, 2, words);
}

static void end_with_the_scenario(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

pid_t operator_starts(struct shop *shop, const char *words) {
    return operator_starts_into(shop, words, open("/dev/null", O_WRONLY | O_CLOEXEC));
}

pid_t operator_starts_into(struct shop *shop, const char *words, int output) {
    g_auto(GStrv) command = NULL;
    pid_t program = 0;
    EXPECT(g_shell_parse_argv(text("'" ORDERLY_BIN_DIR "/orderly' %s --dir '%s'", words, shop->stack->dir), NULL,
                              &command, NULL));
    EXPECT(g_spawn_async_with_fds(NULL, command, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                  end_with_the_scenario, NULL, &program, -1, output, -1, NULL));
    close(output);
    return program;
}

void expect_success_of(pid_t program) {
    int status = 0;
    EXPECT(waitpid(program, &status, 0) == program);
    expect_number(status, 0);
}
