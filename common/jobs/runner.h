/* Runs jobs: rows that stand for HTTP calls to make. It leases the rows that are due, makes their calls, many at once
 * and outside any transaction, and has the results recorded. A job whose lease runs out is run again, by any replica.
 * A table of jobs has a text `id`, and a column for each member of struct schedule. */
#pragma once

#include "common/base/schedule.h"
#include "common/base/task.h"
#include "common/http/client.h"
#include "common/messaging/worker.h"

/* Short, so that a crashed replica's jobs are soon taken over. A job that outlasts it has it renewed. */
enum { JOB_LEASE_MS = 3000 };
#define JOB_SET_ASIDE HOURS(1)

/* Jobs of one table that share a limit, so that a backlog in one pool delays no other. */
struct job_pool {
    const struct sql *renew; /* $1 ids, $2 their leases, $3 JOB_LEASE_MS */
    int64_t limit;           /* of jobs in flight */
    int64_t paused_until;    /* by clock_monotonic; no job is leased before */
    int64_t gap;             /* the microseconds between jobs, over all replicas; 0 if it is not paced */
    void *context;
    GQueue running; /* these two are the runner's own */
    int64_t leased_at;
};

struct job {
    struct arena arena;
    struct job_pool *pool;
    const char *id;
    int64_t lease;
    void *state; /* from `read` */
};

struct job_spec {
    const char *name; /* for the log */
    const struct http_client_options *http;
    struct metric *running; /* a gauge of the jobs in flight */
    /* For a paced pool: sends a statement whose `turns` is how many jobs may begin now, up to `room`. */
    struct db_rows *(*take_turns)(struct batch *batch, const struct job_pool *pool, int64_t room);
    /* Sends the statement that leases up to `room` due rows for JOB_LEASE_MS, without waiting for locks. */
    struct db_rows *(*lease)(struct batch *batch, const struct job_pool *pool, int64_t room);
    /* The job's state, in its arena, from a leased row. */
    void *(*read)(struct job *job, const struct db_rows *row);
    /* Is called without a reply once the lease has committed, and then with the reply to each call that it returns.
     * NULL ends the job, and must follow a reply that has a failure. */
    const struct http_call *(*advance)(struct job *job, const struct http_reply *reply);
    /* Saves the results and the schedules of these jobs. It may be run again on the same ones. */
    void (*record)(struct batch *batch, struct job *const *ended, size_t count);
    /* For a job whose result cannot be saved: tells an operator, and puts off its next try by JOB_SET_ASIDE. */
    void (*set_aside)(struct batch *batch, const struct job *job, const char *reason);
};

struct job_runner {
    struct worker worker; /* its context is the runner */
    const struct job_spec *spec;
    struct http_client *client;
    struct arena arena; /* lives until it is closed */
    LIST(struct job_pool *) pools;
    GQueue leased;    /* until their leases have committed */
    GPtrArray *ended; /* until they are recorded */
    int64_t running, next_batch_at, renewed_at, failures;
    int wake_descriptor;
};

/* All but the worker. */
void job_runner_init(struct job_runner *runner, const struct job_spec *spec);
/* The pool must outlive the runner. */
void job_runner_add_pool(struct job_runner *runner, struct job_pool *pool);
/* Has it look for due rows at its next step rather than at its next poll. Any thread may call it, at any time. */
void job_runner_wake(void *runner);
struct task job_runner_task(struct job_runner *runner);

struct schedule schedule_from_row(const struct db_rows *row);
/* The members that rules change. */
#define SCHEDULE_VALUES(schedule)                                                                                      \
    DB_TIME((schedule).due_at), DB_BOOL((schedule).is_leased), DB_INT((schedule).failures), DB_INT((schedule).checks)
