/* Which lane takes each kind of Item. A kind without a route aborts the process, and fails a unit test first. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/messages.h"

/* `database` says which order database is meant. It is NULL for a message that goes to another service. */
const char *address_of(const void *message, const struct order_database *database);
/* The same when staff ask: what may read many orders is kept out of the buyers' lanes. */
const char *staff_address_of(const void *message, const struct order_database *database);

bool call_needs_deadline(const void *message);

/* The order that an item of a known kind is about, which decides its shard; 0 if it names none. */
uint64_t item_order_id(const Item *item);
