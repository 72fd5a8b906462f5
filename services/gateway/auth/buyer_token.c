#include "services/gateway/auth/buyer_token.h"

#include "services/gateway/auth/verifier.h"

enum { LOOK_EVERY_MS = 50 };

static struct verifier verifier;

const struct setting buyer_token_settings[] = {
    {"ORDERLY_JWT_SECRET", SETTING_SECRET, &verifier.secret, "",
     .help = "The key of HS256 buyer tokens: the bytes of this text, at least 32."},
    {"ORDERLY_JWKS_FILE", SETTING_TEXT, &verifier.jwks_file, "",
     .help = "A JWKS file with keys of buyer tokens. Changes take effect within a second."},
    {"ORDERLY_JWKS_URL", SETTING_TEXT, &verifier.jwks_url, "",
     .help = "Where to fetch a JWKS with keys of buyer tokens: `https`, or `http` on loopback."},
    {"ORDERLY_JWKS_CA_FILE", SETTING_TEXT, &verifier.jwks_ca_file, "",
     .help = "A PEM file of authorities to trust for that URL, besides those in `/etc/ssl/certs`."},
    {"ORDERLY_JWKS_REFRESH", SETTING_DURATION, &verifier.jwks_refresh, "5m", SECONDS(1), DAYS(1),
     .help = "How often that URL is fetched, and so how long a withdrawn key may still work."},
    {"ORDERLY_JWT_ISSUER", SETTING_TEXT, &verifier.claims.issuer, "",
     .help = "If set, the `iss` that buyer tokens must have."},
    {"ORDERLY_JWT_AUDIENCE", SETTING_TEXT, &verifier.claims.audience, "",
     .help = "If set, the `aud` that buyer tokens must have or list."},
    {"ORDERLY_JWT_LEEWAY", SETTING_DURATION, &verifier.claims.leeway, "5s", 0, MINUTES(5),
     .help = "How far the shop's clock may differ from the gateway's, for `exp` and `nbf`."},
    {0},
};

static int64_t keep_fresh(void *source) {
    key_source_refresh(source, clock_monotonic());
    return LOOK_EVERY_MS;
}

bool buyer_tokens_load(struct error *err) {
    return verifier_open(&verifier, err);
}

void buyer_tokens_keep_fresh(struct service *service) {
    /* A thread each, so that a slow URL does not delay a change to the file. */
    for (size_t i = 0; i < verifier.source_count; i++)
        if (verifier.sources[i].read)
            service_add_task(service, (struct task){"buyer-keys", keep_fresh, .context = &verifier.sources[i]});
}

Problem *buyer_token_verify(struct arena *arena, const char *token, int64_t now, const char **buyer) {
    return verifier_check(&verifier, arena, token, now, buyer);
}

struct jwt_key buyer_tokens_key(void) {
    return (struct jwt_key){verifier.secret, verifier.claims.issuer, verifier.claims.audience};
}
