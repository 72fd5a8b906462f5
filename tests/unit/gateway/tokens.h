/* Keys and tokens for tests, and what a verifier makes of them. JSON is written with ' for ". */
#pragma once

#include "services/gateway/auth/signatures.h"
#include "services/gateway/auth/verifier.h"
#include "tests/support/unit.h"
#include <cjose/cjose.h>

#define SECRET "0123456789abcdef0123456789abcdef"
#define NOW SECONDS(1000)
#define GOOD_CLAIMS "{'sub':'ada','exp':2000}"

cjose_jwk_t *secret_key(const char *secret);
cjose_jwk_t *new_rsa_key(size_t bits);
cjose_jwk_t *new_ec_key(void);
/* The JWK that verifies for `key`, with the members of the object `extra`. */
const char *jwk_text(const cjose_jwk_t *key, const char *extra);
#define JWKS(...) jwks_text((const char *[]){__VA_OPT__(__VA_ARGS__, ) NULL})
const char *jwks_text(const char **jwks);

const char *base64url(const char *json);
const char *signed_token(const cjose_jwk_t *key, const char *header, const char *claims);

/* Fills in what `settings` leaves out. It lives as long as the test. */
struct verifier *new_verifier(const struct verifier *settings);
#define VERIFIER(...) open_verifier(new_verifier(&(struct verifier){__VA_ARGS__}))
struct verifier *open_verifier(struct verifier *verifier);
/* A new verifier resets them. */
extern struct claim_rules test_rules;
/* The buyer, or the problem as "code: detail". */
const char *verdict(struct verifier *verifier, const char *token);

#define expect_accepted(verifier, token) ck_assert_str_eq(verdict(verifier, token), "ada")
#define expect_refused(verifier, token, cause) expect_match(verdict(verifier, token), "unauthenticated: *" cause "*")
#define expect_retry(verifier, token) expect_match(verdict(verifier, token), "unavailable: *")
#define expect_match(text, pattern)                                                                                    \
    do {                                                                                                               \
        const char *actual = (text);                                                                                   \
        ck_assert_msg(g_pattern_match_simple(pattern, actual), "\"%s\" is not like \"%s\"", actual, pattern);          \
    } while (0)
