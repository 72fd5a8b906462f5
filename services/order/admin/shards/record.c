/* The record of a move, which both of its databases keep, and its progress. */
#include "common/domain/ids.h"
#include "services/order/admin/shards/internal.h"

enum { REPORT_EVERY_MS = 2000 };

bool move_record(struct move *move, struct endpoint *endpoint, struct error *err) {
    endpoint->move_name = move->name;
    return endpoint_run(endpoint, err, &sql_record_move, move->name, shards_as_bigint(move->arena, move->shards),
                        id_format(move->arena, (uint64_t)move->source->database->number),
                        id_format(move->arena, (uint64_t)move->target->database->number));
}

bool move_record_step(struct move *move, enum move_step step, struct error *err) {
    session_run(&move->source->session, &sql_save_move_step, move_step_names[step]);
    session_run(&move->target->session, &sql_save_move_step, move_step_names[step]);
    return move_check(move, err);
}

bool move_record_abort(struct move *move, struct error *err) {
    return endpoint_run(move->source, err, &sql_begin_abort, move->name);
}

bool move_forget(const struct move *move, struct endpoint *endpoint, struct error *err) {
    endpoint->move_name = "";
    return endpoint_run(endpoint, err, &sql_forget_move, move->name);
}

void report_progress(struct move *move, const char *format, ...) {
    if (clock_monotonic() - move->reported_at < REPORT_EVERY_MS)
        return;
    move->reported_at = clock_monotonic();
    session_run(&move->source->session, &sql_stay_mover);
    session_run(&move->target->session, &sql_stay_mover);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("  ... ", text, NULL);
    move->report(move, line);
}
