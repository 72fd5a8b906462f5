#include "tests/simulation/world.h"

#include "common/base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define YEAR_2027 SECONDS(1798761600)
enum { STORY_LINES = 150 };

struct world world;

struct event {
    int64_t at, serial;
    action *act;
    void *subject;
};

static GRand *generator;
static GSequence *events;
static GChecksum *hash;
static LIST(const char *) trace;
static bool is_trace_printed;

int64_t clock_now_microseconds(void) {
    return (world.now + world.skew) * 1000;
}

int64_t clock_monotonic_microseconds(void) {
    return (world.now - world.began_at + HOURS(1)) * 1000;
}

void random_fill(void *out, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)out)[i] = (uint8_t)g_rand_int(generator);
}

int64_t between(int64_t least, int64_t most) {
    const uint64_t high = g_rand_int(generator), bits = high << 32 | g_rand_int(generator);
    return least + (int64_t)(bits % (uint64_t)(most - least + 1));
}

bool chance(int percent) {
    return between(1, 100) <= percent;
}

void trace_bytes(const void *data, size_t size) {
    g_checksum_update(hash, (const guchar *)&world.now, sizeof world.now);
    g_checksum_update(hash, data, (gssize)size);
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *line = TEXT("%11.3f %s", (double)(world.now - world.began_at) / 1000, g_strchomp(text));
    trace_bytes(line, strlen(line));
    LIST_ADD(&world.arena, trace, line);
    if (is_trace_printed)
        puts(line);
}

/* The services log as ever. Their own time is left out, since each line gets the world's. */
static ssize_t take_log(G_GNUC_UNUSED void *cookie, const char *data, size_t size) {
    g_autofree char *text = g_strndup(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            note("%s", strstr(*line, "\"service\"") ? strstr(*line, "\"service\"") : *line);
    return (ssize_t)size;
}

void world_begin(uint32_t seed, bool prints_trace) {
    generator = g_rand_new_with_seed(seed);
    events = g_sequence_new(g_free);
    hash = g_checksum_new(G_CHECKSUM_SHA256);
    is_trace_printed = prints_trace;
    world = (struct world){.seed = seed, .began_at = YEAR_2027 + between(0, DAYS(365))};
    world.now = world.began_at;
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_log});
    setvbuf(stderr, NULL, _IONBF, 0);
}

struct short_text world_hash(void) {
    struct short_text shown;
    g_strlcpy(shown.text, g_checksum_get_string(hash), 17);
    return shown;
}

static int sooner_first(const void *first, const void *second, G_GNUC_UNUSED void *context) {
    const struct event *a = first, *b = second;
    const int64_t difference = a->at != b->at ? a->at - b->at : a->serial - b->serial;
    return (difference > 0) - (difference < 0);
}

void after(int64_t delay, action *act, void *subject) {
    static int64_t serial;
    const struct event event = {world.now + MAX(delay, 0), serial++, act, subject};
    g_sequence_insert_sorted(events, g_memdup2(&event, sizeof event), sooner_first, NULL);
}

void run_for(int64_t duration) {
    const int64_t end = world.now + duration;
    while (!g_sequence_is_empty(events)) {
        GSequenceIter *first = g_sequence_get_begin_iter(events);
        const struct event event = *(const struct event *)g_sequence_get(first);
        if (event.at > end)
            break;
        g_sequence_remove(first);
        world.now = MAX(world.now, event.at);
        event.act(event.subject);
    }
    world.now = MAX(world.now, end);
}

void skip_time(int64_t duration) {
    note("%s pass", duration_format(duration).text);
    world.now += duration;
}

void violation(const char *subject, const char *format, ...) {
    LIST(const char *) story = {0};
    EACH (line, trace)
        if (strstr(*line, subject))
            LIST_ADD(&world.arena, story, *line);
    for (size_t i = story.count > STORY_LINES ? story.count - STORY_LINES : 0; i < story.count; i++)
        puts(story.at[i]);
    va_list arguments;
    va_start(arguments, format);
    printf("seed %" PRIu32 " FAILED at %.3f, about %s: %s\n", world.seed, (double)(world.now - world.began_at) / 1000,
           subject, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}
