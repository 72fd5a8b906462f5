#include "tests/unit/gateway/tokens.h"

static const char *saying(const char *claims) {
    return signed_token(secret_key(SECRET), "{'alg':'HS256','typ':'JWT'}", claims);
}

static const char *start_failure(const struct verifier *settings) {
    struct error err;
    return verifier_open(new_verifier(settings), &err) ? "" : arena_text(test_arena, err.message);
}
#define START_FAILURE(...) start_failure(&(struct verifier){__VA_ARGS__})

UNIT(a_token_signed_with_the_secret_names_its_buyer) {
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    expect_accepted(verifier, saying(GOOD_CLAIMS));
    expect_accepted(verifier, signed_token(secret_key(SECRET), "{'alg':'HS256','kid':'any'}", GOOD_CLAIMS));
    expect_refused(verifier, signed_token(secret_key(SECRET "x"), "{'alg':'HS256'}", GOOD_CLAIMS),
                   "signature is wrong");
}
END_TEST

UNIT(the_gateway_does_not_start_without_a_valid_key_source) {
    struct error err;
    ck_assert(settings_load(signature_settings, &err) && !signatures_load(&err));
    expect_match(err.message, "*set ORDERLY_JWT_SECRET, *");
    expect_match(START_FAILURE(.secret = &SECRET[1]), "ORDERLY_JWT_SECRET: it has 31 bytes*");
    expect_match(START_FAILURE(.jwks_file = "no-such-file.json"), "ORDERLY_JWKS_FILE: could not read no-such-file*");
}
END_TEST

UNIT(keys_travel_in_plain_text_only_on_loopback) { /* opening fetches nothing */
    const char *refused[] = {"http://shop.invalid/k", "http://127.0.0.1.shop.invalid/k",
                             "http://localhost@shop.invalid/k", "ftp://127.0.0.1/k", "shop.invalid/k"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        expect_match(START_FAILURE(.jwks_url = refused[i]), "ORDERLY_JWKS_URL: it must be an https URL*");
    const char *allowed[] = {"https://shop.invalid/k", "http://127.0.0.1:1/k", "http://[::1]/k", "http://localhost/k"};
    for (size_t i = 0; i < G_N_ELEMENTS(allowed); i++)
        ck_assert_str_eq(START_FAILURE(.jwks_url = allowed[i]), "");
    expect_match(START_FAILURE(.jwks_url = allowed[0], .jwks_ca_file = "no-such.pem"), "*ORDERLY_JWKS_CA_FILE*");
}
END_TEST

UNIT(only_the_listed_algorithms_and_no_extensions_are_accepted) {
    struct verifier *verifier = VERIFIER(.secret = SECRET SECRET);
    const cjose_jwk_t *key = secret_key(SECRET SECRET);
    const char *headers[] = {"{'alg':'none'}", "{'alg':'None'}", "{'alg':'hs256'}", "{'alg':1}", "{}", "[]"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        const char *start = arena_printf(test_arena, "%s.%s.", base64url(headers[i]), base64url(GOOD_CLAIMS));
        expect_refused(verifier, start, ALGORITHM_NAMES);
        expect_refused(verifier, arena_printf(test_arena, "%sAAAA", start), ALGORITHM_NAMES);
    }
    expect_refused(verifier, signed_token(key, "{'alg':'HS512'}", GOOD_CLAIMS), ALGORITHM_NAMES);
    expect_refused(verifier, signed_token(key, "{'alg':'HS256','crit':['b64']}", GOOD_CLAIMS), "crit");
    expect_refused(verifier, signed_token(key, "{'alg':'HS256','kid':7}", GOOD_CLAIMS), "kid");
}
END_TEST

UNIT(a_token_that_is_cut_short_or_changed_anywhere_is_refused) {
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    const char *token = saying(GOOD_CLAIMS);
    for (size_t at = 0; at < strlen(token); at++) {
        expect_refused(verifier, arena_copy(test_arena, token, at), "");
        for (const char *other = ".=*\xff"; *other; other++) {
            char *changed = arena_text(test_arena, token);
            changed[at] = changed[at] == *other ? 'A' : *other;
            expect_refused(verifier, changed, "");
        }
    }
    expect_refused(verifier, "..", "not a JWT");
    expect_refused(verifier, arena_printf(test_arena, "%s.", token), "not a JWT");
    expect_refused(verifier, saying(arena_printf(test_arena, "{'sub':'ada','exp':2000%*s}", 7000, "")), "longer");
}
END_TEST

UNIT(a_token_is_valid_from_nbf_until_exp_give_or_take_the_leeway) {
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    test_rules.leeway = SECONDS(5);
    expect_accepted(verifier, saying("{'sub':'ada','exp':995.5}"));
    expect_refused(verifier, saying("{'sub':'ada','exp':995}"), "expired");
    expect_accepted(verifier, saying("{'sub':'ada','exp':9223372036854775807,'nbf':1005}"));
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'nbf':1006}"), "not valid yet");
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'nbf':'0'}"), "nbf");
    expect_refused(verifier, saying("{'sub':'ada'}"), "needs an exp");
    expect_refused(verifier, saying("{'sub':'ada','exp':'2000'}"), "needs an exp");
}
END_TEST

