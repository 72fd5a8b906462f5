/* Running `orderly archive`, on orders that are made old by hand. */
#pragma once

#include "tests/system/scenarios/reconciling/reconcile.h"

#define AGE DAYS(9)

/* Waits until no message about an order is under way from database 0's server. */
void all_is_quiet(struct shop *shop);
/* Moves all that is stored about an order of database 0 into the past, and with it the id, which holds a time. */
struct order grown_old(struct shop *shop, struct order order);

const char *given_folder(struct shop *shop);
/* The words of a run that takes such orders. */
const char *archiving(const char *folder);
/* Runs them, and returns the JSON. */
json_t *archives(struct shop *shop, const char *folder, const char *options);
/* Of all files, as a user would read them. */
json_t *lines_in(const char *folder);
