#include "common/messaging/timeline/timeline.h"

#include "common/base/random.h"
#include "common/messaging/batch.h"
#include "common/messaging/mailbox.h"
#include "common/messaging/timeline/sql.h"

#include <pthread.h>

#define EVERY_PROCESS "timelines"
#define RETENTION MINUTES(30)

enum {
    RANDOM_BITS = 20,
    MAX_DATABASES = 32,
    MAX_NOTICES = 1024,
    MAX_PRUNED = 5000,
    ROUND_MS = 500,
    GAP_MS = 1000,
    ALARM_MS = 1500
};

METRIC(gone_back, INFRASTRUCTURE, "orderly_database_gone_back",
       "1 while the database lacks commits that it once had, and awaits `orderly recover`.", "database");

struct known_database {
    char name[MAX_ADDRESS_LENGTH + 1];
    uint64_t newest;
    uint64_t before_gap; /* what `newest` was before its last leap: a restored database soon makes newer ids */

    /* Only of those that this process serves: */
    uint64_t stored; /* the value of `news` that it has stored */
    int64_t next_round_at;
};

struct timeline {
    pthread_mutex_t lock;
    struct mailbox *notices;
    struct known_database databases[MAX_DATABASES];
    size_t count;
    uint64_t news; /* counts changes */
    _Atomic int64_t alarm_until;
};

struct timeline *timeline_new(const struct bus *bus, struct error *err) {
    struct timeline *timeline =
        g_memdup2(&(struct timeline){PTHREAD_MUTEX_INITIALIZER, mailbox_new(bus)}, sizeof *timeline);
    if (!mailbox_subscribe(timeline->notices, CHANNEL_NOTICE, EVERY_PROCESS, EVERY_REPLICA, err))
        g_clear_pointer(&timeline, timeline_free);
    return timeline;
}

void timeline_free(struct timeline *timeline) {
    mailbox_free(timeline->notices);
    g_free(timeline);
}

bool timeline_has_gone_back(struct timeline *timeline) {
    return clock_monotonic() < timeline->alarm_until;
}

static uint64_t first_id_at(int64_t time) {
    return (uint64_t)time << RANDOM_BITS;
}

/* The functions from here to `describe` need the lock. Names past the limit share the last place. */
static struct known_database *find(struct timeline *timeline, const char *name) {
    for (size_t i = 0; i < timeline->count; i++)
        if (strcmp(timeline->databases[i].name, name) == 0)
            return &timeline->databases[i];
    timeline->count = MIN(timeline->count + 1, MAX_DATABASES);
    struct known_database *added = &timeline->databases[timeline->count - 1];
    *added = (struct known_database){0};
    g_strlcpy(added->name, name, sizeof added->name);
    return added;
}

static void learn(struct timeline *timeline, const char *name, uint64_t id) {
    struct known_database *known = find(timeline, name);
    const uint64_t older = MIN(id, known->newest), newer = MAX(id, known->newest);
    const bool is_before_gap = newer - older > first_id_at(GAP_MS) && older > known->before_gap;
    if (id > INT64_MAX || (newer == known->newest && !is_before_gap))
        return;
    known->before_gap = is_before_gap ? older : known->before_gap;
    known->newest = newer;
    timeline->news++;
}

static void add_commit(GString *packed, const char *database, uint64_t id) {
    Commit commit = COMMIT__INIT;
    Timeline part = TIMELINE__INIT;
    commit.database = database;
    commit.id = id;
    part.commits = &(Commit *){&commit};
    part.n_commits = 1;
    if (id)
        pb_append(packed, &part);
}

static GString *describe(const struct timeline *timeline, struct arena *arena) {
    GString *packed = arena_string(arena);
    for (const struct known_database *it = timeline->databases; it < timeline->databases + timeline->count; it++) {
        add_commit(packed, it->name, it->before_gap);
        add_commit(packed, it->name, it->newest);
    }
    return packed;
}

static void learn_all(struct timeline *timeline, Commit *const *commits, size_t count) {
    pthread_mutex_lock(&timeline->lock);
    for (size_t i = 0; i < count; i++)
        learn(timeline, commits[i]->database, commits[i]->id);
    pthread_mutex_unlock(&timeline->lock);
}

void timeline_load(struct timeline *timeline, struct db *db) {
    for (struct db_rows *rows = db_query(db, &sql_read_newest_commits); db_next(rows);) {
        const Timeline *stored = PB_UNPACK(db_arena(db), Timeline, db_bytes(rows, "known"));
        if (stored)
            learn_all(timeline, stored->commits, stored->n_commits);
    }
}

void timeline_take_claims(struct batch *batch, Commit *const *commits, size_t count) {
    struct timeline_entry *entry = &batch->entry;
    if (!entry->timeline)
        return;
    for (size_t i = 0; i < count; i++)
        if (strcmp(commits[i]->database, entry->database) == 0)
            db_add_row(batch->db, &entry->claims, DB_INT(commits[i]->id));
    learn_all(entry->timeline, commits, count);
}

/* Above all that are known, whatever this machine's clock says. */
static uint64_t new_id(uint64_t newest) {
    return MAX(first_id_at(clock_now()), newest + 1) + (uint64_t)random_below(1 << RANDOM_BITS);
}

