/* One row of a dead-letter table: how it is named and shown, and what replaying it does. */
#pragma once

#include "common/messaging/envelope.h"
#include "common/postgres/db.h"

#include <jansson.h>

struct dead_letter {
    int64_t number;
    const char *id; /* TABLE:NUMBER */
    const char *queue, *reason;
    int64_t created_at;
    bytes body;
};
typedef LIST(struct dead_letter) dead_letter_list;

/* At most `limit` of those numbered from `first` to `last`, in that order. */
dead_letter_list dead_letters_find(struct db *db, const char *table_name, int64_t first, int64_t last, int64_t limit);
int64_t dead_letters_last_number(struct db *db);
/* The result has no row if somebody else has just dealt with it. */
struct db_rows *dead_letter_discard(struct db *db, const struct dead_letter *letter);

/* NULL if its body is no envelope of one known item. */
Item *dead_letter_item(struct arena *arena, const struct dead_letter *letter);
/* The name of its item's type, such as "SetTimer", or "unreadable". */
const char *dead_letter_kind(struct arena *arena, const struct dead_letter *letter);
/* A new reference. The body may hold anything, and the result is valid JSON all the same. */
json_t *dead_letter_as_json(struct arena *arena, const struct dead_letter *letter);

/* Puts its item, which must be readable, in a new envelope, since the inbox has seen the old one. */
struct envelope_writer dead_letter_readdress(struct arena *arena, const struct dead_letter *letter, const char *sender);
/* Moves it to the outbox as that envelope. The result has no row if somebody else has just dealt with it. */
struct db_rows *dead_letter_replay(struct db *db, struct arena *arena, const struct dead_letter *letter,
                                   const char *sender);
