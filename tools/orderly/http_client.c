#include "tools/orderly/http_client.h"

#include "tools/orderly/stack.h"

#include <curl/curl.h>

enum { MAX_REPLY_BYTES = 16 << 20 };

static size_t collect(const char *data, size_t size, size_t count, void *context) {
    GString *body = context;
    if (body->len + size * count > MAX_REPLY_BYTES)
        return 0;
    g_string_append_len(body, data, (gssize)(size * count));
    return size * count;
}

static struct curl_slist *headers_of(struct arena *arena, const struct http_call *call) {
    struct curl_slist *headers = NULL;
    if (call->token)
        headers = curl_slist_append(headers, arena_printf(arena, "Authorization: Bearer %s", call->token));
    if (call->idempotency_key)
        headers = curl_slist_append(headers, arena_printf(arena, "Idempotency-Key: %s", call->idempotency_key));
    if (call->json)
        headers = curl_slist_append(headers, "Content-Type: application/json");
    return headers;
}

bool http_send(struct arena *arena, const struct http_call *call, struct http_reply *reply, struct error *err) {
    GString *body = arena_string(arena);
    struct curl_slist *headers = headers_of(arena, call);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, call->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    if (call->json)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->json);
    if (g_str_has_prefix(call->url, "http://" LOOPBACK ":"))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");

    const CURLcode outcome = curl_easy_perform(curl);
    *reply = (struct http_reply){.body = body->str};
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return outcome == CURLE_OK || error_set(err, "%s %s: %s", call->method, call->url, curl_easy_strerror(outcome));
}
