/* The input is tried as a token, as a quote, as a JWKS, and as a header and claims, a line each, that the shop has
 * signed. */
#include "services/gateway/auth/signatures.h"
#include "services/gateway/auth/verifier.h"
#include "tests/unit/fuzz/fuzz.h"

#define SECRET "thirty-two bytes that are no secret"
#define NOW SECONDS(1800000000)

static struct verifier tokens = {SECRET, "", "", .kind = &buyer_token_kind},
                       quotes = {SECRET, "", "", .kind = &quote_kind};
static const struct claim_rules rules = {"shop", "orderly", SECONDS(5), "groups", "phone.number"};

static const char *part(struct arena *arena, bytes data) {
    return g_strdelimit(fuzz_base64url(arena, data), "=", '\0');
}

static const char *signed_token(struct arena *arena, bytes input) {
    const char *header = fuzz_take(arena, &input, "\n");
    const char *content = arena_printf(arena, "%s.%s", part(arena, BYTES(header, strlen(header))), part(arena, input));
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)SECRET, strlen(SECRET));
    g_hmac_update(hmac, (const guchar *)content, -1);
    struct digest signature;
    g_hmac_get_digest(hmac, signature.data, &(gsize){sizeof signature.data});
    return arena_printf(arena, "%s.%s", content, part(arena, BYTES(signature.data, sizeof signature.data)));
}

static void check(struct arena *arena, const char *jws) {
    json_t *claims = NULL;
    struct identity identity = {0};
    struct quote quote = {0};
    const Problem *problem = verifier_check(&tokens, arena, jws, &claims);
    const bool is_signed_token = !problem;
    if (!problem)
        problem = claims_check_token(arena, &rules, claims, NOW, &identity);
    g_assert(problem ? pb_is_valid(problem) : fuzz_is_text(identity.buyer) && *identity.buyer);

    problem = verifier_check(&quotes, arena, jws, &claims);
    g_assert(problem || !is_signed_token);
    if (!problem)
        problem = claims_check_quote(arena, &rules, claims, "ada", NOW, &quote);
    g_assert(problem ? pb_is_valid(problem) : fuzz_is_text(quote.id) && quote.expires_at > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena) arena = {0};
    struct error err;
    if (tokens.source_count == 0 && !(verifier_open(&tokens, &err) && verifier_open(&quotes, &err)))
        g_error("%s", err.message);
    check(&arena, arena_copy(&arena, data, size));
    check(&arena, signed_token(&arena, BYTES(data, size)));
    SCOPED(key_set) keys = {0};
    if (key_set_add_jwks(&keys, BYTES(data, size), true, &err))
        g_assert(keys.keys.count <= MAX_KEYS);
    return 0;
}
