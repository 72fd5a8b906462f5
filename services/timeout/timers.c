#include "services/timeout/timers.h"

#include "common/domain/handlers/dead_letters.h"
#include "services/timeout/store/sql.h"

#include <string.h>

enum { MAX_ROWS_FIRED = 16 };

METRIC(fired, INFRASTRUCTURE, "orderly_timers_fired_total", "Timers that fell due and were sent on.");

struct group {
    const SetTimer *first;
    struct envelope_writer items;
};

static bool can_join(const struct group *group, const SetTimer *timer) {
    return group && !envelope_is_full(&group->items) && strcmp(group->first->queue, timer->queue) == 0;
}

/* The state of a batch. */
struct groups {
    GHashTable *by_due_time;
    LIST(struct group *) all;
};

static void begin(struct batch *batch) {
    batch->state = ARENA_NEW(batch->arena, struct groups, .by_due_time = arena_table_by_id(batch->arena));
}

static const char *validate(const Item *item) {
    return bus_is_address(item->set_timer->queue) ? NULL : "the timer names no queue";
}

static void set_timer(struct batch *batch, const struct work *work) {
    struct groups *groups = batch->state;
    const SetTimer *timer = work->item->set_timer;
    struct group *group = g_hash_table_lookup(groups->by_due_time, ID_KEY(timer->due_at));
    if (!can_join(group, timer)) {
        group = ARENA_NEW(batch->arena, struct group, timer, {.packed = arena_string(batch->arena)});
        g_hash_table_insert(groups->by_due_time, ID_KEY(timer->due_at), group);
        LIST_ADD(batch->arena, groups->all, group);
    }
    const TimerDue *due = PB_NEW(batch->arena, TimerDue, .due_at = timer->due_at, .subject_id = timer->subject_id);
    envelope_add(&group->items, pb_choose(PB_NEW(batch->arena, Item, .trace = work->item->trace), due));
}

static void save(struct batch *batch) {
    const struct groups *groups = batch->state;
    struct db_columns rows = {0};
    EACH (group, groups->all)
        db_add_row(batch->db, &rows, DB_TIME((*group)->first->due_at), DB_TEXT((*group)->first->queue),
                   DB_BYTES(ENVELOPE_BYTES((*group)->items)));
    db_query_columns(batch->db, &sql_add_timers, &rows);
}

static const struct handler queue_handlers[] = {
    {ITEM__KIND_SET_TIMER, .validate = validate, .apply = set_timer},
    {0},
};
const struct handler_table timeout_queue_handlers = {queue_handlers, .begin = begin, .save = save};

static const struct handler call_handlers[] = {
    {ITEM__KIND_DEAD_LETTER_CALL, .apply = answer_dead_letter_call},
    {0},
};
const struct handler_table timeout_call_handlers = {call_handlers};

static bool is_valid_row(const char *queue, const Envelope *stored) {
    if (!stored || !stored->n_items || !bus_is_address(queue))
        return false;
    EACH_IN (item, stored, items)
        if (item->kind_case != ITEM__KIND_TIMER_DUE)
            return false;
    return true;
}

void timers_fire(struct batch *batch) {
    int count = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_take_due_timers, DB_INT(MAX_ROWS_FIRED)); db_next(rows);) {
        batch->more_waiting = ++count == MAX_ROWS_FIRED;
        const Envelope *stored = PB_UNPACK(batch->arena, Envelope, db_bytes(rows, "items"));
        if (!is_valid_row(db_text(rows, "queue"), stored)) {
            log_later(batch->log, LEVEL_ERROR, "set a damaged timer aside");
            batch_store_dead_letter(batch, db_text(rows, "queue"), db_bytes(rows, "items"), "a damaged timer");
            continue;
        }
        EACH_IN (item, stored, items) {
            batch_send(batch, db_text(rows, "queue"), item->trace, item->timer_due);
            batch_log(batch, "timer due", LOG_ID("subject_id", item->timer_due->subject_id), LOG_TRACE(item->trace));
            batch_count(batch, &fired, 0);
        }
    }
}
