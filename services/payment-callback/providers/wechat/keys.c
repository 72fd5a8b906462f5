#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/providers/wechat/api.h"

static struct arena fetched_keys; /* until the process exits */

EVP_PKEY *wechat_find_key(const struct wechat *wechat, const char *id) {
    const size_t count = wechat->trusted->count;
    for (const struct wechat_key *it = wechat->trusted->at; it < wechat->trusted->at + count; it++)
        if (g_ascii_strcasecmp(it->id + strspn(it->id, "0"), id + strspn(id, "0")) == 0)
            return it->key;
    return NULL;
}

static const char *serial_of(struct arena *arena, const X509 *certificate) {
    const ASN1_INTEGER *number = X509_get0_serialNumber(certificate);
    const size_t size = (size_t)ASN1_STRING_length(number);
    const char *hex = hex_encode(arena_alloc(arena, 2 * size + 1), ASN1_STRING_get0_data(number), size);
    return arena_defer(arena, g_free, g_ascii_strup(hex, -1));
}

static bool trust(struct wechat_keys *trusted, struct wechat_key key, struct error *err) {
    if (trusted->count == G_N_ELEMENTS(trusted->at))
        return error_set(err, "WeChat Pay has more than %zu keys", G_N_ELEMENTS(trusted->at));
    trusted->at[trusted->count] = key;
    trusted->count++;
    return true;
}

static bool trust_fetched(struct arena *arena, const struct wechat *wechat, const json_t *listed, struct error *err) {
    const bytes pem = wechat_decrypt(arena, wechat, json_object_get(listed, "encrypt_certificate"), err);
    public_key_list keys = {0};
    if (!pem.data ||
        !rsa_read_trusted_keys(arena, "a fetched certificate", (const char *)pem.data, wechat->private_key, &keys, err))
        return false;
    if (!keys.at[0].certificate || wechat_find_key(wechat, serial_of(arena, keys.at[0].certificate)))
        return true;
    EVP_PKEY_up_ref(keys.at[0].key);
    return trust(wechat->trusted, (struct wechat_key){serial_of(&fetched_keys, keys.at[0].certificate), keys.at[0].key},
                 err);
}

/* Only WeChat Pay has our APIv3 key, so a certificate that it opens is genuine. */
static bool fetch_certificates(const struct provider *provider, struct error *err) {
    const struct wechat *wechat = provider->settings;
    SCOPED(arena) arena = {0};
    struct http_client_options options = provider_http;
    options.ends_on_stop = true;
    const struct http_reply reply = http_fetch(
        &arena, &options,
        wechat_request(&arena, wechat, arena_printf(&arena, "%s/v3/certificates", wechat->urls.at[0]), NULL));
    if (reply.failure || reply.status != 200)
        return error_set(err, "%s", reply.failure ? reply.failure : wechat_read_reply(&arena, wechat, &reply).cause);
    const json_t *listed = json_object_get(json_read_object(&arena, reply.body, err), "data");
    for (size_t i = 0; i < json_array_size(listed); i++)
        if (!trust_fetched(&arena, wechat, json_array_get(listed, i), err))
            return false;
    return json_array_size(listed) > 0 ||
           error_set(err, "WeChat Pay lists no certificate. Set ORDERLY_WECHAT_PUBLIC_KEY");
}

bool wechat_read_keys(struct arena *arena, struct provider *provider, const char *public_keys,
                      const char *public_key_ids, struct error *err) {
    const struct wechat *wechat = provider->settings;
    public_key_list keys = {0};
    char **ids = NULL;
    if ((*public_keys &&
         !rsa_read_trusted_keys(arena, "ORDERLY_WECHAT_PUBLIC_KEY", public_keys, wechat->private_key, &keys, err)) ||
        !(ids = setting_read_list(arena, "ORDERLY_WECHAT_PUBLIC_KEY_ID", public_key_ids, "(PUB_KEY_ID_\\w+)?",
                                  "the id of the public key, which begins with PUB_KEY_ID_", err)))
        return false;
    if (!**ids)
        provider->fetch_keys = fetch_certificates;
    if (keys.count)
        provider_note_expiry(provider, "ORDERLY_WECHAT_PUBLIC_KEY", rsa_keys_expire_at(keys));
    EACH (it, keys) {
        if (!it->certificate && (!*ids || !**ids))
            return error_set(err, "ORDERLY_WECHAT_PUBLIC_KEY_ID must give the PUB_KEY_ID_… of each public key");
        if (!trust(wechat->trusted,
                   (struct wechat_key){it->certificate ? serial_of(arena, it->certificate) : *ids++, it->key}, err))
            return false;
    }
    return !*ids || !**ids || error_set(err, "ORDERLY_WECHAT_PUBLIC_KEY_ID has more ids than there are public keys");
}
