/* Background jobs keep their place in the table progress. A replica that takes one has it alone until it commits. */
#pragma once

#include "common/postgres/db.h"

#define JOB_NUMBERING "number events"
#define JOB_PUBLISHING "publish events"
#define JOB_INDEXING "index events"
#define JOB_BACKFILL "index orders"
#define JOB_PRUNING "prune rejected"
#define JOB_SWEEPING "sweep overdue"

/* False if another replica has it. */
bool job_take(struct db *db, const char *job);
void job_wait_for(struct db *db, const char *job);

int64_t job_progress(struct db *db, const char *job);
void job_save_progress(struct db *db, const char *job, int64_t position);
