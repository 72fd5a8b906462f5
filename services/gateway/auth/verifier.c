#include "services/gateway/auth/verifier.h"

#include <errno.h>
#include <jansson.h>
#include <openssl/err.h>
#include <unistd.h>

enum { FILE_EVERY_MS = 500, FILE_AT_MOST_EVERY_MS = 100, URL_AT_MOST_EVERY_MS = 2000, HS256_SIGNATURE_LENGTH = 43 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cjose_jws_t, cjose_jws_release)

static struct key_source *add_source(struct verifier *verifier, const struct key_source *source) {
    verifier->sources[verifier->source_count] = *source;
    return &verifier->sources[verifier->source_count++];
}

static bool open_secret(struct verifier *verifier, struct error *err) {
    struct key_source *source =
        add_source(verifier, &(struct key_source){"ORDERLY_JWT_SECRET", .may_hold_secrets = true});
    return key_set_add_secret(&source->keys, verifier->secret, err) || error_wrap(err, "%s", source->setting);
}

static bool open_file(struct verifier *verifier, struct error *err) {
    struct key_source *source = add_source(verifier, &(struct key_source){"ORDERLY_JWKS_FILE",
                                                                          {verifier->jwks_file},
                                                                          jwks_read_file,
                                                                          .may_hold_secrets = true,
                                                                          FILE_EVERY_MS,
                                                                          FILE_AT_MOST_EVERY_MS});
    if (!key_source_load(source, err))
        return error_wrap(err, "%s", source->setting);
    return source->keys.keys.count > 0 ||
           error_set(err, "%s has no usable key: %s", source->setting,
                     source->keys.skipped.count ? source->keys.skipped.at[0].reason : "its list is empty");
}

static bool open_url(struct verifier *verifier, struct error *err) {
    const struct key_source *source =
        add_source(verifier, &(struct key_source){"ORDERLY_JWKS_URL",
                                                  {verifier->jwks_url, verifier->jwks_ca_file},
                                                  jwks_read_url,
                                                  .every = verifier->jwks_refresh,
                                                  URL_AT_MOST_EVERY_MS});
    if (*verifier->jwks_ca_file && access(verifier->jwks_ca_file, R_OK) != 0)
        return error_set(err, "could not read ORDERLY_JWKS_CA_FILE: %s", g_strerror(errno));
    return jwks_check_url(verifier->jwks_url, err) || error_wrap(err, "%s", source->setting);
}

bool verifier_open(struct verifier *verifier, struct error *err) {
    if (!*verifier->secret && !*verifier->jwks_file && !*verifier->jwks_url)
        return error_set(err, "buyer tokens need a key: set ORDERLY_JWT_SECRET, ORDERLY_JWKS_FILE or ORDERLY_JWKS_URL");
    return (!*verifier->secret || open_secret(verifier, err)) && (!*verifier->jwks_file || open_file(verifier, err)) &&
           (!*verifier->jwks_url || open_url(verifier, err));
}

void verifier_drop(struct verifier *verifier) {
    for (; verifier->source_count > 0; verifier->source_count--)
        key_set_drop(&verifier->sources[verifier->source_count - 1].keys);
}

/* The search for the key that signed a token. */
struct search {
    const char *token, *key_id;
    enum algorithm algorithm;
    cjose_jws_t *unused_jws;
    bool tried_a_key, found_key_id;
    uint64_t reads_searched[MAX_KEY_SOURCES];
};

static bool is_signed_by(struct search *search, const struct key *key) {
    /* cjose leaks its digest when one object is verified twice, so each further key gets a copy. */
    g_autoptr(cjose_jws_t) copy =
        search->tried_a_key ? cjose_jws_import(search->token, strlen(search->token), NULL) : NULL;
    search->tried_a_key = true;
    if (cjose_jws_verify(copy ? copy : search->unused_jws, key->jwk, NULL))
        return true;
    ERR_clear_error();
    return false;
}