static void check_and_log(struct batch *batch, bool logs) {
    struct timeline_entry *entry = &batch->entry;
    pthread_mutex_lock(&entry->timeline->lock);
    const struct known_database own = *find(entry->timeline, entry->database);
    GString *known = describe(entry->timeline, batch->arena);
    pthread_mutex_unlock(&entry->timeline->lock);

    entry->id = logs ? new_id(own.newest) : 0;
    add_commit(known, entry->database, entry->id);
    entry->known = BYTES(known->str, known->len);
    db_add_row(batch->db, &entry->claims, DB_INT(own.newest));
    db_add_row(batch->db, &entry->claims, DB_INT(own.before_gap));
    entry->outcome =
        db_query_columns(batch->db, &sql_log_commit, &entry->claims, DB_INT(entry->id), DB_BYTES(entry->known));
}

void timeline_log_commit(struct batch *batch) {
    if (batch->entry.timeline && !batch->entry.outcome)
        check_and_log(batch, true);
}

static bool read_outcome(struct timeline_entry *entry, const char *column) {
    entry->has_row = entry->has_row || (entry->outcome && db_next(entry->outcome));
    return entry->has_row && db_bool(entry->outcome, column);
}

bool batch_has_gone_back(struct batch *batch) {
    return read_outcome(&batch->entry, "has_gone_back") ||
           (batch->entry.timeline && timeline_has_gone_back(batch->entry.timeline));
}

void timeline_note_commit(struct batch *batch) {
    struct timeline_entry *entry = &batch->entry;
    if (read_outcome(entry, "has_gone_back"))
        entry->timeline->alarm_until = clock_monotonic() + ALARM_MS;
    if (!read_outcome(entry, "is_logged"))
        return;
    pthread_mutex_lock(&entry->timeline->lock);
    learn(entry->timeline, entry->database, entry->id);
    pthread_mutex_unlock(&entry->timeline->lock);
}

static void listen_to_peers(struct timeline *timeline, struct arena *arena) {
    for (int taken = 0; taken < MAX_NOTICES; taken++) {
        pthread_mutex_lock(&timeline->lock);
        struct bus_message *message = mailbox_take(timeline->notices, 0);
        pthread_mutex_unlock(&timeline->lock);
        if (!message)
            return;
        const Timeline *told = PB_UNPACK(arena, Timeline, bus_payload(message));
        if (told)
            learn_all(timeline, told->commits, told->n_commits);
        if (told && told->has_gone_back)
            timeline->alarm_until = clock_monotonic() + ALARM_MS;
        bus_message_free(message);
    }
}

void timeline_keep(struct batch *batch) {
    struct timeline_entry *entry = &batch->entry;
    struct timeline *timeline = entry->timeline;
    listen_to_peers(timeline, batch->arena);
    pthread_mutex_lock(&timeline->lock);
    struct known_database *own = find(timeline, entry->database);
    const struct known_database before = *own;
    const uint64_t news = timeline->news;
    pthread_mutex_unlock(&timeline->lock);
    if (clock_monotonic() < before.next_round_at)
        return;

    check_and_log(batch, false);
    if (news != before.stored) {
        db_query(batch->db, &sql_remember_commits, DB_INT(new_id(before.newest)), DB_BYTES(entry->known));
        db_query(batch->db, &sql_prune_commit_log, DB_INT(first_id_at(clock_now() - RETENTION)), DB_INT(MAX_PRUNED));
    }
    const bool has_gone_back = read_outcome(entry, "has_gone_back");
    if (db_has_failed(batch->db)) /* the next run must reach the database too, or it would pass for a recovery */
        return;
    if (has_gone_back && !timeline_has_gone_back(timeline))
        log_error("the database has lost commits, so selling stops. Run `orderly recover`",
                  LOG_TEXT("database", entry->database));
    metric_set(&gone_back, metric_series(&gone_back, entry->database), has_gone_back);
    GString *notice =
        g_string_append_len(arena_string(batch->arena), (const char *)entry->known.data, (gssize)entry->known.len);
    pb_append(notice, PB_NEW(batch->arena, Timeline, .has_gone_back = has_gone_back));
    bus_publish(batch->bus, CHANNEL_NOTICE, EVERY_PROCESS, BYTES(notice->str, notice->len));

    pthread_mutex_lock(&timeline->lock);
    own->stored = news;
    own->next_round_at = clock_monotonic() + ROUND_MS;
    pthread_mutex_unlock(&timeline->lock);
}

uint64_t timeline_find_loss(struct db *db) {
    struct db_rows *row = db_query(db, &sql_find_lost_commits);
    return db_next(row) ? (uint64_t)db_int(row, "newest") : 0;
}

void timeline_accept_losses(struct db *db, uint64_t newest) {
    db_query(db, &sql_accept_lost_commits, DB_INT(newest));
}

void timeline_declare_loss(struct db *db) {
    db_query(db, &sql_add_lost_commit, DB_INT(new_id(0)));
}

bool timeline_pause_commits(struct session *session, struct error *err) {
    static const struct sql lock_logs = {"lock_logs", "SELECT format('BEGIN; SET LOCAL lock_timeout = 250; LOCK %s IN "
                                                      "SHARE MODE', string_agg(oid::regclass::text, ','))"
                                                      " FROM pg_class WHERE relname = 'commit_log'"};
    session_run_written(session, &lock_logs);
    return session_check(session, err);
}
