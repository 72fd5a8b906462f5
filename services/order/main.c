#include "common/domain/addresses.h"
#include "common/domain/bounds.h"
#include "common/domain/place_deadline.h"
#include "common/service.h"
#include "order_migrations.h"
#include "order_statements.h"
#include "services/order/fence.h"
#include "services/order/handlers.h"
#include "services/order/rules/step.h"

enum { PUBLISH_EVERY_MS = 50, KEEP_HOUSE_EVERY_MS = 1000, ANNOUNCE_EVERY_MS = 200 };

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

static const char *urls[MAX_ORDER_DATABASES];

static const struct setting database_settings[] = {
    {"ORDERLY_ORDER_DATABASE_URL", SETTING_SECRET, &urls[0], "",
     .help = "The Postgres URL of order database 0, with a role of its own. A replica serves the databases whose URLs "
             "it is given, and needs at least one."},
    {"ORDERLY_ORDER_DATABASE_<N>_URL", SETTING_PATTERN, .fallback = "",
     .help = "The same for order database N, from 1 to 15, and a secret too."},
    {0},
};

static bool configure(struct error *err) {
    policy.place_deadline = place_deadline;
    bool has_database = false;
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        const struct setting url[] = {{order_databases[number].url_setting, SETTING_SECRET, &urls[number], ""}, {0}};
        if (!settings_load(url, err))
            return false;
        has_database |= *urls[number] != '\0';
    }
    return has_database ||
           error_set(err, "ORDERLY_ORDER_DATABASE_URL is not set, nor any ORDERLY_ORDER_DATABASE_<N>_URL");
}

static bool serve(struct service *service, const struct order_database *database, struct error *err) {
    const struct lane_spec lanes[] = {
        {database->placements, FROM_QUEUE, order_handle_placements, .context = &policy},
        {database->saga, FROM_QUEUE, order_handle_saga, .context = &policy},
        {database->timers, FROM_QUEUE, order_handle_saga, .context = &policy},
        {database->polls, FROM_CALLS, order_handle_polls, .context = &policy},
        {database->checks, FROM_CALLS, order_handle_checks},
        {database->changes, FROM_CALLS, order_handle_changes, .context = &policy},
        {database->reads, FROM_CALLS, order_handle_reads},
        {database->searches, FROM_CALLS, order_handle_reads},
        {"events", FROM_CLOCK, order_publish_events, PUBLISH_EVERY_MS},
        {"housekeeping", FROM_CLOCK, order_keep_house, KEEP_HOUSE_EVERY_MS, &policy},
        {"ownership", FROM_CLOCK, fence_announce, ANNOUNCE_EVERY_MS},
        {0},
    };
    return service_add_database(
        service, &(struct service_database){database->name, urls[database->number], database->sender, lanes}, err);
}

static bool start(struct service *service, struct error *err) {
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        if (*urls[number] && !serve(service, &order_databases[number], err))
            return false;
    return true;
}

int main(int argc, char **argv) {
    const struct service_spec spec = {
        .name = "order",
        .summary = "Keeps orders: idempotency, the state machine, history and events.",
        .settings = {database_settings, order_settings, place_deadline_settings},
        .schema = "orders",
        .migrations = order_migrations,
        .statements = order_statements,
        .makes_announcements = true,
        .configure = configure,
        .start = start,
    };
    return service_main(argc, argv, &spec);
}
