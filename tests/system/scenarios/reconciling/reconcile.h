/* Running `orderly reconcile`, and planting what it should find. It sees every order of the stack, so each scenario
 * puts right what it planted. */
#pragma once

#include "common/domain/messages.h"
#include "tests/support/actions.h"
#include "tests/support/program.h"

/* Expects that exit status, and returns the JSON. */
json_t *reconciles(struct shop *shop, int status, const char *options);
void expect_clean(struct shop *shop, const char *options);
/* The findings are of exactly these kinds, in this order, separated by spaces. Each is queued, and a second run finds
 * them again and queues nothing. Returns them. */
json_t *expect_findings(struct shop *shop, const char *options, const char *kinds);
/* With --repair, these are all repaired and their entries resolved, and the next run is clean. */
void expect_repairs(struct shop *shop, const char *options, size_t count);
void expect_could_not_check(struct shop *shop, const char *options, const char *words);
void queue_is_emptied(struct shop *shop);

/* Until message_is_lost, the table refuses rows of which the condition holds, so that their message becomes a dead
 * letter. */
void table_refuses(struct shop *shop, const char *table, const char *condition_format, ...) PRINTF(3);
void message_is_lost(struct shop *shop, const char *table);

Order *stored_document(struct shop *shop, struct order order);
void document_becomes(struct shop *shop, struct order order, bytes document);

/* Returns the option --bill for a file with that text. */
const char *given_bill(struct shop *shop, const char *provider, const char *contents);
