/* The one place where a stored order is decoded. */
#pragma once

#include "common/domain/messages.h"
#include "common/postgres/db.h"

/* From a row with id, version, status and document. A damaged one gives NULL and fails the transaction. */
Order *order_from_row(struct db *db, struct arena *arena, const struct db_rows *row);
