#include "services/payment-callback/providers/registry.h"

#include "common/base/shadow.h"
#include "services/payment-callback/providers/adapter.h"

#include <errno.h>
#include <unistd.h>

#define BUILT_IN(name) extern const struct provider_kind name##_kind;
#include "services/payment-callback/providers/built_in.inc"
#undef BUILT_IN

static const struct provider_kind *const built_ins[] = {
#define BUILT_IN(name) &name##_kind,
#include "services/payment-callback/providers/built_in.inc"
    NULL};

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

typedef LIST(const char *) name_list;

static struct arena kept_until_exit;
static provider_list providers;
static const char *generic_names, *callback_url;
static char callback_url_help[512];

const struct setting provider_settings[] = {
    {"ORDERLY_CALLBACK_URL", SETTING_TEXT, &callback_url, "", .help = callback_url_help},
    {"ORDERLY_PROVIDERS", SETTING_TEXT, &generic_names, "",
     .help = "The names of the providers that speak the generic protocol, separated by commas."},
    {"ORDERLY_PROVIDER_<NAME>_URL", SETTING_PATTERN, .help = "The base URL of that provider's API."},
    {"ORDERLY_PROVIDER_<NAME>_API_KEY", SETTING_PATTERN,
     .help = "The bearer token for that API. A secret, also read from the file that the name with _FILE gives."},
    {"ORDERLY_PROVIDER_<NAME>_WEBHOOK_SECRET", SETTING_PATTERN,
     .help = "The `whsec_…` secret that signs its callbacks, or several separated by commas. Also read from a _FILE."},
    {"ORDERLY_PROVIDER_<NAME>_ACTION", SETTING_PATTERN, .fallback = "redirect",
     .help = "What a buyer does with its `pay_url`: `redirect`, or `qr` to scan it."},
    {"ORDERLY_PROVIDER_<NAME>_RATE", SETTING_PATTERN, .fallback = "0",
     .help = "The new payments a second that it takes from all replicas; 0 for no limit."},
    {0},
};

static const char *join(name_list names, const char *separator, const char *last_separator) {
    GString *text = arena_string(&kept_until_exit);
    for (size_t i = 0; i < names.count; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                ? ""
                               : i + 1 < names.count ? separator
                                                     : last_separator,
                               names.at[i]);
    return text->str;
}

/* Fills in what the tables of settings cannot compute. */
__attribute__((constructor)) static void describe_callback_url(void) {
    name_list titles = {0};
    for (const struct provider_kind *const *kind = built_ins; *kind; kind++)
        if ((*kind)->needs_callback_url)
            LIST_ADD(&kept_until_exit, titles, (*kind)->title);
    g_snprintf(callback_url_help, sizeof callback_url_help,
               "The public https URL that leads to ORDERLY_CALLBACK_LISTEN. %s need it.", join(titles, ", ", " and "));
}

const struct setting *built_in_provider_settings(void) {
    LIST(struct setting) all = {0};
    for (const struct provider_kind *const *kind = built_ins; *kind; kind++)
        for (const struct setting *setting = (*kind)->settings; setting->name; setting++)
            LIST_ADD(&kept_until_exit, all, *setting);
    LIST_ADD(&kept_until_exit, all, (struct setting){0});
    return all.at;
}

const char *built_in_provider_names(const char *separator, const char *last_separator) {
    name_list names = {0};
    for (const struct provider_kind *const *kind = built_ins; *kind; kind++)
        LIST_ADD(&kept_until_exit, names, (*kind)->name);
    return join(names, separator, last_separator);
}

const char *example_bill(void) {
    for (const struct provider_kind *const *kind = built_ins; *kind; kind++)
        if ((*kind)->bill_format->example_file)
            return arena_printf(&kept_until_exit, "%s=%s", (*kind)->name, (*kind)->bill_format->example_file);
    return "PROVIDER=FILE";
}

static const struct provider_kind *kind_of(const char *provider) {
    for (const struct provider_kind *const *kind = built_ins; *kind; kind++)
        if (strcmp((*kind)->name, provider) == 0)
            return *kind;
    return &generic_kind;
}

const struct bill_format *bill_format_of(const char *provider) {
    return kind_of(provider)->bill_format;
}

/* Any of its secrets turns a provider on, so that one that is half set up is an error rather than missing. */
static bool is_turned_on(const struct setting *settings) {
    for (; settings->name; settings++)
        if (settings->kind == SETTING_SECRET && **(const char **)settings->value)
            return true;
    return false;
}

static bool add_provider(const char *name, struct error *err) {
    struct provider provider = {.name = arena_text(&kept_until_exit, name),
                                .kind = kind_of(name),
                                .callback_url = arena_printf(&kept_until_exit, "%s/callbacks/%s", callback_url, name)};
    if (!provider.kind->configure(&kept_until_exit, &provider, err))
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
        if (kind_of(*name) != &generic_kind)
            return error_set(err,
                             "ORDERLY_PROVIDERS has \"%s\", which is built in and is on when its keys are set. "
                             "Leave it out, or give the bridge another name",
                             *name);
        if (providers_find(*name))
            return error_set(err, "ORDERLY_PROVIDERS has \"%s\" twice", *name);
        if (!add_provider(*name, err))
            return false;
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
    for (const struct provider_kind *const *kind = built_ins; *kind && !shadow_is_on(); kind++) {
        if (!settings_load((*kind)->settings, err))
            return false;
        if (is_turned_on((*kind)->settings) && !add_provider((*kind)->name, err))
            return false;
    }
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
