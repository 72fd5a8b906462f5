#include "tools/operations/shard/move.h"
#include "tools/orderly/commands.h"

static gboolean forgets_events;
static guint64 number;

static const GOptionEntry options[] = {
    {"forget-events", 0, 0, G_OPTION_ARG_NONE, &forgets_events,
     "Take its events out of the feed before they are 7 days old", NULL},
    {0},
};

static bool read_options(const struct invocation *call, struct error *err) {
    return g_ascii_string_to_unsigned(call->operand, 10, 0, MAX_ORDER_DATABASES - 1, &number, NULL) ||
           error_set(err, "\"%s\" is not an order database's number", call->operand);
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    SCOPED(topology) topology = {0};
    if (!topology_take_charge(&topology, err) || !topology_retire(&topology, (unsigned)number, forgets_events, err))
        return false;
    printf("Retired %s. Add %u to ORDERLY_RETIRED_DATABASES, and restart the order replicas once its outbox is empty.\n"
           "Then remove %s, and stop its server.\n",
           order_databases[number].name, (unsigned)number, order_databases[number].url_setting);
    return true;
}

const struct command shard_retire_command = {
    .name = "shard retire",
    .operand = "NUMBER",
    .summary = "Take an order database that has no shards out of the shop",
    .options = options,
    .settings = {schema_url_settings, admin_url_settings},
    .read_options = read_options,
    .run = run,
};
