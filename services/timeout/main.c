#include "common/domain/addresses.h"
#include "common/service/service.h"
#include "services/timeout/store/migrations.h"
#include "services/timeout/store/sql.h"
#include "services/timeout/timers.h"

enum { SET_EVERY_MS = 40, FIRE_EVERY_MS = 50 };

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {TIMEOUT_QUEUE, FROM_QUEUE, &timeout_queue_handlers, .pause = SET_EVERY_MS},
        {TIMEOUT_CALLS, FROM_CALLS, &timeout_call_handlers},
        {"fire", FROM_CLOCK, .run = timers_fire, .pause = FIRE_EVERY_MS},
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
