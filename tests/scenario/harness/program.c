#include "tests/scenario/harness/program.h"

#include <sys/wait.h>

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

void expect_complaint(struct ending ending, const char *words) {
    if (ending.status != 1 || !strstr(ending.errors, words))
        story_fails("expected status 1 and \"%s\", got %d and\n%.2000s", words, ending.status, ending.errors);
}
