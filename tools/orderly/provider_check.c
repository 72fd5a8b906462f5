#include "services/payment-callback/providers/registry.h"
#include "tools/development/up/stack.h"
#include "tools/development/up/up.h"
#include "tools/orderly/commands.h"

static bool is_not_configured(const struct invocation *call, struct error *err) {
    GString *names = arena_string(call->arena);
    EACH (provider, *providers_all())
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", provider->name);
    return error_set(err,
                     "no provider named \"%s\" is configured (there are: %s). %s are on when "
                     "their keys are set, and ORDERLY_PROVIDERS names the others",
                     call->operand, names->len ? names->str : "none", built_in_provider_names(", ", " and "));
}

static bool run(const struct invocation *call, struct error *err) {
    const bool is_default_stack = strcmp(call->dir, stack_default_dir(call->arena)) == 0;
    if (call->is_local && !(is_default_stack && provider_settings_are_given()) && !stack_adopt_settings(call->dir, err))
        return false;
    if (!settings_load(provider_settings, err) || !providers_load(err))
        return false;
    const struct provider *provider = providers_find(call->operand);
    if (!provider)
        return is_not_configured(call, err);
    if (!provider_check(provider, err))
        return error_wrap(err, "the call to %s failed", provider->name);
    printf("%s accepts the credentials. Callbacks were not tried.\n", provider->name);
    return true;
}

const struct command provider_check_command = {
    .name = "provider check",
    .operand = "NAME",
    .summary = "Prove a payment provider's credentials with one harmless call",
    .run = run,
};
