#include "tests/support/call.h"

#include <curl/curl.h>

enum { CALL_TIMEOUT_SECONDS = 90, POLL_MS = 100 };

static CURLM *transfers;

static void close_transfers(G_GNUC_UNUSED void *unused) {
    g_clear_pointer(&transfers, curl_multi_cleanup);
}

static void free_headers(void *headers) {
    curl_slist_free_all(headers);
}

struct call *call_to(const char *base_url, const char *request) {
    g_auto(GStrv) parts = g_strsplit(spelled_out(request), " ", 3);
    struct call *call = ARENA_NEW(story_arena, struct call, text("%s", parts[0]), base_url, text("%s", parts[1]));
    return parts[2] ? with_raw_body(text("%s", parts[2]), strlen(parts[2]), call) : call;
}

struct call *with_key(const char *key, struct call *call) {
    call->key = key;
    return call;
}

struct call *with_token(const char *token, struct call *call) {
    call->token = token;
    return call;
}

struct call *with_header(const char *header, struct call *call) {
    EACH (earlier, call->headers) {
        if (g_ascii_strncasecmp(*earlier, header, strcspn(header, ":") + 1) == 0) {
            *earlier = header;
            return call;
        }
    }
    LIST_ADD(story_arena, call->headers, header);
    return call;
}

struct call *with_raw_body(const char *body, size_t size, struct call *call) {
    call->body = body;
    call->body_size = size;
    return with_header("Content-Type: application/json", call);
}

struct call *again(const struct call *call) {
    struct call *copy = ARENA_NEW(story_arena, struct call, call->method, call->base_url, call->path, call->body,
                                  call->body_size, call->token, call->key);
    EACH (header, call->headers)
        with_header(*header, copy);
    return copy;
}

static struct curl_slist *request_headers(const struct call *call) {
    struct curl_slist *headers = call->body ? NULL : curl_slist_append(NULL, "Content-Type:");
    if (call->token)
        headers = curl_slist_append(headers, text("Authorization: Bearer %s", call->token));
    if (call->key)
        headers = curl_slist_append(headers, text("Idempotency-Key: %s", call->key));
    EACH (header, call->headers)
        headers = curl_slist_append(headers, *header);
    return arena_defer(story_arena, free_headers, headers);
}

static size_t take_reply(char *data, size_t size, size_t count, void *reply) {
    g_string_append_len(reply, data, (gssize)(size * count));
    return size * count;
}

static void enqueue(struct call *call) {
    if (call->transfer)
        return;
    if (!transfers)
        transfers = arena_defer(story_arena, close_transfers, curl_multi_init());
    CURL *transfer = call->transfer = arena_defer(story_arena, curl_easy_cleanup, curl_easy_init());
    call->reply = arena_string(story_arena);
    curl_easy_setopt(transfer, CURLOPT_URL, text("%s%s", call->base_url, call->path));
    curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, request_headers(call));
    if (call->body || strcmp(call->method, "POST") == 0) {
        curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, (long)call->body_size);
        curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, call->body ? call->body : "");
    }
    curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT, (long)CALL_TIMEOUT_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, call->reply);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, call);
    curl_multi_add_handle(transfers, transfer);
}

static void conclude(CURL *transfer, CURLcode result) {
    struct call *call = NULL;
    curl_easy_getinfo(transfer, CURLINFO_PRIVATE, (char **)&call);
    if (result == CURLE_OK)
        curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &call->status);
    else
        g_string_assign(call->reply, curl_easy_strerror(result));
    call->json = json_from(call->reply->str, call->reply->len);
    call->is_done = true;
    curl_multi_remove_handle(transfers, transfer);
}

static void proceed(int64_t longest_wait) {
    int count;
    curl_multi_poll(transfers, NULL, 0, (int)longest_wait, NULL);
    curl_multi_perform(transfers, &count);
    for (const CURLMsg *done; (done = curl_multi_info_read(transfers, &count));)
        conclude(done->easy_handle, done->data.result);
}

void calls_proceed_for(int64_t duration) {
    if (!transfers) {
        g_usleep((gulong)MAX(duration, 0) * 1000);
        return;
    }
    for (const int64_t end = clock_monotonic() + duration; clock_monotonic() < end;)
        proceed(MAX(end - clock_monotonic(), 0));
}

static bool is_on_its_way(const struct call *call) {
    long bytes_sent = 0;
    curl_easy_getinfo(call->transfer, CURLINFO_REQUEST_SIZE, &bytes_sent);
    return call->is_done || bytes_sent > 0;
}

struct call *started(struct call *call) {
    for (enqueue(call); !is_on_its_way(call);)
        proceed(POLL_MS);
    return call;
}

struct call *finished(struct call *call) {
    for (enqueue(call); !call->is_done;)
        proceed(POLL_MS);
    return call;
}

const char *header_of(struct call *call, const char *name) {
    struct curl_header *header = NULL;
    const bool found = curl_easy_header(finished(call)->transfer, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? text("%s", header->value) : NULL;
}

void burst_add(struct burst *burst, struct call *call) {
    LIST_ADD(story_arena, *burst, call);
}

void burst_start(struct burst *burst) {
    EACH (call, *burst)
        enqueue(*call);
    EACH (call, *burst)
        started(*call);
}
