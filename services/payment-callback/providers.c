#include "services/payment-callback/providers.h"

#include "services/payment-callback/generic/generic.h"

static struct arena kept_until_exit;
static provider_list providers;
static const char *generic_names;

const struct setting provider_settings[] = {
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

bool providers_load(struct error *err) {
    g_auto(GStrv) names = g_strsplit(generic_names, ",", -1);
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple("^[a-z][a-z0-9_]{0,31}$", g_strstrip(*name), G_REGEX_RAW, 0))
            return error_set(
                err, "ORDERLY_PROVIDERS has \"%s\", but a name is a letter and up to 31 more of a-z, 0-9 and _", *name);
        if (providers_find(*name))
            return error_set(err, "ORDERLY_PROVIDERS has \"%s\" twice", *name);
        struct provider provider = {.name = arena_text(&kept_until_exit, *name)};
        if (!generic_configure(&kept_until_exit, &provider, err))
            return false;
        LIST_ADD(&kept_until_exit, providers, provider);
    }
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
