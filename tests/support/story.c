#include "tests/support/story.h"

#include "tests/support/call.h"
#include "tests/support/database.h"

#include <check.h>

enum { TIMEOUT_SECONDS = 60, FIRST_PAUSE_MS = 5, LONGEST_PAUSE_MS = 100 };

static struct arena arena;
struct arena *const story_arena = &arena;

static struct {
    int number, line;
    const char *file, *postgres_url;
} story = {.file = __FILE__};

void story_begins(int number, const char *postgres_url) {
    story.postgres_url = text("%s", postgres_url);
    story.number = number;
}

void story_reaches(const char *file, int line) {
    story.file = file;
    story.line = line;
}

const char *own(const char *name) {
    return text("%s-%d", name, story.number);
}

char *with_own_names(const char *source) {
    static GRegex *name;
    if (!name)
        name = g_regex_new("\\$([a-z][a-z0-9_]*)", G_REGEX_RAW, 0, NULL);
    return arena_defer(story_arena, g_free, g_regex_replace(name, source, -1, 0, own("\\1"), 0, NULL));
}

char *spelled_out(const char *source) {
    return g_strdelimit(with_own_names(source), "'", '"');
}

void story_fails(const char *format, ...) {
    fprintf(stderr, "\n%s:%d: %s\n", story.file, story.line, FORMATTED(format));
    if (story.postgres_url)
        database_print_histories(story.postgres_url);
    ck_abort_msg("failed after %s:%d", story.file, story.line);
    abort();
}

void expect_number(int64_t actual, int64_t expected) {
    if (actual != expected)
        story_fails("expected %" PRId64 ", got %" PRId64, expected, actual);
}

void expect_text(const char *actual, const char *expected) {
    if (g_strcmp0(actual, expected) != 0)
        story_fails("expected \"%s\", got \"%s\"", expected, actual ? actual : "(nothing)");
}

struct polling polling_start(void) {
    const char *chosen = g_getenv("SCENARIO_PATIENCE");
    int64_t limit = SECONDS(TIMEOUT_SECONDS);
    if (chosen && !duration_parse(chosen, &limit))
        g_error("SCENARIO_PATIENCE must be a duration, such as 10s");
    return (struct polling){clock_monotonic() + limit, FIRST_PAUSE_MS};
}

bool polling_wait(struct polling *polling) {
    calls_proceed_for(polling->pause);
    polling->pause = MIN(2 * polling->pause, LONGEST_PAUSE_MS);
    return clock_monotonic() < polling->give_up_at;
}

void clock_reaches(int64_t time) {
    while (clock_now() < time)
        calls_proceed_for(time - clock_now());
}
