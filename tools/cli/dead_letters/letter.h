/* One row of a dead-letter table: how it is shown, and what replaying it would send. */
#pragma once

#include "common/envelope.h"

#include <jansson.h>

struct letter {
    int64_t number;
    const char *id; /* SCHEMA:NUMBER */
    const char *queue, *reason;
    int64_t created_at;
    bytes body;
};

/* The name of its item's type, such as "HoldStock", or "unreadable". */
const char *letter_kind(struct arena *arena, const struct letter *letter);
/* A new reference. The body may hold anything, and the result is sound JSON all the same. */
json_t *letter_as_json(struct arena *arena, const struct letter *letter);
/* Puts its item in a new envelope, since the inbox has seen the old one. Fails for what must not be replayed. */
MUST_CHECK bool letter_readdress(struct arena *arena, const struct letter *letter, const char *sender,
                                 struct envelope_writer *envelope, struct error *err);