UNIT(issuer_and_audience_are_checked_when_they_are_set) {
    expect_accepted(VERIFIER(.secret = SECRET), saying("{'sub':'ada','exp':2000,'iss':'x','aud':'y'}"));
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    test_rules.issuer = "shop";
    test_rules.audience = "orders";
    expect_accepted(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop','client_id':'orders'}"));
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop','aud':'mail','client_id':'orders'}"),
                   "aud claim");
    expect_accepted(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop','aud':'orders'}"));
    expect_accepted(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop','aud':[1,'mail','orders']}"));
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop','aud':['mail']}"), "aud claim");
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop'}"), "aud claim");
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'iss':'shop2','aud':'orders'}"), "iss claim");
    expect_refused(verifier, saying("{'sub':'ada','exp':2000,'aud':'orders'}"), "iss claim");
}
END_TEST

UNIT(the_buyer_is_1_to_255_printable_characters) {
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    GString *name = arena_string(test_arena);
    for (int i = 0; i < 255; i++)
        g_string_append(name, "é");
    ck_assert_str_eq(verdict(verifier, saying(arena_printf(test_arena, "{'sub':'%s','exp':2000}", name->str))),
                     name->str);
    const char *subjects[] = {"''",      "42",         "null",
                              "'a\\nb'", "'a\\u0085'", arena_printf(test_arena, "'%se'", name->str)};
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++)
        expect_refused(verifier, saying(arena_printf(test_arena, "{'sub':%s,'exp':2000}", subjects[i])), "sub claim");
    expect_refused(verifier, saying("{'exp':2000}"), "sub claim");
    expect_refused(verifier, saying("{'sub':'ada\\u0000x','exp':2000}"), "claims that are not");
    expect_refused(verifier, saying("{'sub':'ada','sub':'bob','exp':2000}"), "claims that are not");
}
END_TEST

UNIT(a_shop_can_require_claims_such_as_that_a_sign_in_is_not_anonymous) {
    struct verifier *verifier = VERIFIER(.secret = SECRET);
    ck_assert(claim_conditions_parse(
        test_arena, "email_verified, firebase.sign_in_provider != anonymous,https://shop.example/role=buyer",
        &test_rules));
#define WITH(claims) saying("{'sub':'ada','exp':2000," claims "}")
    expect_accepted(verifier, WITH("'email_verified':true,'https://shop.example/role':['buyer']"));
    expect_refused(verifier, WITH("'email_verified':false,'https://shop.example/role':'buyer'"), "email_verified");
    expect_refused(verifier, WITH("'email_verified':true,'firebase':{'sign_in_provider':'anonymous'}"),
                   "sign_in_provider");
    expect_refused(verifier, WITH("'email_verified':true"), "role");
    ck_assert(!claim_conditions_parse(test_arena, "a,=b", &test_rules));
}
END_TEST

static const char *quoting(const char *claims) {
    return signed_token(secret_key(SECRET), "{'alg':'HS256','typ':'orderly-quote+jwt'}", claims);
}

UNIT(under_one_key_a_token_is_still_no_quote_nor_a_quote_a_token) {
    const char *claims = "{'sub':'ada','exp':2000,'jti':'q','order':{}}";
    struct verifier *tokens = VERIFIER(.secret = SECRET), *quotes = VERIFIER(.secret = SECRET, .kind = &quote_kind);
    expect_accepted(quotes, quoting(claims));
    expect_accepted(tokens, saying(claims));
    expect_refused(tokens, quoting(claims), "is a quote");
    expect_refused(tokens,
                   signed_token(secret_key(SECRET), "{'alg':'HS256','typ':'application/Orderly-Quote+JWT'}", claims),
                   "is a quote");
    expect_match(verdict(quotes, saying(claims)), "invalid_quote: *typ*");
}
END_TEST

UNIT(a_quote_needs_its_buyer_an_id_terms_and_an_end_within_a_day) {
    struct verifier *quotes = VERIFIER(.secret = SECRET, .kind = &quote_kind);
    const char *cases[][2] = {
        {"{'sub':'bob','exp':2000,'jti':'q','order':{}}", "invalid_quote: *sub*"},
        {"{'sub':'ada','jti':'q','order':{}}", "invalid_quote: *exp*"},
        {"{'sub':'ada','exp':87401,'jti':'q','order':{}}", "invalid_quote: *24 hours*"},
        {"{'sub':'ada','exp':2000,'jti':7,'order':{}}", "invalid_quote: *jti*"},
        {"{'sub':'ada','exp':2000,'jti':'q','order':[]}", "invalid_quote: *order*"},
        {"{'sub':'ada','exp':87400,'jti':'q','order':{}}", "ada"},
        {"{'sub':'ada','exp':-1e300,'jti':'q','order':{}}", "ada"}, /* the order database judges its age */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_match(verdict(quotes, quoting(cases[i][0])), cases[i][1]);
}
END_TEST
