#include "common/domain/addresses.h"
#include "common/domain/bounds.h"
#include "common/domain/place_deadline.h"
#include "common/service.h"
#include "order_migrations.h"
#include "order_statements.h"
#include "services/order/events.h"
#include "services/order/handlers.h"
#include "services/order/rules/step.h"

enum { PUBLISH_EVERY_MS = 50, KEEP_HOUSE_EVERY_MS = 1000 };

static struct policy policy;

static const struct setting order_settings[] = {
    {"ORDERLY_PAY_WINDOW", SETTING_DURATION, &policy.pay_window, "15m", MIN_PAY_WINDOW, MAX_PAY_WINDOW,
     .help = "How long a buyer has to pay. A SKU's `pay_window` overrides it; an order takes its lines' shortest."},
    {"ORDERLY_CLOSE_GRACE", SETTING_DURATION, &policy.close_grace, "30m", 100, DAYS(7),
     .help = "How long to wait for a provider to close an attempt before the order is cancelled without its answer."},
    {"ORDERLY_COMPLETE_AFTER", SETTING_DURATION, &policy.complete_after, "7d", 100, DAYS(365),
     .help = "How long after its last shipment an order completes by itself."},
    {0},
};

static bool start(G_GNUC_UNUSED struct service *service, G_GNUC_UNUSED struct error *err) {
    policy.place_deadline = place_deadline;
    return true;
}

int main(int argc, char **argv) {
    const struct order_database *database = order_database_of_shard(0);
    const struct lane_spec lanes[] = {
        {database->placements, FROM_QUEUE, order_handle_placements, .context = &policy},
        {database->saga, FROM_QUEUE, order_handle_saga, .context = &policy},
        {database->timers, FROM_QUEUE, order_handle_saga, .context = &policy},
        {database->polls, FROM_CALLS, order_handle_polls, .context = &policy},
        {database->checks, FROM_CALLS, order_handle_checks},
        {database->changes, FROM_CALLS, order_handle_changes, .context = &policy},
        {database->reads, FROM_CALLS, order_handle_reads},
        {database->searches, FROM_CALLS, order_handle_reads},
        {"events", FROM_CLOCK, events_publish, PUBLISH_EVERY_MS},
        {"housekeeping", FROM_CLOCK, order_keep_house, KEEP_HOUSE_EVERY_MS, &policy},
        {0},
    };
    const struct service_spec spec = {
        .name = "order",
        .summary = "Keeps orders: idempotency, the state machine, history and events.",
        .settings = {order_settings, place_deadline_settings},
        .schema = "orders",
        .database_setting = "ORDERLY_ORDER_DATABASE_URL",
        .migrations = order_migrations,
        .statements = order_statements,
        .sender = database->sender,
        .makes_announcements = true,
        .lanes = lanes,
        .start = start,
    };
    return service_main(argc, argv, &spec);
}
