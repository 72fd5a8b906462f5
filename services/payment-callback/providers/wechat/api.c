#include "services/payment-callback/providers/wechat/api.h"

#include "services/payment-callback/providers/json_reading.h"

#include <inttypes.h>

enum { TOLERANCE_SECONDS = 299, NONCE_BYTES = 16, IV_BYTES = 12, TAG_BYTES = 16 };

struct wechat_stamp wechat_new_stamp(struct arena *arena) {
    uint8_t random[NONCE_BYTES];
    random_fill(random, sizeof random);
    return (struct wechat_stamp){arena_printf(arena, "%" PRId64, clock_now() / 1000),
                                 hex_encode(arena_alloc(arena, 2 * NONCE_BYTES + 1), random, sizeof random)};
}

const struct http_call *wechat_request(struct arena *arena, const struct wechat *wechat, const char *url,
                                       const char *body) {
    const struct wechat_stamp stamp = wechat_new_stamp(arena);
    const char *key_id = wechat->trusted->count ? wechat->trusted->at[0].id : "";
    const char *method = body ? "POST" : "GET", *host = strstr(url, "://") + strlen("://");
    const char *signature = rsa_sign(arena, wechat->private_key,
                                     arena_printf(arena, "%s\n%s\n%s\n%s\n%s\n", method, host + strcspn(host, "/"),
                                                  stamp.timestamp, stamp.nonce, body ? body : ""));
    const char *authorization =
        arena_printf(arena,
                     "Authorization: WECHATPAY2-SHA256-RSA2048 mchid=\"%s\",nonce_str=\"%s\",timestamp=\"%s\","
                     "serial_no=\"%s\",signature=\"%s\"",
                     wechat->merchant_id, stamp.nonce, stamp.timestamp, wechat->serial, signature);
    return ARENA_NEW(arena, struct http_call, method, url,
                     .headers = {authorization, "Accept: application/json", "Content-Type: application/json",
                                 g_str_has_prefix(key_id, "PUB_KEY_ID_")
                                     ? arena_printf(arena, "Wechatpay-Serial: %s", key_id)
                                     : NULL},
                     .body = body);
}

bool wechat_verify(struct arena *arena, const struct wechat *wechat, struct wechat_message message, int64_t now,
                   struct error *err) {
    if (!message.serial || !message.timestamp || !message.nonce || !message.signature || !*message.signature)
        return error_set(err, "Wechatpay-Serial, -Timestamp, -Nonce and -Signature are all required");
    if (!g_ascii_string_to_signed(message.timestamp, 10, now / 1000 - TOLERANCE_SECONDS, now / 1000 + TOLERANCE_SECONDS,
                                  NULL, NULL))
        return error_set(err, "Wechatpay-Timestamp must be Unix seconds within five minutes of now");
    EVP_PKEY *key = wechat_find_key(wechat, message.serial);
    if (!key)
        return error_set(err,
                         "Wechatpay-Serial is neither in ORDERLY_WECHAT_PUBLIC_KEY_ID nor that of a certificate in "
                         "ORDERLY_WECHAT_PUBLIC_KEY");
    GString *text = arena_string(arena);
    g_string_printf(text, "%s\n%s\n", message.timestamp, message.nonce);
    g_string_append_c(g_string_append_len(text, (const char *)message.body.data, (gssize)message.body.len), '\n');
    return rsa_verify(key, BYTES(text->str, text->len), message.signature) ||
           error_set(err, "Wechatpay-Signature does not match ORDERLY_WECHAT_PUBLIC_KEY");
}

static const char *without_underscores(struct arena *arena, const char *code) {
    g_auto(GStrv) words = g_strsplit(code, "_", -1);
    return arena_defer(arena, g_free, g_strjoinv("", words));
}

struct wechat_reply wechat_read_reply(struct arena *arena, const struct wechat *wechat,
                                      const struct http_reply *reply) {
    const struct wechat_message message = {
        http_reply_header(reply, "Wechatpay-Serial"), http_reply_header(reply, "Wechatpay-Timestamp"),
        http_reply_header(reply, "Wechatpay-Nonce"), http_reply_header(reply, "Wechatpay-Signature"), reply->body};
    const bool is_success = reply->status / 100 == 2;
    struct error err;
    const bool is_signed = wechat_verify(arena, wechat, message, clock_now(), &err);
    if (!is_signed && (is_success || *message.signature)) /* only an error may come without a signature */
        return (struct wechat_reply){.code = "",
                                     .cause = arena_printf(arena, "HTTP %ld, but %s", reply->status, err.message)};
    const json_t *content = json_read_object(arena, reply->body, &err);
    const char *code = is_success ? "" : json_text(content, "code", MAX_CODE_LENGTH);
    const char *advice = reply->status == 401 ? "; check ORDERLY_WECHAT_MERCHANT_ID, ORDERLY_WECHAT_PRIVATE_KEY and "
                                                "ORDERLY_WECHAT_CERT_SERIAL"
                                              : "";
    return (struct wechat_reply){
        .has_worked = is_success,
        .is_signed = is_signed,
        .content = is_success ? content : NULL,
        .code = without_underscores(arena, code),
        .cause = arena_printf(arena, "HTTP %ld%s%s%s", reply->status, *code ? " " : "", code, advice)};
}

/* AES-256-GCM. The tag follows the `size` bytes of `sealed`. */
static bool open_with(const char *key, const char *iv, const char *associated, uint8_t *sealed, int size,
                      uint8_t *plain) {
    int written = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    const bool is_open =
        context &&
        EVP_DecryptInit_ex(context, EVP_aes_256_gcm(), NULL, (const uint8_t *)key, (const uint8_t *)iv) == 1 &&
        EVP_DecryptUpdate(context, NULL, &written, (const uint8_t *)associated, (int)strlen(associated)) == 1 &&
        EVP_DecryptUpdate(context, plain, &written, sealed, size) == 1 &&
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, sealed + size) == 1 &&
        EVP_DecryptFinal_ex(context, plain + size, &written) == 1;
    EVP_CIPHER_CTX_free(context);
    return is_open;
}

bytes wechat_decrypt(struct arena *arena, const struct wechat *wechat, const json_t *resource, struct error *err) {
    const char *iv = json_text(resource, "nonce", IV_BYTES);
    const char *associated = json_text(resource, "associated_data", HTTP_MAX_BODY_BYTES);
    size_t size = 0;
    g_autofree uint8_t *sealed = g_base64_decode(json_text(resource, "ciphertext", HTTP_MAX_BODY_BYTES), &size);
    if (strlen(iv) != IV_BYTES || size <= TAG_BYTES) {
        error_set(err, "resource must have a ciphertext and a nonce of 12 bytes");
        return BYTES(NULL, 0);
    }
    const bytes plain = BYTES(arena_alloc(arena, size), size - TAG_BYTES);
    for (char *const *key = wechat->api_keys; *key; key++)
        if (open_with(*key, iv, associated, sealed, (int)plain.len, plain.data))
            return plain;
    error_set(err, "ORDERLY_WECHAT_API_V3_KEY does not decrypt the resource");
    return BYTES(NULL, 0);
}
