/* One line of an archive file. docs/retention.md describes it. */
#pragma once

#include "tools/operations/reconcile/compare/compare.h"

/* `history` may be NULL. */
void archive_write_line(GString *out, const struct order_record *record, const History *history);
