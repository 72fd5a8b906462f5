#include "services/gateway/auth/verifier.h"

#include "common/base/base64url.h"
#include "common/domain/ids.h"
#include "common/http/jwt.h"

#include <errno.h>
#include <unistd.h>

enum { FILE_EVERY_MS = 500, FILE_AT_MOST_EVERY_MS = 100, URL_AT_MOST_EVERY_MS = 2000, LOOK_EVERY_MS = 50 };

static struct key_source *add_source(struct verifier *verifier, const struct key_source *source) {
    verifier->sources[verifier->source_count] = *source;
    return &verifier->sources[verifier->source_count++];
}

static bool open_secret(struct verifier *verifier, struct error *err) {
    struct key_source *source =
        add_source(verifier, &(struct key_source){verifier->kind->secret_setting, .may_hold_secrets = true});
    return key_set_add_secret(&source->keys, verifier->secret, err) || error_wrap(err, "%s", source->setting);
}

static bool open_file(struct verifier *verifier, struct error *err) {
    struct key_source *source = add_source(verifier, &(struct key_source){verifier->kind->file_setting,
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
        add_source(verifier, &(struct key_source){verifier->kind->url_setting,
                                                  {verifier->jwks_url, verifier->jwks_ca_file},
                                                  jwks_read_url,
                                                  .every = verifier->jwks_refresh,
                                                  URL_AT_MOST_EVERY_MS});
    if (*verifier->jwks_ca_file && access(verifier->jwks_ca_file, R_OK) != 0)
        return error_set(err, "could not read ORDERLY_JWKS_CA_FILE: %s", g_strerror(errno));
    return jwks_check_url(verifier->jwks_url, err) || error_wrap(err, "%s", source->setting);
}

bool verifier_open(struct verifier *verifier, struct error *err) {
    return (!*verifier->secret || open_secret(verifier, err)) && (!*verifier->jwks_file || open_file(verifier, err)) &&
           (!*verifier->jwks_url || open_url(verifier, err));
}

static int64_t keep_fresh(void *source) {
    key_source_refresh(source, clock_monotonic());
    return LOOK_EVERY_MS;
}

void verifier_keep_fresh(struct verifier *verifier, struct service *service) {
    /* A thread each, so that a slow URL does not delay a change to the file. */
    for (size_t i = 0; i < verifier->source_count; i++)
        if (verifier->sources[i].read)
            service_add_task(service, (struct task){"keys", keep_fresh, .context = &verifier->sources[i]});
}

void verifier_drop(struct verifier *verifier) {
    for (; verifier->source_count > 0; verifier->source_count--)
        key_set_drop(&verifier->sources[verifier->source_count - 1].keys);
    arena_drop(&verifier->last_header.arena);
}

static Problem *refusal(const struct verifier *verifier, struct arena *arena, const char *fault) {
    return PB_NEW(arena, Problem, .code = verifier->kind->refusal,
                  .detail = arena_printf(arena, "The %s %s.", verifier->kind->noun, fault));
}

static void release_json(void *json) {
    json_decref(json);
}

static json_t *decode_object(struct arena *arena, bytes encoded) {
    const bytes text = base64url_decode(arena, (const char *)encoded.data, encoded.len);
    json_t *json =
        arena_defer(arena, release_json, json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, NULL));
    return json_is_object(json) ? json : NULL;
}

/* RFC 7515 lets a type be a whole media type, in any letter case. */
static bool is_quote_type(const char *type) {
    return type &&
           (g_ascii_strcasecmp(type, QUOTE_TYPE) == 0 || g_ascii_strcasecmp(type, "application/" QUOTE_TYPE) == 0);
}

static const struct jws_header *read_header(struct verifier *verifier, bytes encoded) {
    struct jws_header *header = &verifier->last_header;
    if (header->encoded.data && bytes_equal(header->encoded, encoded))
        return header;
    arena_drop(&header->arena);
    header->encoded = BYTES(arena_copy(&header->arena, encoded.data, encoded.len), encoded.len);
    const json_t *members = decode_object(&header->arena, encoded), *key_id = json_object_get(members, "kid");
    header->algorithm = algorithm_named(json_string_value(json_object_get(members, "alg")));
    header->key_id = json_string_value(key_id);
    if (header->algorithm == NO_ALGORITHM)
        header->fault = "is not a JWT signed with " ALGORITHM_NAMES;
    else if (json_object_get(members, "crit"))
        header->fault = "has a crit header, and no extension is supported";
    else if (key_id && !header->key_id)
        header->fault = "has a kid that is not a string";
    else if (is_quote_type(json_string_value(json_object_get(members, "typ"))) != verifier->kind->is_quote)
        header->fault = verifier->kind->is_quote ? "needs the header typ " QUOTE_TYPE : "is a quote";
    else
        header->fault = NULL;
    return header;
}

/* The search for the key that signed a JWS. */
struct search {
    const struct jws_header *header;
    bytes content, signature;
    bool tried_a_key, found_key_id;
    uint64_t reads_searched[MAX_KEY_SOURCES];
};

static bool is_signed_by_one_of(struct search *search, const struct key_set *set) {
    EACH (key, set->keys) {
        const bool both_have_ids = key->id && search->header->key_id;
        if (both_have_ids && strcmp(key->id, search->header->key_id) != 0)
            continue;
        search->found_key_id |= both_have_ids;
        search->tried_a_key |= key->algorithm == search->header->algorithm;
        if (key->algorithm == search->header->algorithm && key_verifies(key, search->content, search->signature))
            return true;
    }
    return false;
}

static bool key_may_arrive(struct verifier *verifier, const struct search *search) {
    const char *key_id = search->header->key_id;
    const bool is_unknown = key_id ? !search->found_key_id : !search->tried_a_key;
    bool may_arrive = false;
    for (size_t i = 0; i < verifier->source_count; i++) {
        struct key_source *source = &verifier->sources[i];
        if (!source->read || (search->header->algorithm == HS256 && !source->may_hold_secrets))
            continue;
        may_arrive |= search->reads_searched[i] == 0 && !search->found_key_id;
        if (is_unknown)
            may_arrive |= key_source_may_gain(source, key_id ? key_id : "", search->reads_searched[i]);
    }
    return may_arrive;
}

static Problem *check_signature(struct verifier *verifier, struct arena *arena, struct search *search) {
    const char *noun = verifier->kind->noun;
    for (size_t i = 0; i < verifier->source_count; i++) {
        struct key_source *source = &verifier->sources[i];
        search->reads_searched[i] = source->last_good_read;
        pthread_mutex_lock(&source->lock);
        const bool is_signed = is_signed_by_one_of(search, &source->keys);
        pthread_mutex_unlock(&source->lock);
        if (is_signed)
            return NULL;
    }
    if (key_may_arrive(verifier, search))
        return PROBLEM(arena, UNAVAILABLE, "The %s's key is not known yet, and is being looked up. Try again.", noun);
    return PB_NEW(arena, Problem, .code = verifier->kind->refusal,
                  .detail = search->tried_a_key
                                ? arena_printf(arena, "The %s's signature is wrong.", noun)
                                : arena_printf(arena, "No known key has the %s's kid and algorithm.", noun));
}

enum { HEADER, CLAIMS, SIGNATURE, PART_COUNT };

static bool split(const char *jws, bytes parts[PART_COUNT]) {
    for (int i = 0; i < PART_COUNT; i++) {
        parts[i] = BYTES(jws, strspn(jws, BASE64URL_DIGITS));
        jws += parts[i].len;
        if (*jws++ != (i == SIGNATURE ? '\0' : '.'))
            return false;
    }
    return true;
}

Problem *verifier_check(struct verifier *verifier, struct arena *arena, const char *jws, json_t **claims) {
    bytes parts[PART_COUNT];
    if (strlen(jws) > verifier->kind->max_length)
        return refusal(verifier, arena,
                       arena_printf(arena, "is longer than %zu characters", verifier->kind->max_length));
    if (!split(jws, parts))
        return refusal(verifier, arena, "is not a JWT signed with " ALGORITHM_NAMES);
    struct search search = {read_header(verifier, parts[HEADER]), BYTES(jws, parts[HEADER].len + 1 + parts[CLAIMS].len),
                            base64url_decode(arena, (const char *)parts[SIGNATURE].data, parts[SIGNATURE].len)};
    if (search.header->fault)
        return refusal(verifier, arena, search.header->fault);
    Problem *problem = check_signature(verifier, arena, &search);
    if (problem)
        return problem;
    *claims = decode_object(arena, parts[CLAIMS]);
    return *claims ? NULL : refusal(verifier, arena, "has claims that are not a JSON object with distinct names");
}
