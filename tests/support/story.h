/* What every step of a scenario needs: text, names of its own, waiting and failing. */
#pragma once

#include "common/base/arena.h"
#include "common/base/clock.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

/* Holds whatever the harness returns, until the scenario ends. */
extern struct arena *const story_arena;

#define text(...) arena_printf(story_arena, __VA_ARGS__)
/* Formats the variable arguments that follow `format`. */
#define FORMATTED(format)                                                                                              \
    ({                                                                                                                 \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        char *formatted = arena_defer(story_arena, g_free, g_strdup_vprintf(format, arguments));                       \
        va_end(arguments);                                                                                             \
        formatted;                                                                                                     \
    })

/* Scenarios share a stack, so each has its own buyers and SKUs: in the 7th, own("ada") is "ada-7". */
const char *own(const char *name);
/* Replaces each $name with own("name"). */
char *with_own_names(const char *source);
/* Does that, and lets JSON be written with single quotes. */
char *spelled_out(const char *source);

/* Ends the scenario, reporting the line that it had reached and the histories of its latest orders. */
_Noreturn void story_fails(const char *format, ...) PRINTF(1);
#define EXPECT(condition) ((condition) ? (void)0 : (story_reaches(__FILE__, __LINE__), story_fails("%s", #condition)))
void expect_number(int64_t actual, int64_t expected);
void expect_text(const char *actual, const char *expected);

/* Evaluates the condition until it holds; if it never does, fails with the message. */
#define EVENTUALLY(condition, ...)                                                                                     \
    for (struct polling polling = polling_start(); !(condition);)                                                      \
    polling_wait(&polling) ? (void)0 : story_fails(__VA_ARGS__)

struct polling {
    int64_t give_up_at, pause;
};
struct polling polling_start(void);
/* Pauses, while calls in flight go on. False once the time is up. */
bool polling_wait(struct polling *polling);
/* For a moment that the product named, such as an order's `expires_at`. Nothing else is waited for by the clock. */
void clock_reaches(int64_t time);

void story_begins(int number, const char *postgres_url);
void story_reaches(const char *file, int line);
