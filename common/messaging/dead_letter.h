/* One row of a dead-letter table: how it is named and shown, and what replaying it does. */
#pragma once

#include "common/db.h"
#include "common/envelope.h"

#include <jansson.h>

/* One service's dead letters. */
struct letter_box {
    const char *name; /* that of the service's schema, or of the order database */
    const char *sender;
    const char *calls; /* the lane that answers a DeadLetterCall */
};

struct letter {
    int64_t number;
    const char *id; /* BOX:NUMBER */
    const char *queue, *reason;
    int64_t created_at;
    bytes body;
};

/* All NULL if there is no such box. */
struct letter_box letter_box_named(const char *name);
MUST_CHECK bool letter_id_parse(const char *id, struct letter_box *box, int64_t *number);
/* From the current row of find_letters.sql. */
struct letter letter_from_row(struct arena *arena, const char *box_name, const struct db_rows *row);

/* The name of its item's type, such as "HoldStock", or "unreadable". */
const char *letter_kind(struct arena *arena, const struct letter *letter);
/* The order that its item is about, or 0. */
uint64_t letter_order_id(struct arena *arena, const struct letter *letter);
/* A new reference. The body may hold anything, and the result is sound JSON all the same. */
json_t *letter_as_json(struct arena *arena, const struct letter *letter);

/* Puts its item in a new envelope, since the inbox has seen the old one. Fails for what must not be replayed. */
MUST_CHECK bool letter_readdress(struct arena *arena, const struct letter *letter, const char *sender,
                                 struct envelope_writer *envelope, struct error *err);
/* Moves it to the outbox as that envelope. The result has no row if somebody else has just dealt with it. */
struct db_rows *letter_replay(struct db *db, const struct letter *letter, const struct envelope_writer *envelope);