static bool is_signed_by_one_of(struct search *search, const struct key_set *set) {
    EACH (key, set->keys) {
        const bool both_have_ids = key->id && search->key_id;
        if (both_have_ids && strcmp(key->id, search->key_id) != 0)
            continue;
        search->found_key_id |= both_have_ids;
        if (key->algorithm == search->algorithm && is_signed_by(search, key))
            return true;
    }
    return false;
}

static bool key_may_arrive(struct verifier *verifier, const struct search *search) {
    const bool is_unknown = search->key_id ? !search->found_key_id : !search->tried_a_key;
    bool may_arrive = false;
    for (size_t i = 0; i < verifier->source_count; i++) {
        struct key_source *source = &verifier->sources[i];
        if (!source->read || (search->algorithm == HS256 && !source->may_hold_secrets))
            continue;
        may_arrive |= search->reads_searched[i] == 0 && !search->found_key_id;
        if (is_unknown)
            may_arrive |= key_source_may_gain(source, search->key_id ? search->key_id : "", search->reads_searched[i]);
    }
    return may_arrive;
}

static Problem *check_signature(struct verifier *verifier, struct arena *arena, const char *token, cjose_jws_t *jws) {
    const json_t *header = cjose_jws_get_protected(jws), *key_id = json_object_get(header, "kid");
    struct search search = {token, json_string_value(key_id),
                            algorithm_named(json_string_value(json_object_get(header, "alg"))), jws};
    if (search.algorithm == NO_ALGORITHM)
        return PROBLEM(arena, UNAUTHENTICATED, "The token must be signed with HS256, RS256 or ES256.");
    if (json_object_get(header, "crit"))
        return PROBLEM(arena, UNAUTHENTICATED, "The token has a crit header, and no extension is supported.");
    if (key_id && !search.key_id)
        return PROBLEM(arena, UNAUTHENTICATED, "The token's kid must be a string.");
    /* cjose reads past the end of a shorter one. */
    if (search.algorithm == HS256 && strlen(strrchr(token, '.') + 1) != HS256_SIGNATURE_LENGTH)
        return PROBLEM(arena, UNAUTHENTICATED, "The token's signature has the wrong length.");

    for (size_t i = 0; i < verifier->source_count; i++) {
        struct key_source *source = &verifier->sources[i];
        search.reads_searched[i] = source->last_good_read;
        pthread_mutex_lock(&source->lock);
        const bool is_signed = is_signed_by_one_of(&search, &source->keys);
        pthread_mutex_unlock(&source->lock);
        if (is_signed)
            return NULL;
    }
    if (key_may_arrive(verifier, &search))
        return PROBLEM(arena, UNAVAILABLE, "The token's key is not known yet, and is being looked up. Try again.");
    if (!search.tried_a_key)
        return PROBLEM(arena, UNAUTHENTICATED, "No known key has the token's kid and algorithm.");
    return PROBLEM(arena, UNAUTHENTICATED, "The token's signature is wrong.");
}

static bool has_three_parts(const char *token) {
    for (int dots = 0; dots < 2; dots++) {
        token += strspn(token, BASE64URL_DIGITS);
        if (*token++ != '.')
            return false;
    }
    return !token[strspn(token, BASE64URL_DIGITS)];
}

Problem *verifier_check(struct verifier *verifier, struct arena *arena, const char *token, int64_t now,
                        const char **buyer) {
    const size_t length = strlen(token);
    if (length > MAX_TOKEN_LENGTH)
        return PROBLEM(arena, UNAUTHENTICATED, "The token is longer than %d characters.", MAX_TOKEN_LENGTH);
    g_autoptr(cjose_jws_t) jws = has_three_parts(token) ? cjose_jws_import(token, length, NULL) : NULL;
    bytes payload = {0};
    if (!jws || !cjose_jws_get_plaintext(jws, &payload.data, &payload.len, NULL))
        return PROBLEM(arena, UNAUTHENTICATED, "The token is not a JWT signed with HS256, RS256 or ES256.");
    Problem *problem = check_signature(verifier, arena, token, jws);
    return problem ? problem : claims_check(arena, &verifier->claims, payload, now, buyer);
}
