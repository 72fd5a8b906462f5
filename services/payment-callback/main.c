#include "common/domain/addresses.h"
#include "common/http/tls.h"
#include "common/service/service.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/migrations.h"
#include "services/payment-callback/store/sql.h"

static bool configure(struct error *err) {
    return providers_load(err) && providers_can_call_back(err);
}

static bool start(struct service *service, struct error *err) {
    if (!callback_port_start(service, err))
        return false;
    provider_jobs_start(service);
    provider_keys_start(service);
    return true;
}

int main(int argc, char **argv) {
    const struct lane_spec lanes[] = {
        {PAYMENT_QUEUE, FROM_QUEUE, &payment_queue_handlers},
        {PAYMENT_CALLS, FROM_CALLS, &payment_call_handlers},
        {"housekeeping", FROM_CLOCK, .run = housekeeping_run, .pause = SECONDS(5)},
        {0},
    };
    const struct service_spec spec = {
        .name = "payment-callback",
        .summary = "Carries out payment attempts and refunds at providers, and takes their callbacks.",
        .settings = {callback_port_settings, provider_settings, built_in_provider_settings(), provider_job_settings,
                     provider_http_settings, tls_settings},
        .schema = "payment",
        .database_setting = "ORDERLY_PAYMENT_DATABASE_URL",
        .migrations = payment_migrations,
        .statements = payment_statements,
        .sender = PAYMENT_SENDER,
        .lanes = lanes,
        .configure = configure,
        .start = start,
    };
    return service_main(argc, argv, &spec);
}
