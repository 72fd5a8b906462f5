#include "common/domain/addresses.h"
#include "common/domain/place_deadline.h"
#include "common/http/tls.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/demo/routes.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/handlers/staff.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/loop.h"
#include "services/gateway/settings/settings.h"
#include "services/gateway/store/migrations.h"
#include "services/gateway/store/sql.h"

static bool configure(struct error *err) {
    return origins_load(gateway_settings.allowed_origins, err) && signatures_load(err) && webhooks_configure(err) &&
           (!gateway_settings.demo || demo_start(err));
}

static bool start(struct service *service, struct error *err) {
    signatures_keep_fresh(service);
    webhook_jobs_start(service);
    return webhook_feed_start(service, err) && loop_start(service, err);
}

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {STAFF_CALLS, FROM_CALLS, &staff_handlers},
        {BACK_OFFICE_CALLS, FROM_CALLS, &back_office_handlers},
        {0},
    };
    const struct service_spec spec = {
        .name = "gateway",
        .summary = "Serves the HTTP API to buyers and to staff.",
        .settings = {gateway_setting_list, place_deadline_settings, signature_settings, webhook_settings, tls_settings},
        .schema = "gateway",
        .database_setting = "ORDERLY_GATEWAY_DATABASE_URL",
        .migrations = gateway_migrations,
        .statements = gateway_statements,
        .lanes = lanes,
        .configure = configure,
        .start = start,
    };
    return service_main(argc, argv, &spec);
}
