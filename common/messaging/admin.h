/* What tools may do with the tables that every schema has, beside dead_letter.h and batch_send. */
#pragma once

#include "common/postgres/db.h"

/* It has no name: give it that of a service's schema. */
extern const struct db_schema messaging_schema;

/* The id of the newest envelope for any other queue; empty if there is none. */
bytes outbox_newest(struct db *db, const char *ignored_queue);
/* Another queue for which that envelope or an older one still awaits its receipt, or NULL. */
const char *outbox_find_waiting(struct db *db, const char *ignored_queue, bytes newest);
