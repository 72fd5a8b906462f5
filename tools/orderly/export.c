#include "tools/operations/export.h"
#include "tools/orderly/commands.h"

#include <string.h>

static struct { char *format, *from, *to, *timezone; } given;
static struct export export;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_STRING, &given.format, "What to print (csv)", "csv|jsonl"},
    {"from", 0, 0, G_OPTION_ARG_STRING, &given.from, "The first day, or a time", "DATE"},
    {"to", 0, 0, G_OPTION_ARG_STRING, &given.to, "The last day, or the time before which to stop", "DATE"},
    {"timezone", 0, 0, G_OPTION_ARG_STRING, &given.timezone, "Of those days, as in Europe/Berlin (UTC)", "ZONE"},
    {0},
};

static bool read_bound(const char *option, const char *text, GTimeZone *zone, int days_later, int64_t *time,
                       struct error *err) {
    if (!text || time_parse(text, time))
        return true;
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", NULL);
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(midnight, zone);
    g_autoptr(GDateTime) bound = day ? g_date_time_add_days(day, days_later) : NULL;
    *time = bound ? SECONDS(g_date_time_to_unix(bound)) : 0;
    return *time > 0 ||
           error_set(err, "%s is \"%s\", but must be like 2026-11-27 or 2026-11-27T09:00:00Z", option, text);
}

static bool read_options(const struct invocation *call, struct error *err) {
    GTimeZone *zone = zone_named(call->arena, given.timezone ? given.timezone : "UTC");
    export = (struct export){stdout, .is_json = g_strcmp0(given.format, "jsonl") == 0};
    if (given.format && !export.is_json && strcmp(given.format, "csv") != 0)
        return error_set(err, "--format is \"%s\", but must be csv or jsonl", given.format);
    if (!zone)
        return error_set(err, "--timezone is \"%s\", but must be like Europe/Berlin, UTC or +08:00", given.timezone);
    return read_bound("--from", given.from, zone, 0, &export.from, err) &&
           read_bound("--to", given.to, zone, 1, &export.to, err);
}

static bool export_orders(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return export_write(&admin_api, &export, err);
}

static bool export_money(const struct invocation *call, struct error *err) {
    export.is_of_money = true;
    return export_orders(call, err);
}

const struct command export_orders_command = {
    .name = "export orders",
    .summary = "Print a row for each line of each order",
    .options = options,
    .settings = {admin_api_settings},
    .read_options = read_options,
    .run = export_orders,
};

const struct command export_money_command = {
    .name = "export money",
    .summary = "Print a row for each charge and refund",
    .options = options,
    .settings = {admin_api_settings},
    .read_options = read_options,
    .run = export_money,
};
