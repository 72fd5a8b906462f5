#include "services/order/store/progress.h"

#include "services/order/store/sql.h"

bool job_take(struct db *db, const char *job) {
    return db_next(db_query(db, &sql_take_job, DB_TEXT(job)));
}

void job_wait_for(struct db *db, const char *job) {
    db_query(db, &sql_wait_for_job, DB_TEXT(job));
}

int64_t job_progress(struct db *db, const char *job) {
    struct db_rows *row = db_query(db, &sql_read_progress, DB_TEXT(job));
    return db_next(row) ? db_int(row, "position") : 0;
}

void job_save_progress(struct db *db, const char *job, int64_t position) {
    db_query(db, &sql_save_progress, DB_TEXT(job), DB_INT(position));
}
