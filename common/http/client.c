#include "services/payment-callback/providers/web.h"

#include "common/base/clock.h"

#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { MAX_REPLY_BYTES = 64 * 1024, MAX_IDLE_CONNECTIONS = 256 };

static int64_t timeout;
static const char *proxy, *ca_file;

const struct setting web_settings[] = {
    {"ORDERLY_PROVIDER_TIMEOUT", SETTING_DURATION, &timeout, "10s", 100, MINUTES(2),
     .help = "How long to wait for a provider's reply before counting the outcome as unknown."},
    {"ORDERLY_PROVIDER_PROXY", SETTING_SECRET, &proxy, "", .help = "The URL of a proxy for all calls to providers."},
    {"ORDERLY_PROVIDER_CA_FILE", SETTING_TEXT, &ca_file, "",
     .help = "A PEM file of authorities to trust for all providers, besides those in `/etc/ssl/certs`."},
    {0},
};

bool web_configure(struct error *err) {
    return settings_load(web_settings, err) &&
           (!*ca_file || access(ca_file, R_OK) == 0 ||
            error_set(err, "could not read ORDERLY_PROVIDER_CA_FILE: %s", g_strerror(errno)));
}

struct web {
    CURLM *multi;
    GHashTable *transfers; /* by their easy handles */
};

struct transfer {
    void *owner;
    struct arena *arena;
    GString *body;
    FILE *download;
    int64_t received, limit;
    const char *failure;
};

struct web *web_new(void) {
    struct web *web = g_new(struct web, 1);
    *web = (struct web){.transfers = g_hash_table_new(NULL, NULL)};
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
    struct transfer *transfer = context;
    transfer->received += (int64_t)size;
    if (transfer->received > transfer->limit)
        transfer->failure =
            arena_printf(transfer->arena, "the reply is larger than %" PRId64 " KiB", transfer->limit / 1024);
    else if (!transfer->download)
        g_string_append_len(transfer->body, data, (gssize)size);
    else if (fwrite(data, 1, size, transfer->download) != size)
        transfer->failure = arena_printf(transfer->arena, "could not write the reply: %s", g_strerror(errno));
    return transfer->failure ? 0 : size;
}

static void limit_time(CURL *easy, bool is_download) {
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(is_download ? HOURS(1) : timeout));
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* or a look-up in DNS that hangs would hold up every transfer */
    if (is_download) {
        curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)timeout);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)(timeout / 1000 + 1));
    }
}

static void release_headers(void *headers) {
    curl_slist_free_all(headers);
}

void web_send(struct web *web, struct arena *arena, const struct web_request *request, void *owner) {
    struct transfer *transfer =
        ARENA_NEW(arena, struct transfer, owner, arena, arena_string(arena), request->download,
                  .limit = request->max_reply_bytes ? request->max_reply_bytes : MAX_REPLY_BYTES);
    struct curl_slist *headers = NULL;
    for (const char *const *header = request->headers; *header; header++)
        headers = curl_slist_append(headers, *header);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PROXY, proxy);
    if (*ca_file)
        curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, arena_defer(arena, release_headers, headers));
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "orderly/" ORDERLY_VERSION);
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body);
    limit_time(easy, request->download != NULL);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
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
    if (ended->data.result != CURLE_OK)
        reply->failure = transfer->failure ? transfer->failure : curl_easy_strerror(ended->data.result);
    struct arena *arena = transfer->arena;
    for (struct curl_header *header = NULL; (header = curl_easy_nextheader(easy, CURLH_HEADER, -1, header));)
        LIST_ADD(arena, reply->headers,
                 (struct web_header){arena_text(arena, header->name), arena_text(arena, header->value)});
    g_hash_table_remove(web->transfers, easy);
    end_transfer(easy, transfer, web->multi);
    return transfer->owner;
}

void web_abandon(struct web *web) {
    g_hash_table_foreach_remove(web->transfers, end_transfer, web->multi);
}

struct web_reply web_fetch(struct web *web, struct arena *arena, const struct web_request *request) {
    struct web_reply reply;
    web_send(web, arena, request, web);
    do
        web_run(web, (const int[]){-1, -1}, SECONDS(1));
    while (!web_collect(web, &reply));
    return reply;
}

const char *web_header(const struct web_reply *reply, const char *name) {
    EACH (header, reply->headers)
        if (g_ascii_strcasecmp(header->name, name) == 0)
            return header->value;
    return "";
}

int64_t web_retry_after(const struct web_reply *reply) {
    const int64_t seconds = g_ascii_strtoll(web_header(reply, "Retry-After"), NULL, 10);
    return SECONDS(CLAMP(seconds, 0, 60));
}

bool web_is_url(const char *text) {
    return g_regex_match_simple("^https?://[^/?#\\\\\\x00-\\x20\\x7f][^\\x00-\\x20\\x7f]*\\z", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
