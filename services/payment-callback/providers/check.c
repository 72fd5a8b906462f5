#include "services/payment-callback/providers/registry.h"

bool provider_check_expiry(const struct provider *provider, int64_t time, struct error *err) {
    return !provider->expiring_setting || provider->expires_at > time ||
           error_set(err, "the certificate in %s %s %s", provider->expiring_setting,
                     provider->expires_at > clock_now() ? "expires at" : "expired at",
                     time_format(provider->expires_at).text);
}

bool provider_check(const struct provider *provider, struct error *err) {
    uint8_t random[8];
    char hex[2 * sizeof random + 1];
    random_fill(random, sizeof random);
    SCOPED(arena) arena = {0};
    struct call call = {.arena = &arena, .provider = provider, .now = clock_now()};
    call.attempt = (struct attempt){.id = arena_printf(&arena, "check_%s", hex_encode(hex, random, sizeof random)),
                                    .created_at = call.now,
                                    .called_at = call.now};

    if (!provider_check_expiry(provider, call.now, err) ||
        (provider->fetch_keys && !provider->fetch_keys(provider, err)))
        return false;
    for (const struct http_call *request = provider->kind->check(&call, NULL); request;) {
        const struct http_reply reply = http_fetch(&arena, &provider_http, request);
        if (reply.failure)
            return error_set(err, "%s", reply.failure);
        call.replies++;
        request = provider->kind->check(&call, &reply);
    }
    const bool is_proven = call.result.outcome == OUTCOME_ANSWERED || call.result.outcome == OUTCOME_NOT_FOUND;
    return is_proven || error_set(err, "%s", call.result.cause);
}
