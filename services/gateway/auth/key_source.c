#include "services/gateway/auth/key_source.h"

#include "common/telemetry/log.h"

static bool replace_keys(struct key_source *source, bytes jwks, struct error *err) {
    SCOPED(key_set) spare = {0};
    if (!key_set_add_jwks(&spare, jwks, source->may_hold_secrets, err))
        return false;
    EACH (key, spare.skipped)
        log_warning("skipped a key", LOG_TEXT("source", source->setting), LOG_TEXT("kid", key->id),
                    LOG_TEXT("reason", key->reason));
    log_info("loaded keys", LOG_TEXT("source", source->setting), LOG_INT("keys", spare.keys.count));

    pthread_mutex_lock(&source->lock);
    const struct key_set fresh = spare;
    spare = source->keys;
    source->keys = fresh;
    pthread_mutex_unlock(&source->lock);
    return true;
}

bool key_source_load(struct key_source *source, struct error *err) {
    const uint64_t number = ++source->reads_begun;
    g_autoptr(GString) jwks = g_string_new("");
    if (!source->read(source->location, jwks, err))
        return false;
    const struct digest contents = digest_of(jwks->str, jwks->len);
    if (memcmp(&contents, &source->contents, sizeof contents) != 0 &&
        !replace_keys(source, BYTES(jwks->str, jwks->len), err))
        return false;
    source->contents = contents;
    source->last_good_read = number;
    return true;
}

void key_source_refresh(struct key_source *source, int64_t now) {
    const bool is_urgent = source->is_wanted || source->last_good_read < source->reads_begun;
    const int64_t pause = is_urgent ? MIN(source->at_most_every, source->every) : source->every;
    if (source->reads_begun > 0 && now - source->read_at < pause)
        return;
    source->read_at = now;
    source->is_wanted = false;

    struct error err = {0};
    if (!key_source_load(source, &err) && strcmp(err.message, source->last_failure.message) != 0)
        log_warning("could not refresh the keys; those loaded stay in use", LOG_TEXT("source", source->setting),
                    LOG_ERROR(&err));
    source->last_failure = err;
}

bool key_source_may_gain(struct key_source *source, const char *key_id, uint64_t read_searched) {
    const uint64_t id_digest = digest_prefix(digest_of(key_id, strlen(key_id)));
    struct missed_key *missed = &source->missed_keys[id_digest % MAX_MISSED_KEYS];
    if (missed->id_digest != id_digest)
        *missed = (struct missed_key){id_digest, source->reads_begun};
    source->is_wanted = true;
    return read_searched <= missed->reads_begun;
}
