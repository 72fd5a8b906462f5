#include "tests/support/program.h"

#include <grp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* No test may reach a stack of the user's, by a setting or by the default folder. */
__attribute__((constructor)) static void prepare_environment(void) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "ORDERLY_") && !g_pattern_match_simple("ORDERLY_UP_*_BIN", *name))
            g_unsetenv(*name);
    g_setenv("XDG_STATE_HOME", "/nonexistent", true);
    g_autofree char *path = g_strconcat(g_getenv("PATH"), ":/usr/sbin", NULL);
    g_setenv("PATH", path, true);
}

uid_t unprivileged_user(void) {
    return geteuid() == 0 ? NOBODY : geteuid();
}

static void release_words(void *words) {
    g_strfreev(words);
}

struct command command_line(const char *format, ...) {
    char **words = NULL;
    EXPECT(g_shell_parse_argv(FORMATTED(format), NULL, &words, NULL));
    arena_defer(story_arena, release_words, words);
    return (struct command){.program = words[0], .words = (const char *const *)words + 1};
}

static void set_up_child(void *argument) {
    const struct command *command = argument;
    if (command->is_unprivileged && geteuid() == 0 &&
        (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        _exit(EXIT_FAILURE);
    setpgid(0, 0); /* Ctrl-C reaches the runner alone, which then stops the stack in order */
    prctl(PR_SET_PDEATHSIG, command->orphan_signal ? command->orphan_signal : SIGKILL);
}

static char **environment_with(const char *const *settings) {
    char **environment = g_get_environ();
    for (; settings && *settings; settings++) {
        g_auto(GStrv) sides = g_strsplit(*settings, "=", 2);
        environment = g_environ_setenv(environment, sides[0], sides[1], true);
    }
    return environment;
}

struct program program_starts(struct command command) {
    LIST(const char *) words = {0};
    LIST_ADD(story_arena, words, command.program ? command.program : ORDERLY_BIN_DIR "/orderly");
    for (const char *const *word = command.words; word && *word; word++)
        LIST_ADD(story_arena, words, *word);
    LIST_ADD(story_arena, words, NULL);
    g_auto(GStrv) environment = environment_with(command.settings);
    struct program program = {.output = command.output ? 0 : memfd_create("output", MFD_CLOEXEC),
                              .errors = command.errors ? 0 : memfd_create("errors", MFD_CLOEXEC)};
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_fds(command.folder ? command.folder : "/", (char **)words.at, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, set_up_child, &command, &program.pid,
                                -1, command.output ? command.output : program.output,
                                command.errors ? command.errors : program.errors, &failure))
        story_fails("%s", failure->message);
    if (command.output)
        close(command.output);
    if (command.errors && command.errors != command.output)
        close(command.errors);
    return program;
}

static const char *collected_in(int file) {
    if (!file)
        return "";
    const off_t size = lseek(file, 0, SEEK_CUR);
    char *written = arena_alloc(story_arena, size + 1);
    EXPECT(pread(file, written, size, 0) == size);
    close(file);
    return written;
}

struct outcome program_ends(struct program program) {
    int ending = 0;
    EXPECT(TEMP_FAILURE_RETRY(waitpid(program.pid, &ending, 0)) == program.pid);
    return (struct outcome){.status = WIFEXITED(ending) ? WEXITSTATUS(ending) : -1,
                            .output = collected_in(program.output),
                            .errors = collected_in(program.errors)};
}

const char *expect_outcome(struct outcome outcome, int status, const char *words, const char *file, int line) {
    if (outcome.status != status || !strstr(outcome.errors, words) || strstr(outcome.errors, "Sanitizer"))
        story_fails("%s:%d: expected status %d and \"%s\", got %d and\n%.2000s", file, line, status, words,
                    outcome.status, outcome.errors);
    return outcome.output;
}

const char *shell_block(const char *page, size_t number) {
    g_autofree char *content = NULL;
    EXPECT(g_file_get_contents(text(SOURCE_DIR "/%s", page), &content, NULL, NULL));
    g_auto(GStrv) blocks = g_strsplit(content, "```sh\n", -1);
    EXPECT(g_strv_length(blocks) > number);
    *strstr(blocks[number], "```") = '\0';
    GString *script = g_string_assign(arena_string(story_arena), blocks[number]);
    g_string_replace(script, "build/bin", ORDERLY_BIN_DIR, 0);
    return script->str;
}
