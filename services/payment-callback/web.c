#include "services/payment-callback/web.h"

#include <curl/curl.h>

enum { MAX_REPLY_BYTES = 64 * 1024, MAX_IDLE_CONNECTIONS = 256 };

struct web {
    CURLM *multi;
    GHashTable *transfers; /* by their easy handles */
    int64_t timeout;
    const char *proxy;
};

struct transfer {
    void *owner;
    GString *body;
};

struct web *web_new(int64_t timeout, const char *proxy) {
    struct web *web = g_new(struct web, 1);
    *web = (struct web){.transfers = g_hash_table_new(NULL, NULL), .timeout = timeout, .proxy = proxy};
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(web->multi = curl_multi_init()))
        g_error("could not start libcurl");
    curl_multi_setopt(web->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return web;
}

void web_free(struct web *web) {
    curl_multi_cleanup(web->multi);
    g_hash_table_unref(web->transfers);
    g_free(web);
}

static size_t receive(char *data, G_GNUC_UNUSED size_t one, size_t size, void *context) {
    GString *body = context;
    if (body->len + size > MAX_REPLY_BYTES)
        return 0;
    g_string_append_len(body, data, (gssize)size);
    return size;
}

static void release_headers(void *headers) {
    curl_slist_free_all(headers);
}

void web_send(struct web *web, struct arena *arena, const struct web_request *request, void *owner) {
    struct transfer *transfer = ARENA_NEW(arena, struct transfer, owner, arena_string(arena));
    struct curl_slist *headers = NULL;
    for (const char *const *header = request->headers; *header; header++)
        headers = curl_slist_append(headers, *header);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PROXY, web->proxy);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, arena_defer(arena, release_headers, headers));
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "orderly/" ORDERLY_VERSION);
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)web->timeout);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer->body);
    if (curl_multi_add_handle(web->multi, easy) != CURLM_OK)
        g_error("libcurl is out of memory");
    g_hash_table_insert(web->transfers, easy, transfer);
}

void web_run(struct web *web, const int descriptors[2], int64_t longest) {
    struct curl_waitfd others[] = {{descriptors[0], CURL_WAIT_POLLIN}, {descriptors[1], CURL_WAIT_POLLIN}};
    int running = 0;
    curl_multi_poll(web->multi, others, G_N_ELEMENTS(others), (int)MAX(longest, 0), NULL);
    curl_multi_perform(web->multi, &running);
}

static gboolean end_transfer(void *easy, G_GNUC_UNUSED void *transfer, void *multi) {
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    return TRUE;
}

void *web_collect(struct web *web, struct web_reply *reply) {
    int left = 0;
    const CURLMsg *ended = curl_multi_info_read(web->multi, &left);
    if (!ended)
        return NULL;
    CURL *easy = ended->easy_handle;
    struct transfer *transfer = g_hash_table_lookup(web->transfers, easy);
    *reply = (struct web_reply){.body = BYTES(transfer->body->str, transfer->body->len)};
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply->status);
    if (ended->data.result == CURLE_WRITE_ERROR)
        reply->failure = "the reply is larger than 64 KiB";
    else if (ended->data.result != CURLE_OK)
        reply->failure = curl_easy_strerror(ended->data.result);
    g_hash_table_remove(web->transfers, easy);
    end_transfer(easy, transfer, web->multi);
    return transfer->owner;
}

void web_abandon(struct web *web) {
    g_hash_table_foreach_remove(web->transfers, end_transfer, web->multi);
}

bool web_is_url(const char *text) {
    return g_regex_match_simple("^https?://[^/?#\\\\\\x00-\\x20\\x7f][^\\x00-\\x20\\x7f]*\\z", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
