#include "common/http/server.h"
#include "services/gateway/auth/jwks_read.h"
#include "tests/unit/gateway/tokens.h"

#include <netinet/in.h>
#include <unistd.h>

static const char *token_by(const cjose_jwk_t *key, const char *algorithm, const char *key_id) {
    return signed_token(key, arena_printf(test_arena, "{'alg':'%s','kid':'%s'}", algorithm, key_id), GOOD_CLAIMS);
}

static void remove_file(void *path) {
    unlink(path);
}

static const char *file_with(const char *contents) {
    char *path = NULL;
    close(g_file_open_tmp("jwks-XXXXXX", &path, NULL));
    ck_assert(g_file_set_contents(arena_defer(test_arena, g_free, path), contents, -1, NULL));
    return arena_defer(test_arena, remove_file, path);
}

static void time_passes(struct verifier *verifier, int64_t duration) {
    static int64_t now;
    key_source_refresh(&verifier->sources[verifier->source_count - 1], now += duration);
}

/* The shop's JWKS endpoint. */
static struct {
    struct http_server *server;
    GThread *thread;
    _Atomic(const char *) jwks; /* NULL while it is broken */
    atomic_int fetches;
    atomic_bool is_done;
} shop;

static void answer(struct http_request *request, G_GNUC_UNUSED void *context) {
    const char *jwks = shop.jwks;
    shop.fetches++;
    http_respond(request, jwks ? 200 : 500, "application/json", HTTP_TEXT(jwks ? jwks : "{\"keys\":[]}"));
}

static void *serve(G_GNUC_UNUSED void *nothing) {
    while (!shop.is_done) {
        http_wait(&shop.server, 1, -1, 10);
        http_run(shop.server);
    }
    return NULL;
}

static void stop_shop(G_GNUC_UNUSED void *handle) {
    shop.is_done = true;
    g_thread_join(shop.thread);
    http_close(shop.server);
}

static int free_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(probe, (struct sockaddr *)&address, sizeof address), 0);
    ck_assert_int_eq(getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    close(probe);
    return ntohs(address.sin_port);
}

static const char *url_with(const char *jwks) {
    const char *address = NULL;
    struct error err;
    for (int tries = 0; !shop.server && tries < 10; tries++) { /* another process may take the port first */
        address = arena_printf(test_arena, "127.0.0.1:%d", free_port());
        shop.server = http_listen((struct http_port){"test", address, 8, answer, NULL}, &err);
    }
    ck_assert_msg(shop.server, "%s", err.message);
    shop.jwks = jwks;
    shop.thread = g_thread_new("shop", serve, NULL);
    arena_defer(test_arena, stop_shop, &shop);
    return arena_printf(test_arena, "http://%s/jwks.json", address);
}

UNIT(a_jwks_file_serves_all_three_algorithms) {
    const cjose_jwk_t *rsa = new_rsa_key(2048), *ec = new_ec_key(), *other = new_ec_key();
    const cjose_jwk_t *oct = secret_key("another " SECRET);
    struct verifier *verifier =
        VERIFIER(.secret = SECRET,
                 .jwks_file = file_with(
                     JWKS(jwk_text(rsa, "{'kid':'r','alg':'RS256','use':'sig'}"), jwk_text(other, "{'kid':'other'}"),
                          jwk_text(ec, "{'kid':'e','key_ops':['verify']}"), jwk_text(oct, "{'kid':'o'}"))));
    expect_accepted(verifier, token_by(rsa, "RS256", "r"));
    expect_accepted(verifier, token_by(ec, "ES256", "e"));
    expect_accepted(verifier, token_by(oct, "HS256", "o"));
    expect_accepted(verifier, signed_token(ec, "{'alg':'ES256'}", GOOD_CLAIMS));
    expect_refused(verifier, token_by(ec, "ES256", "other"), "signature is wrong");
    expect_refused(verifier, token_by(ec, "ES256", "r"), "No known key");
    expect_refused(verifier, token_by(rsa, "PS256", "r"), ALGORITHM_NAMES);

    const char *tokens[] = {token_by(rsa, "RS256", "r"), token_by(ec, "ES256", "e")};
    for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++)
        for (size_t length = 0; length < strlen(tokens[i]); length++)
            expect_refused(verifier, arena_copy(test_arena, tokens[i], length), "");
}
END_TEST

