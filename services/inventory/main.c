#include "common/domain/addresses.h"
#include "common/service.h"
#include "inventory_migrations.h"
#include "inventory_statements.h"
#include "services/inventory/handlers.h"

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {INVENTORY_QUEUE, FROM_QUEUE, inventory_handle_queue},
        {INVENTORY_CHANGES, FROM_CALLS, inventory_handle_changes},
        {INVENTORY_READS, FROM_CALLS, inventory_handle_reads},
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
