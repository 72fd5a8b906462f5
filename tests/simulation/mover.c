#include "tests/simulation/mover.h"

#include "common/domain/ids.h"
#include "services/order/admin/shards/sql.h"

enum { RETRY_MS = 100 };

static const struct {
    const char *name, *order_id;
} tables[] = {{"orders", "id"},
              {"history", "order_id"},
              {"payment_reference", "order_id"},
              {"refund_request", "order_id"},
              {"reported_order", "order_id"}};

static uint8_t homes[SHARD_COUNT];

static struct {
    uint64_t shards;
    struct simulated_database *source, *target;
    uint8_t target_number;
    bool is_aborted;
    size_t next_step;
} move;

/* With the triggers on, as for the real mover. */
static void run_real(struct simulated_database *database, const struct sql *sql, const char *const *parameters) {
    run_sql(database, "SET session_replication_role = origin");
    session_send(&database->session, sql, parameters);
    run_sql(database, "SET session_replication_role = replica");
}

static void delete_rows(struct simulated_database *database) {
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        run_sql(database, "DELETE FROM %s WHERE is_in_shards(%s, %" PRId64 "::numeric::bigint)", tables[i].name,
                tables[i].order_id, (int64_t)move.shards);
}

static void copy_rows(void) {
    delete_rows(move.target);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        run_sql(move.source,
                "SELECT coalesce(json_agg(t), '[]') AS rows FROM %s t WHERE is_in_shards(%s, %" PRId64
                "::numeric::bigint)",
                tables[i].name, tables[i].order_id, (int64_t)move.shards);
        run_sql(move.target, "INSERT INTO %s SELECT * FROM json_populate_recordset(NULL::%s, $rows$%s$rows$)",
                tables[i].name, tables[i].name, session_text(&move.source->session, "rows"));
    }
}

static void freeze(void) {
    run_real(move.source, &sql_freeze_shards, SESSION_PARAMETERS());
}

static void switch_or_thaw(void) {
    if (move.is_aborted) {
        run_real(move.source, &sql_thaw_shards, SESSION_PARAMETERS());
        return;
    }
    copy_rows();
    const struct session *read = &move.source->session;
    session_run(&move.source->session, &sql_read_handover);
    run_real(move.target, &sql_save_handover,
             SESSION_PARAMETERS(session_text(read, "swept_to"), session_text(read, "buyers"),
                                session_text(read, "messages")));
    run_real(move.target, &sql_take_shards, SESSION_PARAMETERS());
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
        homes[shard] = move.shards & SHARD_BIT(shard) ? move.target_number : homes[shard];
}

static void release(void) {
    if (!move.is_aborted)
        run_real(move.source, &sql_release_shards, SESSION_PARAMETERS());
}

static void clean_up(void) {
    delete_rows(move.is_aborted ? move.target : move.source);
    run_real(move.source, &sql_forget_move, SESSION_PARAMETERS("move"));
    run_real(move.target, &sql_forget_move, SESSION_PARAMETERS("move"));
    move.shards = 0;
}

static void take_step(G_GNUC_UNUSED void *subject) {
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {
        {"copy", copy_rows}, {"freeze", freeze}, {"switch", switch_or_thaw}, {"release", release}, {"clean", clean_up}};
    if (!replicas_hold_locks() && world.now >= MAX(move.source->down_until, move.target->down_until)) {
        note("the mover's step: %s", steps[move.next_step].name);
        steps[move.next_step++].take();
    }
    if (move.shards) /* a mover that was killed is resumed much later */
        after(chance(85) ? between(RETRY_MS, 800) : between(0, SECONDS(12)), take_step, NULL);
}

void mover_begin(enum fault fault) {
    const uint8_t source = ONE_OF(homes), target = (uint8_t)between(0, (int64_t)order_database_count - 1);
    if (move.shards || source == target)
        return;
    const int percent_moved = chance(30) ? 100 : 50;
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
        move.shards |= homes[shard] == source && (!move.shards || chance(percent_moved)) ? SHARD_BIT(shard) : 0;
    move.source = databases.at[source];
    move.target = databases.at[target];
    move.target_number = target;
    move.is_aborted = chance(20);
    move.next_step = 0;
    fault_count(fault, TEXT("%016" PRIx64 " from %s to %s%s", move.shards, move.source->name, move.target->name,
                            move.is_aborted ? ", to be aborted" : ""));
    const char *const *terms =
        SESSION_PARAMETERS("move", TEXT("%" PRId64, (int64_t)move.shards), TEXT("%d", source), TEXT("%d", target));
    run_real(move.source, &sql_record_move, terms);
    run_real(move.target, &sql_record_move, terms);
    take_step(NULL);
}

bool mover_is_at_work(void) {
    return move.shards;
}

struct simulated_database *settled_home_of(uint64_t order_id) {
    const unsigned shard = order_id_shard(order_id);
    return move.shards & SHARD_BIT(shard) ? NULL : databases.at[homes[shard]];
}
