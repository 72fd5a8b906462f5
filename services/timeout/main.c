#include "common/domain/addresses.h"
#include "common/domain/letter_calls.h"
#include "common/service.h"
#include "services/timeout/timers.h"
#include "timeout_migrations.h"
#include "timeout_statements.h"

enum { SET_EVERY_MS = 40, FIRE_EVERY_MS = 50 };

static void answer_calls(struct batch *batch) {
    EACH_WORK (work, batch) {
        if (work->item->kind_case == ITEM__KIND_DEAD_LETTER_CALL)
            batch_answer(batch, work, letter_calls_answer(batch, work->item->dead_letter_call));
        else
            batch_set_aside_unexpected(batch, work);
    }
}

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {TIMEOUT_QUEUE, FROM_QUEUE, timers_set, SET_EVERY_MS},
        {TIMEOUT_CALLS, FROM_CALLS, answer_calls},
        {"fire", FROM_CLOCK, timers_fire, FIRE_EVERY_MS},
        {0},
    };
    const struct service_spec spec = {
        .name = "timeout",
        .summary = "Keeps durable timers, and sends a message when each falls due.",
        .schema = "timeout",
        .database_setting = "ORDERLY_TIMEOUT_DATABASE_URL",
        .migrations = timeout_migrations,
        .statements = timeout_statements,
        .sender = TIMEOUT_SENDER,
        .lanes = lanes,
    };
    return service_main(argc, argv, &spec);
}
