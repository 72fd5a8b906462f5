#include "services/gateway/auth/signatures.h"

#include "services/gateway/auth/verifier.h"

const struct jws_kind buyer_token_kind = {"token",
                                          "ORDERLY_JWT_SECRET",
                                          "ORDERLY_JWKS_FILE",
                                          "ORDERLY_JWKS_URL",
                                          .max_length = 8192,
                                          .refusal = PROBLEM__CODE__UNAUTHENTICATED};
const struct jws_kind quote_kind = {"quote",
                                    "ORDERLY_QUOTE_SECRET",
                                    "ORDERLY_QUOTE_JWKS_FILE",
                                    "ORDERLY_QUOTE_JWKS_URL",
                                    .is_quote = true,
                                    .max_length = 49152,
                                    .refusal = PROBLEM__CODE__INVALID_QUOTE};

static struct verifier tokens = {.kind = &buyer_token_kind}, quotes = {.kind = &quote_kind};
static struct claim_rules rules;
static const char *conditions;

const struct setting signature_settings[] = {
    {"ORDERLY_JWT_SECRET", SETTING_SECRET, &tokens.secret, "",
     .help = "The key of HS256 buyer tokens: the bytes of this text, at least 32."},
    {"ORDERLY_JWKS_FILE", SETTING_TEXT, &tokens.jwks_file, "",
     .help = "A JWKS file with keys of buyer tokens. Changes take effect within a second."},
    {"ORDERLY_JWKS_URL", SETTING_TEXT, &tokens.jwks_url, "",
     .help = "Where to fetch a JWKS with keys of buyer tokens: `https`, or `http` on loopback."},
    {"ORDERLY_JWKS_CA_FILE", SETTING_TEXT, &tokens.jwks_ca_file, "",
     .help = "A PEM file of authorities to trust for a JWKS URL, besides those in `/etc/ssl/certs`."},
    {"ORDERLY_JWKS_REFRESH", SETTING_DURATION, &tokens.jwks_refresh, "5m", SECONDS(1), DAYS(1),
     .help = "How often a JWKS URL is fetched, and so how long a withdrawn key may still work."},
    {"ORDERLY_JWT_ISSUER", SETTING_TEXT, &rules.issuer, "", .help = "If set, the `iss` that buyer tokens must have."},
    {"ORDERLY_JWT_AUDIENCE", SETTING_TEXT, &rules.audience, "",
     .help =
         "If set, the `aud` that buyer tokens must have or list. A token without `aud` may have it as `client_id`."},
    {"ORDERLY_JWT_LEEWAY", SETTING_DURATION, &rules.leeway, "5s", 0, MINUTES(5),
     .help = "How far the shop's clock may differ from the gateway's, for `exp` and `nbf`."},
    {"ORDERLY_JWT_REQUIRE", SETTING_TEXT, &conditions, "",
     .help = "Conditions on a buyer token's claims, separated by commas: `name`, `name=value` or `name!=value`."},
    {"ORDERLY_JWT_GROUPS_CLAIM", SETTING_TEXT, &rules.groups_claim, "groups",
     .help = "The claim that lists a buyer's groups, for sales that ask for one."},
    {"ORDERLY_JWT_PERSON_CLAIM", SETTING_TEXT, &rules.person_claim, "",
     .help = "If set, a sale's limits, entries and draw go by this claim, such as a verified phone number."},
    {"ORDERLY_QUOTE_SECRET", SETTING_SECRET, &quotes.secret, "",
     .help = "The key of HS256 quotes: the bytes of this text, at least 32."},
    {"ORDERLY_QUOTE_JWKS_FILE", SETTING_TEXT, &quotes.jwks_file, "", .help = "A JWKS file with keys of quotes."},
    {"ORDERLY_QUOTE_JWKS_URL", SETTING_TEXT, &quotes.jwks_url, "",
     .help = "Where to fetch a JWKS with keys of quotes."},
    {0},
};

bool signatures_load(struct error *err) {
    static struct arena arena;
    if (!*tokens.secret && !*tokens.jwks_file && !*tokens.jwks_url)
        return error_set(err, "buyer tokens need a key: set ORDERLY_JWT_SECRET, ORDERLY_JWKS_FILE or ORDERLY_JWKS_URL");
    if (!claim_conditions_parse(&arena, conditions, &rules))
        return error_set(err, "ORDERLY_JWT_REQUIRE has a condition that names no claim");
    quotes.jwks_ca_file = tokens.jwks_ca_file;
    quotes.jwks_refresh = tokens.jwks_refresh;
    return verifier_open(&tokens, err) && verifier_open(&quotes, err);
}

void signatures_keep_fresh(struct service *service) {
    verifier_keep_fresh(&tokens, service);
    verifier_keep_fresh(&quotes, service);
}

Problem *buyer_token_verify(struct arena *arena, const char *token, int64_t now, struct identity *identity) {
    json_t *claims = NULL;
    Problem *problem = verifier_check(&tokens, arena, token, &claims);
    return problem ? problem : claims_check_token(arena, &rules, claims, now, identity);
}

Problem *quote_verify(struct arena *arena, const char *jws, const char *buyer, int64_t now, struct quote *quote) {
    json_t *claims = NULL;
    if (!quotes.source_count)
        return PROBLEM(arena, INVALID_QUOTE,
                       "This shop has no key for quotes. It needs ORDERLY_QUOTE_SECRET or a key set.");
    Problem *problem = verifier_check(&quotes, arena, jws, &claims);
    return problem ? problem : claims_check_quote(arena, &rules, claims, buyer, now, quote);
}

struct jwt_key buyer_tokens_key(void) {
    return (struct jwt_key){tokens.secret, rules.issuer, rules.audience};
}

const char *quote_secret(void) {
    return quotes.secret;
}

bool tokens_name_persons(void) {
    return *rules.person_claim;
}
