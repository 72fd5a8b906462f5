/* The seed, virtual time, and the queue of what happens next. world.c also stands in for the clock and for randomness.
 */
#pragma once

#include "common/base/arena.h"
#include "common/base/clock.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

extern struct world {
    uint32_t seed;
    struct arena arena; /* never dropped: each seed has a process of its own */
    int64_t began_at, now;
    int64_t skew; /* of the wall clock of whoever is running */
} world;

/* From then on, all that is written to standard error is part of the trace. */
void world_begin(uint32_t seed, bool prints_trace);
struct short_text world_hash(void);

typedef void action(void *subject);
/* Actions of the same millisecond keep their order. */
void after(int64_t delay, action *act, void *subject);
/* May be called from within an action. */
void run_for(int64_t duration);
/* Nothing runs meanwhile, as if every machine slept. */
void skip_time(int64_t duration);

int64_t between(int64_t least, int64_t most);
bool chance(int percent);
#define ONE_OF(array) ((array)[between(0, (int64_t)G_N_ELEMENTS(array) - 1)])
/* Of a LIST that is not empty. */
#define ANY_OF(list) ((list).at[between(0, (int64_t)(list).count - 1)])
#define ONE_OF_THE_LAST(most, list) ((list).at[(list).count - 1 - (size_t)between(0, (most)-1) % (list).count])

/* Adds a line to the trace. */
void note(const char *format, ...) PRINTF(1);
/* Adds to its hash only. */
void trace_bytes(const void *data, size_t size);

/* Prints the seed, and the lines of the trace that name the order or the SKU `subject`. */
_Noreturn void violation(const char *subject, const char *format, ...) PRINTF(2);
#define REQUIRE(subject, condition, ...) ((condition) ? (void)0 : violation(subject, __VA_ARGS__))

#define TEXT(...) arena_printf(&world.arena, __VA_ARGS__)
#define ID_TEXT(id) TEXT("%" PRIu64, (uint64_t)(id))
#define same(a, b) (g_strcmp0(a, b) == 0)
