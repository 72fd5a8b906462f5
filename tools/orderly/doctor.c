#include "tools/operations/doctor/doctor.h"
#include "common/messaging/bus.h"
#include "common/telemetry/log.h"
#include "services/payment-callback/providers/registry.h"
#include "tools/orderly/commands.h"

static struct {
    int connections;
    gboolean as_json;
} given;

static const GOptionEntry options[] = {
    {"connections", 0, 0, G_OPTION_ARG_INT, &given.connections,
     "The connection budget that each Postgres server must allow", "N"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.as_json, "Print a JSON list", NULL},
    {0},
};

static bool run(const struct invocation *call, struct error *err) {
    struct examination examination = {call->arena, given.connections};
    g_setenv("ORDERLY_LOG_LEVEL", "error", true); /* the broker's client would say what the findings do */
    if (!settings_load(log_settings, err) || !settings_load(db_settings, err))
        return false;
    examine_databases(&examination);
    examine_broker(&examination);
    examine_providers(&examination);
    examine_certificate(&examination, "ORDERLY_TLS_CERT_FILE");
    examine_certificate(&examination, "ORDERLY_NATS_CERT_FILE");

    int64_t grave = 0;
    json_auto_t *list = json_array();
    EACH (finding, examination.findings) {
        const char *level = finding->is_grave ? "error" : "warning";
        g_autofree char *text = g_utf8_make_valid(finding->text, -1);
        grave += finding->is_grave;
        json_array_append_new(list, json_pack("{ss ss ss}", "level", level, "subject", finding->subject, "text", text));
        if (!given.as_json)
            printf("%-8s %s: %s\n", level, finding->subject, text);
    }
    if (given.as_json)
        print_json(list, JSON_INDENT(2));
    else if (grave == 0)
        puts("Ready for a sale.");
    return grave == 0 ||
           error_set(err, "%" G_GINT64_FORMAT " error%s to put right before a sale", grave, plural(grave));
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check a deployment before a sale",
    .options = options,
    .settings = {schema_url_settings, bus_settings, provider_settings},
    .run = run,
};
