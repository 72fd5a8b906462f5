#include "services/timeout/timers.h"

#include "timeout_statements.h"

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

void timers_set(struct batch *batch) {
    GHashTable *by_due_time = arena_table_by_id(batch->arena);
    LIST(struct group *) groups = {0};
    EACH_WORK (work, batch) {
        if (work->item->kind_case != ITEM__KIND_SET_TIMER) {
            batch_set_aside_unexpected(batch, work);
            continue;
        }
        const SetTimer *timer = work->item->set_timer;
        if (!bus_is_address(timer->queue)) {
            batch_set_aside(batch, work, "the timer names no queue");
            continue;
        }
        struct group *group = g_hash_table_lookup(by_due_time, ID_KEY(timer->due_at));
        if (!can_join(group, timer)) {
            group = ARENA_NEW(batch->arena, struct group, timer, {.packed = arena_string(batch->arena)});
            g_hash_table_insert(by_due_time, ID_KEY(timer->due_at), group);
            LIST_ADD(batch->arena, groups, group);
        }
        const TimerDue *due = PB_NEW(batch->arena, TimerDue, .due_at = timer->due_at, .subject_id = timer->subject_id);
        envelope_add(&group->items, pb_choose(PB_NEW(batch->arena, Item, .trace = work->item->trace), due));
    }
    struct db_columns rows = {0};
    EACH (group, groups)
        db_add_row(batch->db, &rows, DB_TIME((*group)->first->due_at), DB_TEXT((*group)->first->queue),
                   DB_BYTES(BYTES((*group)->items.packed->str, (*group)->items.packed->len)));
    db_query_columns(batch->db, &sql_add_timers, &rows);
}

void timers_fire(struct batch *batch) {
    int count = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_take_due_timers, DB_INT(MAX_ROWS_FIRED)); db_next(rows);) {
        batch->more_waiting = ++count == MAX_ROWS_FIRED;
        const Envelope *stored = PB_UNPACK(batch->arena, Envelope, db_bytes(rows, "items"));
        if (!stored) {
            log_later(batch->log, LEVEL_ERROR, "set a damaged timer aside");
            batch_add_dead_letter(batch, db_text(rows, "queue"), db_bytes(rows, "items"), "a damaged timer");
            continue;
        }
        EACH_IN (item, stored, items) {
            batch_send(batch, db_text(rows, "queue"), item->trace, item->timer_due);
            batch_log(batch, "timer due", LOG_ID("subject_id", item->timer_due->subject_id), LOG_TRACE(item->trace));
            batch_count(batch, &fired, 0);
        }
    }
}
