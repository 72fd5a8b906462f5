#include "tests/unit/gateway/tokens.h"

#include <jansson.h>

struct claim_rules test_rules;

static void release_key(void *key) {
    cjose_jwk_release(key);
}

static cjose_jwk_t *keep(cjose_jwk_t *key) {
    ck_assert_ptr_nonnull(key);
    return arena_defer(test_arena, release_key, key);
}

cjose_jwk_t *secret_key(const char *secret) {
    return keep(cjose_jwk_create_oct_spec((const uint8_t *)secret, strlen(secret), NULL));
}

cjose_jwk_t *new_rsa_key(size_t bits) {
    return keep(cjose_jwk_create_RSA_random(bits, NULL, 0, NULL));
}

cjose_jwk_t *new_ec_key(void) {
    return keep(cjose_jwk_create_EC_random(CJOSE_JWK_EC_P_256, NULL));
}

static char *with_double_quotes(const char *json) {
    return g_strdelimit(arena_text(test_arena, json), "'", '"');
}

const char *jwk_text(const cjose_jwk_t *key, const char *extra) {
    const bool is_secret = cjose_jwk_get_kty(key, NULL) == CJOSE_JWK_KTY_OCT;
    json_auto_t *jwk = json_loads(arena_defer(test_arena, free, cjose_jwk_to_json(key, is_secret, NULL)), 0, NULL);
    ck_assert_int_eq(json_object_update_new(jwk, json_loads(with_double_quotes(extra), 0, NULL)), 0);
    return arena_defer(test_arena, free, json_dumps(jwk, 0));
}

const char *jwks_text(const char **jwks) {
    g_autofree char *joined = g_strjoinv(",", (char **)jwks);
    return arena_printf(test_arena, "{\"keys\":[%s]}", joined);
}

const char *base64url(const char *json) {
    char *encoded = NULL;
    size_t length = 0;
    ck_assert(cjose_base64url_encode((uint8_t *)with_double_quotes(json), strlen(json), &encoded, &length, NULL));
    return arena_defer(test_arena, free, encoded);
}

const char *signed_token(const cjose_jwk_t *key, const char *header, const char *claims) {
    json_auto_t *members = json_loads(with_double_quotes(header), 0, NULL);
    cjose_jws_t *jws = cjose_jws_sign(key, members, (uint8_t *)with_double_quotes(claims), strlen(claims), NULL);
    const char *token = NULL;
    ck_assert(jws && cjose_jws_export(jws, &token, NULL));
    token = arena_text(test_arena, token);
    cjose_jws_release(jws);
    return token;
}

static void drop_verifier(void *verifier) {
    verifier_drop(verifier);
}

struct verifier *new_verifier(const struct verifier *settings) {
    struct verifier *verifier = arena_copy(test_arena, settings, sizeof *settings);
    const char **texts[] = {&verifier->secret, &verifier->jwks_file, &verifier->jwks_url, &verifier->jwks_ca_file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : "";
    verifier->jwks_refresh = MINUTES(5);
    verifier->kind = verifier->kind ? verifier->kind : &buyer_token_kind;
    test_rules = (struct claim_rules){"", "", .groups_claim = "groups", .person_claim = ""};
    return arena_defer(test_arena, drop_verifier, verifier);
}

struct verifier *open_verifier(struct verifier *verifier) {
    struct error err = {0};
    ck_assert_msg(verifier_open(verifier, &err), "%s", err.message);
    return verifier;
}

const char *verdict(struct verifier *verifier, const char *token) {
    json_t *claims = NULL;
    struct identity identity = {"ada"};
    const Problem *problem = verifier_check(verifier, test_arena, token, &claims);
    if (!problem)
        problem = verifier->kind->is_quote
                      ? claims_check_quote(test_arena, &test_rules, claims, "ada", NOW, &(struct quote){0})
                      : claims_check_token(test_arena, &test_rules, claims, NOW, &identity);
    if (!problem)
        return identity.buyer;
    return arena_printf(test_arena, "%s: %s", pb_enum_name(&problem__code__descriptor, problem->code).text,
                        problem->detail);
}
