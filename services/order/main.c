#include "common/domain/addresses.h"
#include "common/domain/limits.h"
#include "common/domain/place_deadline.h"
#include "common/service/service.h"
#include "services/order/handlers/handlers.h"
#include "services/order/rules/decision.h"
#include "services/order/store/fence.h"
#include "services/order/store/migrations.h"
#include "services/order/store/sql.h"

enum { PUBLISH_EVERY_MS = 50, HOUSEKEEPING_EVERY_MS = 1000, ANNOUNCE_EVERY_MS = 200 };

static struct policy policy;

static const struct setting order_settings[] = {
    {"ORDERLY_PAY_WINDOW", SETTING_DURATION, &policy.pay_window, "15m", MIN_PAY_WINDOW, MAX_PAY_WINDOW,
     .help = "How long a buyer has to pay. A SKU's `pay_window` overrides it; an order takes its lines' shortest."},
    {"ORDERLY_CLOSE_GRACE", SETTING_DURATION, &policy.close_grace, "30m", 100, DAYS(7),
     .help = "How long to wait for a provider to close an attempt before the order is cancelled without its answer."},
    {"ORDERLY_COMPLETE_AFTER", SETTING_DURATION, &policy.complete_after, "7d", 100, DAYS(365),
     .help = "How long after its last shipment an order completes by itself."},
    {"ORDERLY_KEEP_REJECTED", SETTING_DURATION, &policy.keep_rejected, "24h", MIN_KEEP_REJECTED, DAYS(3650),
     .help = "How long the record of a rejected order is kept. It is then deleted, and not archived."},
    {"ORDERLY_BUYER_CORRECTS_UNTIL", SETTING_CHOICE, &policy.buyer_corrects_until, "paid",
     .choices = (const char *const[]){[UNTIL_PAID] = "paid", [UNTIL_PICKING] = "picking", NULL},
     .help = "Until when a buyer may correct an order's addresses. Picking begins with `/prepare` or `/ship`."},
    {0},
};

static const char *urls[MAX_ORDER_DATABASES], *retired_numbers;
static bool is_retired[MAX_ORDER_DATABASES];

static const struct setting database_settings[] = {
    {"ORDERLY_ORDER_DATABASE_URL", SETTING_SECRET, &urls[0], "",
     .help = "The Postgres URL of order database 0, with a role of its own. A replica serves the databases whose URLs "
             "it is given, and needs at least one."},
    {"ORDERLY_ORDER_DATABASE_<N>_URL", SETTING_PATTERN, .fallback = "",
     .help = "The same for order database N, from 1 to 15, and a secret too."},
    {"ORDERLY_RETIRED_DATABASES", SETTING_TEXT, &retired_numbers, "",
     .help = "The numbers of retired order databases, separated by commas. Database 0 takes their late timers and "
             "payments."},
    {0},
};

static bool configure(struct error *err) {
    policy.place_deadline = place_deadline;
    g_auto(GStrv) numbers = g_strsplit(retired_numbers, ",", -1);
    for (char **each = numbers; *each; each++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*each), 10, 1, MAX_ORDER_DATABASES - 1, &number, NULL))
            return error_set(err, "ORDERLY_RETIRED_DATABASES must be numbers from 1 to 15, separated by commas");
        is_retired[number] = true;
    }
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
    const char *const *at = database->lanes;
    const struct lane_spec lanes[] = {
        {at[ORDER_PLACEMENTS], FROM_QUEUE, &order_placement_handlers, .context = &policy},
        {at[ORDER_SAGA], FROM_QUEUE, &order_saga_handlers, .context = &policy},
        {at[ORDER_TIMERS], FROM_QUEUE, &order_saga_handlers, .context = &policy},
        {at[ORDER_POLLS], FROM_CALLS, &order_poll_handlers, .context = &policy},
        {at[ORDER_CHECKS], FROM_CALLS, &order_check_handlers},
        {at[ORDER_CHANGES], FROM_CALLS, &order_change_handlers, .context = &policy},
        {at[ORDER_READS], FROM_CALLS, &order_read_handlers},
        {at[ORDER_SEARCHES], FROM_CALLS, &order_read_handlers},
        {"events", FROM_CLOCK, .run = order_publish_events, .pause = PUBLISH_EVERY_MS, .waits_for_broker = true},
        {"housekeeping", FROM_CLOCK, .run = order_housekeeping, .pause = HOUSEKEEPING_EVERY_MS, .context = &policy},
        {"index", FROM_CLOCK, .run = order_index, .pause = HOUSEKEEPING_EVERY_MS},
        {"ownership", FROM_CLOCK, .run = fence_announce, .pause = ANNOUNCE_EVERY_MS},
        {0},
    };
    LIST(struct lane_spec) all = {0};
    for (size_t number = 1; database->number == 0 && number < MAX_ORDER_DATABASES; number++)
        for (enum order_lane lane = ORDER_SAGA; is_retired[number] && lane <= ORDER_TIMERS; lane++)
            LIST_ADD(&service->arena, all,
                     (struct lane_spec){order_databases[number].lanes[lane], FROM_QUEUE, &order_saga_handlers,
                                        .context = &policy});
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++)
        LIST_ADD(&service->arena, all, lanes[i]);
    return service_add_database(
        service, &(struct service_database){database->name, urls[database->number], database->sender, all.at}, err);
}

static bool start(struct service *service, struct error *err) {
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++)
        if (*urls[number] && !is_retired[number] && !serve(service, &order_databases[number], err))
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
