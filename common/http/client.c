#include "common/http/client.h"

#include "common/base/clock.h"
#include "common/base/stop.h"
#include "common/http/networks.h"

#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>

enum { MAX_REPLY_BYTES = 64 * 1024, MAX_API_REPLY_BYTES = 16 << 20, MAX_IDLE_CONNECTIONS = 256 };

struct http_client {
    struct http_client_options options;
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
    const struct networks *allowed_networks;
};

struct http_client *http_client_new(const struct http_client_options *options) {
    struct http_client *client = g_new(struct http_client, 1);
    *client = (struct http_client){.options = *options, .transfers = g_hash_table_new(NULL, NULL)};
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(client->multi = curl_multi_init()))
        g_error("could not start libcurl");
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    return client;
}

void http_client_free(struct http_client *client) {
    http_client_abandon(client);
    curl_multi_cleanup(client->multi);
    g_hash_table_unref(client->transfers);
    g_free(client);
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

static size_t discard(G_GNUC_UNUSED char *data, G_GNUC_UNUSED size_t one, size_t size, G_GNUC_UNUSED void *context) {
    return size;
}

static int is_stopping(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t to_receive,
                       G_GNUC_UNUSED curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                       G_GNUC_UNUSED curl_off_t sent) {
    return stop_is_requested();
}

/* It sees the very address that would be used, whatever DNS said before. */
static curl_socket_t open_if_allowed(void *context, G_GNUC_UNUSED curlsocktype purpose, struct curl_sockaddr *address) {
    struct transfer *transfer = context;
    const bool is_allowed = socket_address_is_allowed(&address->addr, transfer->allowed_networks);
    transfer->failure = is_allowed ? NULL : "its address is private, and not among the allowed networks";
    return is_allowed ? socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol) : CURL_SOCKET_BAD;
}

static void limit_time(CURL *easy, const struct http_client_options *options, bool is_download) {
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(is_download ? HOURS(1) : options->timeout));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* or a look-up in DNS that hangs would hold up every transfer */
    if (is_download) {
        curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)options->timeout);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)(options->timeout / 1000 + 1));
    }
    if (options->ends_on_stop) {
        curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, is_stopping);
        curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    }
}

static void release_headers(void *headers) {
    curl_slist_free_all(headers);
}

static struct curl_slist *headers_of(struct arena *arena, const struct http_client_options *options,
                                     const struct http_call *call) {
    struct curl_slist *headers = NULL;
    if (call->bearer_token)
        headers = curl_slist_append(headers, arena_printf(arena, "Authorization: Bearer %s", call->bearer_token));
    if (call->content_type)
        headers = curl_slist_append(headers, arena_printf(arena, "Content-Type: %s", call->content_type));
    for (size_t i = 0; i < G_N_ELEMENTS(call->headers) && call->headers[i]; i++)
        headers = curl_slist_append(headers, call->headers[i]);
    for (const char *const *header = options->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);
    return arena_defer(arena, release_headers, headers);
}

void http_client_send(struct http_client *client, struct arena *arena, const struct http_call *call, void *owner) {
    const struct http_client_options *options = &client->options;
    struct transfer *transfer =
        ARENA_NEW(arena, struct transfer, .owner = owner, .arena = arena, .body = arena_string(arena),
                  .download = call->download, .limit = call->max_reply_bytes ? call->max_reply_bytes : MAX_REPLY_BYTES);
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, call->url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PROXY, options->proxy);
    if (options->ca_file && *options->ca_file)
        curl_easy_setopt(easy, CURLOPT_CAINFO, options->ca_file);
    transfer->allowed_networks = options->allowed_networks;
    if (options->allowed_networks) {
        curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_if_allowed);
        curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    }
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_of(arena, options, call));
    curl_easy_setopt(easy, CURLOPT_USERAGENT, options->user_agent);
    if (call->body) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->body);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)(call->body_size ? call->body_size : strlen(call->body)));
    }
    limit_time(easy, options, call->download != NULL);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, options->discards_bodies ? discard : receive);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (curl_multi_add_handle(client->multi, easy) != CURLM_OK)
        g_error("libcurl is out of memory");
    g_hash_table_insert(client->transfers, easy, transfer);
}

void http_client_wait(struct http_client *client, const int descriptors[2], int64_t longest) {
    struct curl_waitfd others[2];
    unsigned count = 0;
    for (; descriptors && count < G_N_ELEMENTS(others); count++)
        others[count] = (struct curl_waitfd){descriptors[count], CURL_WAIT_POLLIN};
    curl_multi_poll(client->multi, others, count, (int)MAX(longest, 0), NULL);
}

void http_client_wake(struct http_client *client) {
    curl_multi_wakeup(client->multi);
}

void http_client_run(struct http_client *client) {
    int running = 0;
    curl_multi_perform(client->multi, &running);
}

static gboolean end_transfer(void *easy, G_GNUC_UNUSED void *transfer, void *multi) {
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    return TRUE;
}

void *http_client_collect(struct http_client *client, struct http_reply *reply) {
    int left = 0;
    const CURLMsg *ended = curl_multi_info_read(client->multi, &left);
    if (!ended)
        return NULL;
    CURL *easy = ended->easy_handle;
    struct transfer *transfer = g_hash_table_lookup(client->transfers, easy);
    *reply = (struct http_reply){.body = BYTES(transfer->body->str, transfer->body->len),
                                 .is_too_large = transfer->received > transfer->limit};
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply->status);
    if (ended->data.result != CURLE_OK)
        reply->failure = transfer->failure ? transfer->failure : curl_easy_strerror(ended->data.result);
    struct arena *arena = transfer->arena;
    for (struct curl_header *header = NULL; (header = curl_easy_nextheader(easy, CURLH_HEADER, -1, header));)
        LIST_ADD(arena, reply->headers,
                 (struct http_reply_header){arena_text(arena, header->name), arena_text(arena, header->value)});
    g_hash_table_remove(client->transfers, easy);
    end_transfer(easy, transfer, client->multi);
    return transfer->owner;
}

void http_client_abandon(struct http_client *client) {
    g_hash_table_foreach_remove(client->transfers, end_transfer, client->multi);
}

struct http_reply http_client_fetch(struct http_client *client, struct arena *arena, const struct http_call *call) {
    struct http_reply reply;
    http_client_send(client, arena, call, client);
    do {
        http_client_wait(client, NULL, SECONDS(1));
        http_client_run(client);
    } while (!http_client_collect(client, &reply));
    return reply;
}

struct http_reply http_fetch(struct arena *arena, const struct http_client_options *options,
                             const struct http_call *call) {
    struct http_client *client = http_client_new(options);
    const struct http_reply reply = http_client_fetch(client, arena, call);
    http_client_free(client);
    return reply;
}

bool http_call_api(struct arena *arena, struct http_call call, int64_t timeout, struct http_reply *reply,
                   struct error *err) {
    const struct http_client_options options = {timeout,
                                                .proxy = g_str_has_prefix(call.url, "http://127.0.0.1:") ? "" : NULL};
    call.max_reply_bytes = MAX_API_REPLY_BYTES;
    *reply = http_fetch(arena, &options, &call);
    return !reply->failure || error_set(err, "%s %s: %s", call.method, call.url, reply->failure);
}
