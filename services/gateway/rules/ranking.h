/* A sorted set of numbers that says each one's position. It takes about 12 bytes for each. Starts as {0}. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct ranking {
    GArray *blocks;
};

void ranking_drop(struct ranking *ranking);
void ranking_add(struct ranking *ranking, uint64_t number);
/* It must have been added. */
void ranking_remove(struct ranking *ranking, uint64_t number);
int64_t ranking_count_below(const struct ranking *ranking, uint64_t number);
