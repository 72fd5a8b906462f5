#include "common/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <string.h>

/* A request fits the first block; a batch soon reaches the largest. */
enum { FIRST_BLOCK_BYTES = 2048, LARGEST_BLOCK_BYTES = 64 * 1024, FIRST_LIST_CAPACITY = 4 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

struct arena_cleanup {
    struct arena_cleanup *older;
    void (*release)(void *);
    void *handle;
};

void arena_drop(struct arena *arena) {
    for (const struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
        cleanup->release(cleanup->handle);
    for (struct arena_block *block = arena->blocks, *older = NULL; block; block = older) {
        older = block->older;
        g_free(block);
    }
    *arena = (struct arena){0};
}

size_t arena_size(const struct arena *arena) {
    size_t size = 0;
    for (const struct arena_block *block = arena->blocks; block; block = block->older)
        size += block->size;
    return size;
}

static void add_block(struct arena *arena, size_t needed) {
    const size_t usual = arena->blocks ? MIN(arena->blocks->size * 2, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
    const size_t size = MAX(usual, needed);
    struct arena_block *block = g_malloc(sizeof *block + size);
    *block = (struct arena_block){.older = arena->blocks, .size = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    arena->blocks = block;
    arena->next = block->bytes;
    arena->end = block->bytes + size;
}

void *arena_alloc(struct arena *arena, size_t size) {
    const size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->next || padded > (size_t)(arena->end - arena->next))
        add_block(arena, padded);
    char *memory = arena->next;
    arena->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memset(memory, 0, size);
}

void *arena_copy(struct arena *arena, const void *data, size_t size) {
    char *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_defer(arena, g_free, text);
}

void *arena_defer(struct arena *arena, void (*release)(void *), void *handle) {
    if (handle)
        arena->cleanups = ARENA_NEW(arena, struct arena_cleanup, arena->cleanups, release, handle);
    return handle;
}

static void release_string(void *string) {
    g_string_free(string, TRUE);
}

static void release_table(void *table) {
    g_hash_table_unref(table);
}

GString *arena_string(struct arena *arena) {
    return arena_defer(arena, release_string, g_string_sized_new(1000));
}

GHashTable *arena_table(struct arena *arena, GHashFunc hash, GEqualFunc is_equal) {
    return arena_defer(arena, release_table, g_hash_table_new(hash, is_equal));
}

GHashTable *arena_table_by_text(struct arena *arena) {
    return arena_table(arena, g_str_hash, g_str_equal);
}

GHashTable *arena_table_by_id(struct arena *arena) {
    return arena_table(arena, g_direct_hash, NULL);
}

/* The capacity is the next power of two, so a list need not store it. */
void *arena_make_room(struct arena *arena, void *elements, size_t count, size_t element_size) {
    if (count == 0)
        return arena_alloc(arena, FIRST_LIST_CAPACITY * element_size);
    if (count < FIRST_LIST_CAPACITY || (count & (count - 1)) != 0)
        return elements;
    return memcpy(arena_alloc(arena, 2 * count * element_size), elements, count * element_size);
}
