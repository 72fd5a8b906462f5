#include "services/payment-callback/providers/stripe/api.h"

#include "services/payment-callback/providers/json_reading.h"

#include <openssl/crypto.h>

#define API_VERSION "2026-12-16.endive"
#define TOLERANCE MINUTES(5)

enum { MAX_REPLY_BYTES = 4 * 1024 * 1024 }; /* a list of 100 objects */

const struct http_call *stripe_request(struct arena *arena, const struct stripe *stripe, const char *path,
                                       const char *form, const char *idempotency_key) {
    return ARENA_NEW(arena, struct http_call, .method = form ? "POST" : "GET",
                     .url = arena_printf(arena, "%s%s", stripe->url, path),
                     .headers = {stripe->authorization, "Stripe-Version: " API_VERSION,
                                 idempotency_key ? arena_printf(arena, "Idempotency-Key: %s", idempotency_key) : NULL},
                     .body = form, .max_reply_bytes = MAX_REPLY_BYTES);
}

/* Stripe's own message is left out, because it can quote a key or a buyer. */
static const char *describe(struct arena *arena, long status, const json_t *error) {
    GString *cause = arena_string(arena);
    g_string_printf(cause, "HTTP %ld", status);
    for (const char *const *key = (const char *const[]){"type", "code", "param", NULL}; *key; key++)
        if (*json_text(error, *key, MAX_CODE_LENGTH))
            g_string_append_printf(cause, " %s", json_text(error, *key, MAX_CODE_LENGTH));
    if (status == 401 || status == 403)
        g_string_append(cause, "; check ORDERLY_STRIPE_SECRET_KEY");
    return cause->str;
}

struct stripe_error stripe_read_error(struct arena *arena, const struct http_reply *reply) {
    struct error ignored;
    const json_t *body = json_object_get(json_read_object(arena, reply->body, &ignored), "error");
    const char *should_retry = http_reply_header(reply, "Stripe-Should-Retry");
    const long status = reply->status;
    struct stripe_error error = {describe(arena, status, body), status == 429 || json_says(body, "code", "rate_limit"),
                                 json_text(body, "code", MAX_CODE_LENGTH)};
    if (error.is_rate_limit || strcmp(should_retry, "true") == 0)
        return error;
    /* A clash over an idempotency key means that another request under it may have acted. */
    error.is_refusal =
        body && (status == 400 || status == 402 || status == 404) && !json_says(body, "type", "idempotency_error");
    error.will_persist = strcmp(should_retry, "false") == 0 || (status / 100 == 4 && status != 409);
    return error;
}

static bool is_signed_by(const char *secret, const char *timestamp, bytes body, char *const *items) {
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
    g_hmac_update(hmac, (const guchar *)timestamp, -1);
    g_hmac_update(hmac, (const guchar *)".", 1);
    g_hmac_update(hmac, body.data, (gssize)body.len);
    g_autofree char *expected = g_strconcat("v1=", g_hmac_get_string(hmac), NULL);
    g_hmac_unref(hmac);
    for (; *items; items++)
        if (strlen(*items) == strlen(expected) && CRYPTO_memcmp(*items, expected, strlen(expected)) == 0)
            return true;
    return false;
}

bool stripe_verify(char *const *secrets, const char *header, bytes body, int64_t now, struct error *err) {
    g_auto(GStrv) items = g_strsplit(header ? header : "", ",", -1);
    const char *timestamp = "";
    for (char **item = items; *item; item++)
        if (g_str_has_prefix(*item, "t="))
            timestamp = *item + strlen("t=");
    if (!g_ascii_string_to_signed(timestamp, 10, (now - TOLERANCE) / 1000, (now + TOLERANCE) / 1000, NULL, NULL))
        return error_set(err, "Stripe-Signature must have a t within five minutes of now");
    for (; *secrets; secrets++)
        if (is_signed_by(*secrets, timestamp, body, items))
            return true;
    return error_set(err, "Stripe-Signature does not match ORDERLY_STRIPE_WEBHOOK_SECRET");
}
