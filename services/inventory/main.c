#include "common/base/clock.h"
#include "common/domain/addresses.h"
#include "common/service/service.h"
#include "services/inventory/handlers/handlers.h"
#include "services/inventory/store/migrations.h"
#include "services/inventory/store/sql.h"

enum { HOUSEKEEPING_EVERY_MS = 200 };

static bool start(struct service *service, G_GNUC_UNUSED struct error *err) {
    service->context = arena_alloc(&service->arena, sizeof(struct housekeeping));
    return true;
}

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {INVENTORY_QUEUE, FROM_QUEUE, &inventory_queue_handlers},
        {INVENTORY_CHANGES, FROM_CALLS, &inventory_change_handlers},
        {INVENTORY_READS, FROM_CALLS, &inventory_read_handlers},
        {INVENTORY_ENTRIES, FROM_CALLS, &inventory_entry_handlers},
        {"housekeeping", FROM_CLOCK, .run = inventory_housekeeping, .pause = HOUSEKEEPING_EVERY_MS},
        {0},
    };
    const struct service_spec spec = {
        .name = "inventory",
        .summary = "Keeps SKUs and their counts, and holds stock for orders.",
        .settings = {housekeeping_settings},
        .schema = "inventory",
        .database_setting = "ORDERLY_INVENTORY_DATABASE_URL",
        .migrations = inventory_migrations,
        .statements = inventory_statements,
        .sender = INVENTORY_SENDER,
        .makes_announcements = true,
        .lanes = lanes,
        .start = start,
    };
    return service_main(argc, argv, &spec);
}
