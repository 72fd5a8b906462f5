#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"

/* WeChat Pay publishes a certificate a day before it signs with it. */
#define FETCH_EVERY HOURS(1)

static int64_t fetch_keys(void *provider) {
    const struct provider *it = provider;
    struct error err;
    if (it->fetch_keys(it, &err))
        return FETCH_EVERY;
    log_warning("could not fetch a provider's certificates", LOG_TEXT("provider", it->name), LOG_ERROR(&err));
    return SECONDS(10);
}

void provider_keys_start(struct service *service) {
    EACH (provider, *providers_all()) {
        struct error err;
        if (!provider_check_expiry(provider, clock_now() + DAYS(30), &err))
            log_warning("a certificate is at or near its end", LOG_TEXT("provider", provider->name), LOG_ERROR(&err));
        if (provider->fetch_keys)
            service_add_task(service, (struct task){"keys", fetch_keys, NULL, provider});
    }
}
