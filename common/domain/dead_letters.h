/* Whose dead letters there are, and what may be done with them. */
#pragma once

#include "common/domain/messages.h"

struct dead_letter_table {
    const char *name; /* that of the service's schema, or of the order database */
    const char *sender;
    const char *calls; /* the lane that answers a DeadLetterCall */
};

/* All NULL if there is no such table. */
struct dead_letter_table dead_letter_table_named(const char *name);
MUST_CHECK bool dead_letter_id_parse(const char *id, struct dead_letter_table *table, int64_t *number);

/* Why the item must not be replayed, or NULL. An unreadable item is NULL. */
const char *dead_letter_replay_refusal(const Item *item);
