/* Memory that is freed all at once, when its batch or request ends. Running out of memory aborts the process. */
#pragma once

#include "common/base/error.h"

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    char *next, *end;
};

/* Runs the deferred calls, newest first, and frees everything. The arena can then be used again. */
void arena_drop(struct arena *arena);
/* Of its own blocks, without what it only frees. */
size_t arena_size(const struct arena *arena);

/* Zeroed and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
/* A copy followed by a NUL. */
void *arena_copy(struct arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_text(struct arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF(2) __attribute__((returns_nonnull));
/* Has `release(handle)` called when the arena is dropped, unless the handle is NULL. Returns the handle. */
void *arena_defer(struct arena *arena, void (*release)(void *), void *handle);

/* GLib containers that live as long as the arena. The tables own neither keys nor values. */
GString *arena_string(struct arena *arena);
GHashTable *arena_table(struct arena *arena, GHashFunc hash, GEqualFunc is_equal);
GHashTable *arena_table_by_text(struct arena *arena);
GHashTable *arena_table_by_id(struct arena *arena); /* keys are ID_KEY(id) */
#define ID_KEY(id) GSIZE_TO_POINTER(id)
G_STATIC_ASSERT(sizeof(gsize) == sizeof(uint64_t));

#define ARENA_NEW(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))

/* An array that grows inside an arena. Starts as {0}. Growing moves the elements. */
#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        size_t count;                                                                                                  \
    }
#define LIST_ADD(arena, list, ...)                                                                                     \
    ((list).at = arena_make_room(arena, (list).at, (list).count, sizeof(__typeof__(*(list).at))),                      \
     (list).at[(list).count] = (__VA_ARGS__), (void)(list).count++)
/* Visits a pointer to each element. */
#define EACH(name, list)                                                                                               \
    for (__typeof__(*(list).at) *name = (list).at; name && name < (list).at + (list).count; name++) /* NOLINT */

void *arena_make_room(struct arena *arena, void *elements, size_t count, size_t element_size)
    __attribute__((returns_nonnull));
