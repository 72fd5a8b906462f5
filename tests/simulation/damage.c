#include "tests/simulation/damage.h"

#include "common/domain/routing.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/mover.h"
#include "tests/simulation/replicas.h"

struct repair {
    struct simulated_database *database; /* NULL for the order's home at that time */
    uint64_t order_id;
    const char *sql;
};

static LIST(struct repair) repairs;
static bool has_unreadable_rows;

static void plan_repair(struct simulated_database *database, uint64_t order_id, const char *sql) {
    LIST_ADD(&world.arena, repairs, (struct repair){database, order_id, sql});
}

static void mark(struct order_record *record, const char *how) {
    record->is_damaged = record->was_damaged = true;
    fault_count(ROW_DAMAGED, TEXT("order %s %s", record->id, how));
}

static void garble_document(struct order_record *record) {
    struct simulated_database *home = settled_home_of(record->order->id);
    if (!home || !run_sql(home, "SELECT document FROM orders WHERE id = %s", record->id))
        return;
    plan_repair(
        NULL, record->order->id,
        TEXT("UPDATE orders SET document = '%s' WHERE id = %s", session_text(&home->session, "document"), record->id));
    run_sql(home, "UPDATE orders SET document = '\\xff' WHERE id = %s", record->id);
    mark(record, "has a garbled document");
}

static void make_unwritable(struct order_record *record) {
    struct simulated_database *database = chance(50) ? database_named("payment") : ANY_OF(databases);
    const char *code = chance(50) ? "unique_violation" : "check_violation";
    run_sql(database, "INSERT INTO simulation.unwritable VALUES (%s, '%s')", record->id, code);
    plan_repair(database, 0, "DELETE FROM simulation.unwritable");
    mark(record, TEXT("meets a %s in %s", code, database->name));
}

/* A row more, so that no order loses anything by it. */
static void add_unreadable_row(void) {
    static const char *const bodies[] = {"\\xff", "\\x1a00"}; /* no protobuf, and an item of no kind */
    const char *body = ONE_OF(bodies);
    struct simulated_database *database = database_named(chance(50) ? "timeout" : "inventory");
    if (same(database->name, "timeout"))
        run_sql(database, "INSERT INTO timer (due_at, queue, items) VALUES (now(), 'order0-timers', '%s')", body);
    else
        run_sql(database,
                "INSERT INTO outbox (envelope_id, queue, body) VALUES (int8send(%" PRId64 " << 16) || int8send(%" PRId64
                "), 'order0-saga', '%s')",
                world.now, between(0, INT32_MAX), body);
    has_unreadable_rows = true;
    fault_count(ROW_DAMAGED, TEXT("an unreadable row in %s", database->name));
}

/* One that is still reserving has the most lanes ahead of it. */
static struct order_record *choose_order(void) {
    EACH (record, records.orders)
        if (IS((*record)->order, RESERVING) && chance(30))
            return *record;
    return records.orders.count ? ONE_OF_THE_LAST(10, records.orders) : NULL;
}

void damage_a_row(G_GNUC_UNUSED enum fault fault) {
    struct order_record *record = choose_order();
    if (!record || record->was_damaged || chance(15))
        add_unreadable_row();
    else if (chance(50))
        garble_document(record);
    else
        make_unwritable(record);
}

void damage_plant_crash(enum fault fault) {
    struct order_record *record = choose_order();
    if (!record || record->was_damaged)
        return;
    record->is_damaged = record->was_damaged = true;
    record->crashes = 1U << between(ORDER, TIMEOUT);
    fault_count(fault, record->id);
}

void __real_handlers_run(const struct handler_table *table, struct batch *batch);

void __wrap_handlers_run(const struct handler_table *table, struct batch *batch) {
    EACH_WORK (work, batch) {
        const struct order_record *record = batch->queue ? order_record(item_order_id(work->item)) : NULL;
        if (record && record->is_damaged && record->crashes & 1U << running->kind && !replicas_hold_locks()) {
            note("%s crashes on a message about order %s", running->name, record->id);
            worker_record_crash();
            replica_die();
        }
    }
    __real_handlers_run(table, batch);
}

bool damage_explains_dead_letter(const Item *item) {
    if (!item)
        return has_unreadable_rows;
    if (item->kind_case == ITEM__KIND_PLACE_ORDER ||
        item->kind_case == ITEM__KIND_HOLD_STOCK) { /* these load their buyer's earlier orders */
        const char *buyer =
            item->kind_case == ITEM__KIND_PLACE_ORDER ? item->place_order->buyer : item->hold_stock->buyer;
        EACH (record, records.orders)
            if ((*record)->is_damaged && same((*record)->order->buyer, buyer))
                return true;
    }
    const struct order_record *record =
        order_record(item->kind_case == ITEM__KIND_PLACE_ORDER ? item->place_order->replaces : item_order_id(item));
    return record && record->was_damaged;
}

void damage_repair(void) {
    note("the damaged rows are repaired");
    EACH (repair, repairs)
        run_sql(repair->database ? repair->database : settled_home_of(repair->order_id), "%s", repair->sql);
    repairs.count = 0;
    EACH (record, records.orders)
        (*record)->is_damaged = false;
}

static void on_dead_letters(struct client_request *request) {
    const json_t *list = json_object_get(request->json, "data");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *letter = json_array_get(list, i);
        const bool is_replayable = json_is_true(json_object_get(letter, "replayable"));
        staff_send("POST", TEXT("/dead-letters/%s/%s", TEXT_AT(letter, "id"), is_replayable ? "replay" : "discard"),
                   NULL);
    }
}

void damage_follow_up(void) {
    EACH (database, databases)
        if (!same((*database)->name, "gateway"))
            staff_send("GET", TEXT("/dead-letters?limit=100&service=%s", (*database)->name), NULL)->on_response =
                on_dead_letters;
    EACH (record, records.orders)
        if ((*record)->was_damaged && !(*record)->is_pruned)
            staff_send("POST", TEXT("/orders/%s/recheck", (*record)->id), "{\"reason\":\"repaired\"}");
}

void damage_forget(void) {
    EACH (record, records.orders)
        (*record)->was_damaged = false;
}
