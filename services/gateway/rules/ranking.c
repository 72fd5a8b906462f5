#include "services/gateway/rules/ranking.h"

#include <string.h>

/* Adding moves half a block, and a position sums the sizes of the blocks before. */
enum { BLOCK_SIZE = 2048 };

/* The sizes and last numbers are kept apart from the numbers, so that a search stays in the processor's cache. */
struct block {
    uint64_t last;
    size_t count;
    uint64_t *numbers;
};

static struct block *block_at(const struct ranking *ranking, guint index) {
    return &g_array_index(ranking->blocks, struct block, index);
}

void ranking_drop(struct ranking *ranking) {
    for (guint i = 0; ranking->blocks && i < ranking->blocks->len; i++)
        g_free(block_at(ranking, i)->numbers);
    g_clear_pointer(&ranking->blocks, g_array_unref);
}

/* The first that reaches the number, or else the last. There must be one. */
static guint find_block(const struct ranking *ranking, uint64_t number) {
    guint low = 0;
    for (guint high = ranking->blocks->len - 1; low < high;) {
        const guint middle = (low + high) / 2;
        if (block_at(ranking, middle)->last < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t count_below(const struct block *block, uint64_t number) {
    size_t low = 0;
    for (size_t high = block->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (block->numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void split(struct ranking *ranking, guint index) {
    struct block *full = block_at(ranking, index);
    struct block upper = {full->last, BLOCK_SIZE / 2, g_new(uint64_t, BLOCK_SIZE)};
    full->count = BLOCK_SIZE / 2;
    full->last = full->numbers[full->count - 1];
    memcpy(upper.numbers, full->numbers + full->count, upper.count * sizeof(uint64_t));
    g_array_insert_val(ranking->blocks, index + 1, upper);
}

void ranking_add(struct ranking *ranking, uint64_t number) {
    if (!ranking->blocks)
        ranking->blocks = g_array_new(false, false, sizeof(struct block));
    if (ranking->blocks->len == 0)
        g_array_append_vals(ranking->blocks, &(struct block){.numbers = g_new(uint64_t, BLOCK_SIZE)}, 1);
    const guint index = find_block(ranking, number);
    struct block *block = block_at(ranking, index);
    const size_t at = count_below(block, number);
    memmove(block->numbers + at + 1, block->numbers + at, (block->count++ - at) * sizeof number);
    block->numbers[at] = number;
    block->last = block->numbers[block->count - 1];
    if (block->count == BLOCK_SIZE)
        split(ranking, index);
}

void ranking_remove(struct ranking *ranking, uint64_t number) {
    const guint index = find_block(ranking, number);
    struct block *block = block_at(ranking, index);
    const size_t at = count_below(block, number);
    memmove(block->numbers + at, block->numbers + at + 1, (--block->count - at) * sizeof number);
    if (block->count) {
        block->last = block->numbers[block->count - 1];
    } else {
        g_free(block->numbers);
        g_array_remove_index(ranking->blocks, index);
    }
}

int64_t ranking_count_below(const struct ranking *ranking, uint64_t number) {
    if (!ranking->blocks || ranking->blocks->len == 0)
        return 0;
    const guint index = find_block(ranking, number);
    size_t below = count_below(block_at(ranking, index), number);
    for (guint i = 0; i < index; i++)
        below += block_at(ranking, i)->count;
    return (int64_t)below;
}