UNIT(a_public_key_is_never_taken_for_a_secret) {
    const char *public = jwk_text(new_rsa_key(2048), "{'kid':'r'}");
    struct verifier *verifier = VERIFIER(.jwks_file = file_with(JWKS(public)));
    expect_refused(verifier, token_by(secret_key(public), "HS256", "r"), "No known key");
}
END_TEST

UNIT(a_key_that_the_token_brings_is_ignored) {
    const cjose_jwk_t *own = new_ec_key();
    struct verifier *verifier = VERIFIER(.jwks_file = file_with(JWKS(jwk_text(new_ec_key(), "{}"))));
    const char *header = arena_printf(test_arena, "{'alg':'ES256','jwk':%s}", jwk_text(own, "{}"));
    expect_refused(verifier, signed_token(own, header, GOOD_CLAIMS), "signature is wrong");
}
END_TEST

UNIT(weak_and_unsuitable_keys_are_not_used) {
    const cjose_jwk_t *rsa = new_rsa_key(2048), *ec = new_ec_key();
    const char *cases[][2] = {
        {jwk_text(new_rsa_key(1024), "{}"), "*2048 to 8192 bits*"},
        {jwk_text(rsa, "{'e':'AQ'}"), "*exponent above 1*"},
        {jwk_text(rsa, "{'e':'A=AB'}"), "*exponent above 1*"},
        {jwk_text(rsa, "{'n':null}"), "*2048 to 8192 bits*"},
        {jwk_text(rsa, "{'use':'enc'}"), "*use or key_ops*"},
        {jwk_text(rsa, "{'key_ops':['encrypt']}"), "*use or key_ops*"},
        {jwk_text(rsa, "{'alg':'HS256'}"), "*its alg*"},
        {jwk_text(ec, "{'crv':'P-384'}"), "*not a point*"},
        {jwk_text(ec, "{'y':'AQ'}"), "*not a point on its curve*"},
        {jwk_text(ec, "{'kty':'OKP'}"), "*its kty*"},
        {jwk_text(secret_key("short"), "{}"), "*at least 32 bytes*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct error err;
        ck_assert(!verifier_open(new_verifier(&(struct verifier){.jwks_file = file_with(JWKS(cases[i][0]))}), &err));
        expect_match(err.message, cases[i][1]);
    }
}
END_TEST

UNIT(a_changed_file_takes_effect_unless_it_is_broken) {
    const cjose_jwk_t *old = new_ec_key(), *new = new_ec_key();
    const char *path = file_with(JWKS(jwk_text(old, "{'kid':'old'}")));
    struct verifier *verifier = VERIFIER(.jwks_file = path);

    ck_assert(g_file_set_contents(path, "{\"keys\": [", -1, NULL));
    time_passes(verifier, SECONDS(1));
    expect_accepted(verifier, token_by(old, "ES256", "old"));

    ck_assert(g_file_set_contents(path, JWKS(jwk_text(new, "{'kid':'new'}")), -1, NULL));
    time_passes(verifier, SECONDS(1));
    expect_accepted(verifier, token_by(new, "ES256", "new"));
    expect_retry(verifier, token_by(old, "ES256", "old"));
    time_passes(verifier, SECONDS(1));
    expect_refused(verifier, token_by(old, "ES256", "old"), "No known key");
}
END_TEST

UNIT(a_freshly_rotated_key_is_fetched_on_sight_and_never_refused) {
    const cjose_jwk_t *old = new_ec_key(), *new = new_ec_key();
    struct verifier *verifier = VERIFIER(.jwks_url = url_with(JWKS(jwk_text(old, "{'kid':'old'}"))));
    time_passes(verifier, 0);
    expect_accepted(verifier, token_by(old, "ES256", "old"));

    shop.jwks = JWKS(jwk_text(old, "{'kid':'old'}"), jwk_text(new, "{'kid':'new'}"));
    expect_retry(verifier, token_by(new, "ES256", "new"));
    time_passes(verifier, SECONDS(1)); /* too soon for another fetch */
    expect_retry(verifier, token_by(new, "ES256", "new"));
    time_passes(verifier, SECONDS(1));
    expect_accepted(verifier, token_by(new, "ES256", "new"));
    expect_accepted(verifier, token_by(old, "ES256", "old"));
}
END_TEST

UNIT(made_up_key_ids_cause_few_fetches_and_end_in_a_refusal) {
    const cjose_jwk_t *key = new_ec_key();
    struct verifier *verifier = VERIFIER(.jwks_url = url_with(JWKS(jwk_text(key, "{'kid':'k'}"))));
    time_passes(verifier, 0);
    for (int i = 0; i < 100; i++) {
        expect_retry(verifier, token_by(key, "ES256", arena_printf(test_arena, "made-up-%d", i)));
        time_passes(verifier, 40);
    }
    ck_assert_int_eq(shop.fetches, 3);
    expect_refused(verifier, token_by(key, "ES256", "made-up-99"), "No known key");
}
END_TEST

UNIT(a_withdrawn_key_stops_working_at_the_periodic_fetch) {
    const cjose_jwk_t *key = new_ec_key();
    struct verifier *verifier = VERIFIER(.jwks_url = url_with(JWKS(jwk_text(key, "{'kid':'k'}"))));
    time_passes(verifier, 0);
    shop.jwks = JWKS();
    time_passes(verifier, MINUTES(4));
    expect_accepted(verifier, token_by(key, "ES256", "k"));
    time_passes(verifier, MINUTES(1));
    expect_retry(verifier, token_by(key, "ES256", "k"));
    time_passes(verifier, SECONDS(2));
    expect_refused(verifier, token_by(key, "ES256", "k"), "No known key");
}
END_TEST

UNIT(an_outage_of_the_url_logs_nobody_out) {
    const cjose_jwk_t *key = new_ec_key();
    struct verifier *verifier = VERIFIER(.secret = SECRET, .jwks_url = url_with(NULL));
    expect_retry(verifier, token_by(key, "ES256", "k"));
    time_passes(verifier, 0);
    expect_retry(verifier, token_by(key, "ES256", "k"));
    expect_accepted(verifier, token_by(secret_key(SECRET), "HS256", "k"));
    expect_refused(verifier, token_by(secret_key(SECRET "x"), "HS256", "k"), "signature is wrong");

    shop.jwks = JWKS(jwk_text(key, "{'kid':'k'}"));
    time_passes(verifier, SECONDS(2));
    const char *broken[] = {NULL, "", "<html>", "{}", arena_printf(test_arena, "%*s", MAX_JWKS_BYTES + 1, JWKS())};
    for (size_t i = 0; i < G_N_ELEMENTS(broken); i++) {
        shop.jwks = broken[i];
        time_passes(verifier, MINUTES(5));
        expect_accepted(verifier, token_by(key, "ES256", "k"));
    }
    ck_assert_int_eq(shop.fetches, 2 + G_N_ELEMENTS(broken));
}
END_TEST

UNIT(a_secret_published_at_a_url_is_not_used) {
    const cjose_jwk_t *key = secret_key(SECRET);
    struct verifier *verifier = VERIFIER(.jwks_url = url_with(JWKS(jwk_text(key, "{'kid':'k'}"))));
    time_passes(verifier, 0);
    expect_refused(verifier, token_by(key, "HS256", "k"), "No known key");
}
END_TEST
