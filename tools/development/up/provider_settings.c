/* The providers of a local stack: those that `orderly up` was given, and the sandbox. The stack keeps their settings,
 * so that commands in another terminal reach the same ones. */
#include "tools/development/up/up.h"

#include "services/payment-callback/providers/registry.h"

static json_t *settings_in(char **environment) {
    g_autofree char *built_ins = g_ascii_strup(built_in_provider_names("|", "|"), -1);
    g_autofree char *pattern = g_strdup_printf("^ORDERLY_(PROVIDERS|CALLBACK_URL|(PROVIDER|%s)_\\w+)=.", built_ins);
    json_t *settings = json_object();
    for (char **entry = environment; *entry; entry++) {
        if (!g_regex_match_simple(pattern, *entry, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            continue;
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        g_autofree char *path = g_str_has_suffix(pair[0], "_FILE") ? g_canonicalize_filename(pair[1], NULL) : NULL;
        json_object_set_new(settings, pair[0], json_string(path ? path : pair[1]));
    }
    return settings;
}

static void add_sandbox(const struct plan *plan, json_t *settings) {
    const char *given = member_text(settings, "ORDERLY_PROVIDERS");
    g_auto(GStrv) names = g_strsplit_set(given, ", ", -1);
    if (!g_strv_contains((const char *const *)names, "sandbox"))
        json_object_set_new(settings, "ORDERLY_PROVIDERS", json_sprintf("%s%ssandbox", given, *given ? "," : ""));
    const char *const own[][2] = {
        {"ORDERLY_PROVIDER_SANDBOX_URL", plan_http_url(plan, 0, PORT_SANDBOX)},
        {"ORDERLY_PROVIDER_SANDBOX_API_KEY", member_text(plan->secrets, "sandbox_api_key")},
        {"ORDERLY_PROVIDER_SANDBOX_WEBHOOK_SECRET", member_text(plan->secrets, "sandbox_webhook")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        json_object_set_new(settings, own[i][0], json_string(own[i][1]));
        json_object_del(settings, arena_printf(plan->arena, "%s_FILE", own[i][0]));
    }
}

json_t *provider_settings_of_stack(const struct plan *plan) {
    json_t *settings = settings_in(plan->inherited);
    add_sandbox(plan, settings);
    if (!json_object_get(settings, "ORDERLY_CALLBACK_URL"))
        json_object_set_new(settings, "ORDERLY_CALLBACK_URL", json_string(plan_http_url(plan, 0, PORT_CALLBACK)));
    return settings;
}

bool provider_settings_are_given(void) {
    g_auto(GStrv) environment = g_get_environ();
    json_auto_t *settings = settings_in(environment);
    return json_object_size(settings) > 0;
}
