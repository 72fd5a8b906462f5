#include "services/payment-callback/providers/providers.h"

#include "common/base/clock.h"
#include "common/base/shadow.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/alipay/alipay.h"
#include "services/payment-callback/providers/generic/generic.h"
#include "services/payment-callback/providers/stripe/stripe.h"
#include "services/payment-callback/providers/wechat/wechat.h"

#include <errno.h>
#include <unistd.h>

static const struct built_in {
    const char *name;
    const struct setting *settings;
    bool (*configure)(struct arena *arena, struct provider *provider, struct error *err);
} built_ins[] = {
    {"stripe", stripe_settings, stripe_configure},
    {"alipay", alipay_settings, alipay_configure},
    {"wechat", wechat_settings, wechat_configure},
};

struct http_client_options provider_http = {.user_agent = HTTP_USER_AGENT};

const struct setting provider_http_settings[] = {
    {"ORDERLY_PROVIDER_TIMEOUT", SETTING_DURATION, &provider_http.timeout, "10s", 100, MINUTES(2),
     .help = "How long to wait for a provider's reply before counting the outcome as unknown."},
    {"ORDERLY_PROVIDER_PROXY", SETTING_SECRET, &provider_http.proxy, "",
     .help = "The URL of a proxy for all calls to providers."},
    {"ORDERLY_PROVIDER_CA_FILE", SETTING_TEXT, &provider_http.ca_file, "",
     .help = "A PEM file of authorities to trust for all providers, besides those in `/etc/ssl/certs`."},
    {0},
};

static struct arena kept_until_exit;
static provider_list providers;
static const char *generic_names, *callback_url;

const struct setting provider_settings[] = {
    {"ORDERLY_CALLBACK_URL", SETTING_TEXT, &callback_url, "",
     .help = "The public https URL that leads to ORDERLY_CALLBACK_LISTEN. Alipay and WeChat Pay need it."},
    {"ORDERLY_PROVIDERS", SETTING_TEXT, &generic_names, "",
     .help = "The names of the providers that speak the generic protocol, separated by commas."},
    {"ORDERLY_PROVIDER_<NAME>_URL", SETTING_PATTERN, .help = "The base URL of that provider's API."},
    {"ORDERLY_PROVIDER_<NAME>_API_KEY", SETTING_PATTERN,
     .help = "The bearer token for that API. A secret, also read from the file that the name with _FILE gives."},
    {"ORDERLY_PROVIDER_<NAME>_WEBHOOK_SECRET", SETTING_PATTERN,
     .help = "The `whsec_…` secret that signs its callbacks, or several separated by commas. Also read from a _FILE."},
    {"ORDERLY_PROVIDER_<NAME>_ACTION", SETTING_PATTERN, .fallback = "redirect",
     .help = "What a buyer does with its `pay_url`: `redirect`, or `qr` to scan it."},
    {0},
};

/* Any of its secrets turns a provider on, so that one that is half set up is an error rather than missing. */
static bool is_turned_on(const struct setting *settings) {
    for (; settings->name; settings++)
        if (settings->kind == SETTING_SECRET && **(const char **)settings->value)
            return true;
    return false;
}

static bool add_built_in(const struct built_in *built_in, struct error *err) {
    if (!settings_load(built_in->settings, err))
        return false;
    if (!is_turned_on(built_in->settings))
        return true;
    struct provider provider = {.name = built_in->name,
                                .callback_url =
                                    arena_printf(&kept_until_exit, "%s/callbacks/%s", callback_url, built_in->name)};
    if (!built_in->configure(&kept_until_exit, &provider, err))
        return false;
    LIST_ADD(&kept_until_exit, providers, provider);
    return true;
}

static bool add_generic_ones(struct error *err) {
    g_auto(GStrv) names = g_strsplit(generic_names, ",", -1);
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple("^[a-z][a-z0-9_]{0,31}$", g_strstrip(*name), G_REGEX_RAW, 0))
            return error_set(
                err, "ORDERLY_PROVIDERS has \"%s\", but a name is a letter and up to 31 more of a-z, 0-9 and _", *name);
        for (size_t i = 0; i < G_N_ELEMENTS(built_ins); i++)
            if (strcmp(*name, built_ins[i].name) == 0)
                return error_set(err,
                                 "ORDERLY_PROVIDERS has \"%s\", which is built in and is on when its keys are set. "
                                 "Leave it out, or give the bridge another name",
                                 *name);
        if (providers_find(*name))
            return error_set(err, "ORDERLY_PROVIDERS has \"%s\" twice", *name);
        struct provider provider = {.name = arena_text(&kept_until_exit, *name)};
        if (!generic_configure(&kept_until_exit, &provider, err))
            return false;
        LIST_ADD(&kept_until_exit, providers, provider);
    }
    return true;
}

bool providers_load(struct error *err) {
    if (!settings_load(provider_http_settings, err))
        return false;
    if (*provider_http.ca_file && access(provider_http.ca_file, R_OK) != 0)
        return error_set(err, "could not read ORDERLY_PROVIDER_CA_FILE: %s", g_strerror(errno));
    if (*callback_url && !setting_read_url(&kept_until_exit, "ORDERLY_CALLBACK_URL", callback_url, &callback_url, err))
        return false;
    /* A shadow deployment may inherit the live one's settings, and must move no real money. */
    for (size_t i = 0; i < G_N_ELEMENTS(built_ins) && !shadow_is_on(); i++)
        if (!add_built_in(&built_ins[i], err))
            return false;
    return add_generic_ones(err);
}

bool providers_can_call_back(struct error *err) {
    EACH (provider, providers)
        if (provider->kind->needs_callback_url && !*callback_url)
            return error_set(err, "ORDERLY_CALLBACK_URL is not set, and %s must be told where to send callbacks",
                             provider->name);
    return true;
}

const provider_list *providers_all(void) {
    return &providers;
}

const struct provider *providers_find(const char *name) {
    EACH (provider, providers)
        if (strcmp(provider->name, name) == 0)
            return provider;
    return NULL;
}
