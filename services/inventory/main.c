#include "common/base/clock.h"
#include "common/domain/addresses.h"
#include "common/service/service.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/store/migrations.h"
#include "services/inventory/store/sql.h"

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {INVENTORY_QUEUE, FROM_QUEUE, &inventory_queue_handlers},
        {INVENTORY_CHANGES, FROM_CALLS, &inventory_change_handlers},
        {INVENTORY_READS, FROM_CALLS, &inventory_read_handlers},
        {"housekeeping", FROM_CLOCK, .run = count_earlier_holds, .pause = SECONDS(1)},
        {0},
    };
    const struct service_spec spec = {
        .name = "inventory",
        .summary = "Keeps SKUs and their counts, and holds stock for orders.",
        .schema = "inventory",
        .database_setting = "ORDERLY_INVENTORY_DATABASE_URL",
        .migrations = inventory_migrations,
        .statements = inventory_statements,
        .sender = INVENTORY_SENDER,
        .makes_announcements = true,
        .lanes = lanes,
    };
    return service_main(argc, argv, &spec);
}
