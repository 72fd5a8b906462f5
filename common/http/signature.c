#include "common/http/signature.h"

#include "common/base/clock.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <string.h>

#define SECRET_PREFIX "whsec_"
#define TOLERANCE MINUTES(5)

static bool parse_key(struct webhook_key *key, const char *secret) {
    /* GLib's decoder skips what is not base64, which would turn a typing mistake into another key. */
    if (!g_regex_match_simple("^" SECRET_PREFIX "[A-Za-z0-9+/]+={0,2}$", secret, 0, 0))
        return false;
    const char *encoded = secret + strlen(SECRET_PREFIX);
    g_autofree guchar *decoded = g_base64_decode(encoded, &key->size);
    if (strlen(encoded) % 4 != 0 || key->size < WEBHOOK_MIN_KEY_BYTES || key->size > WEBHOOK_MAX_KEY_BYTES)
        return false;
    memcpy(key->data, decoded, key->size);
    return true;
}

bool webhook_keys_parse(struct webhook_keys *keys, const char *secrets, struct error *err) {
    g_auto(GStrv) list = g_strsplit(secrets, ",", -1);
    keys->count = g_strv_length(list);
    if (keys->count == 0 || keys->count > WEBHOOK_MAX_KEYS)
        return error_set(err, "it must hold 1 to %d secrets, separated by commas", WEBHOOK_MAX_KEYS);
    for (size_t i = 0; i < keys->count; i++)
        if (!parse_key(&keys->at[i], g_strstrip(list[i])))
            return error_set(err, "secret %zu must be " SECRET_PREFIX " followed by the base64 of %d to %d bytes",
                             i + 1, WEBHOOK_MIN_KEY_BYTES, WEBHOOK_MAX_KEY_BYTES);
    return true;
}

static char *signature_by(const struct webhook_key *key, const struct webhook *webhook) {
    g_autofree char *prefix = g_strconcat(webhook->id, ".", webhook->timestamp, ".", NULL);
    struct digest mac;
    gsize size = sizeof mac.data;
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, key->data, key->size);
    g_hmac_update(hmac, (const guchar *)prefix, -1);
    g_hmac_update(hmac, webhook->body.data, (gssize)webhook->body.len);
    g_hmac_get_digest(hmac, mac.data, &size);
    g_hmac_unref(hmac);
    g_autofree char *encoded = g_base64_encode(mac.data, size);
    return g_strconcat("v1,", encoded, NULL);
}

struct webhook webhook_sign(struct arena *arena, const struct webhook_keys *keys, const char *id, bytes body,
                            int64_t now) {
    struct webhook webhook = {id, arena_printf(arena, "%" PRId64, now / 1000), .body = body};
    GString *signatures = arena_string(arena);
    for (size_t i = 0; i < keys->count; i++) {
        g_autofree char *signature = signature_by(&keys->at[i], &webhook);
        g_string_append_printf(signatures, "%s%s", i ? " " : "", signature);
    }
    webhook.signature = signatures->str;
    return webhook;
}

/* A dot would let the signed text be split into another id, time and body. */
static bool is_id(const char *id) {
    size_t length = 0;
    while (g_ascii_isgraph(id[length]) && id[length] != '.')
        length++;
    return length > 0 && length <= WEBHOOK_MAX_ID_BYTES && !id[length];
}

static bool is_signed(const struct webhook_keys *keys, const struct webhook *webhook) {
    g_auto(GStrv) offered = g_strsplit(webhook->signature, " ", -1);
    for (size_t i = 0; i < keys->count; i++) {
        g_autofree char *expected = signature_by(&keys->at[i], webhook);
        for (char **signature = offered; *signature; signature++)
            if (strlen(*signature) == strlen(expected) && CRYPTO_memcmp(*signature, expected, strlen(expected)) == 0)
                return true;
    }
    return false;
}

bool webhook_verify(const struct webhook_keys *keys, const struct webhook *webhook, int64_t now, struct error *err) {
    gint64 seconds = 0;
    if (!webhook->id || !webhook->timestamp || !webhook->signature)
        return error_set(err, "webhook-id, webhook-timestamp and webhook-signature are all required");
    if (!is_id(webhook->id))
        return error_set(err, "webhook-id must be 1 to %d visible characters, without a dot", WEBHOOK_MAX_ID_BYTES);
    if (!g_ascii_string_to_signed(webhook->timestamp, 10, (now - TOLERANCE) / 1000, (now + TOLERANCE) / 1000, &seconds,
                                  NULL))
        return error_set(err, "webhook-timestamp must be Unix seconds within five minutes of now");
    return is_signed(keys, webhook) || error_set(err, "webhook-signature does not match");
}
