/* The way to the provider, or to a webhook, and back. */
#include "common/http/client.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/provider.h"

struct http_client {
    int64_t timeout;
    GQueue ended; /* of struct transfer */
    struct thread *thread;
};

struct transfer {
    struct http_client *client;
    void *owner;
    const char *method, *url, *body;
    struct http_reply reply;
    bool has_ended;
};

struct http_client *http_client_new(const struct http_client_options *options) {
    return ARENA_NEW(&world.arena, struct http_client, .timeout = options->timeout);
}

void http_client_free(G_GNUC_UNUSED struct http_client *client) {
}

static void end(struct transfer *transfer, struct http_reply reply) {
    if (transfer->has_ended)
        return;
    transfer->has_ended = true;
    transfer->reply = reply;
    g_queue_push_tail(&transfer->client->ended, transfer);
    thread_wake(transfer->client->thread);
}

static void time_out(void *transfer) {
    end(transfer, (struct http_reply){.failure = "Timeout was reached"});
}

struct reply_on_its_way {
    struct transfer *transfer;
    struct provider_reply reply;
};

static void arrive(void *subject) {
    const struct reply_on_its_way *it = subject;
    end(it->transfer,
        (struct http_reply){.status = it->reply.status, .body = BYTES(it->reply.body, strlen(it->reply.body))});
}

static int64_t latency(void) {
    return fault_strikes(PROVIDER_SLOW) ? between(0, SECONDS(15)) : between(1, 80);
}

/* A silent or a failing provider may or may not have acted, unless it says 429. */
static void serve(void *subject) {
    struct transfer *transfer = subject;
    const bool is_silent = fault_strikes(PROVIDER_SILENT), fails = fault_strikes(PROVIDER_FAILING);
    struct provider_reply reply = {0};
    const bool is_limited = fails && chance(25);
    if (!is_limited && (!(is_silent || fails) || chance(50)))
        reply = webhook_receives(transfer->url, transfer->body)
                    ? (struct provider_reply){204, ""}
                    : provider_serve(transfer->method, transfer->url, transfer->body);
    if (fails)
        reply = (struct provider_reply){is_limited ? 429 : 500, "{}"};
    note("%s %s is answered with %ld %s", transfer->method, transfer->url, is_silent ? 0 : reply.status,
         is_silent ? "" : reply.body);
    if (!is_silent)
        after(latency(), arrive, ARENA_NEW(&world.arena, struct reply_on_its_way, transfer, reply));
}

void http_client_send(struct http_client *client, G_GNUC_UNUSED struct arena *arena, const struct http_call *call,
                      void *owner) {
    struct transfer *transfer = ARENA_NEW(&world.arena, struct transfer, client, owner, TEXT("%s", call->method),
                                          TEXT("%s", call->url), TEXT("%s", call->body ? call->body : ""));
    after(latency(), serve, transfer);
    after(client->timeout, time_out, transfer);
}

void http_client_wait(struct http_client *client, G_GNUC_UNUSED const int descriptors[2], int64_t longest) {
    client->thread = thread_wait(MAX(longest, 100));
}

void http_client_run(G_GNUC_UNUSED struct http_client *client) {
}

void *http_client_collect(struct http_client *client, struct http_reply *reply) {
    const struct transfer *transfer = g_queue_pop_head(&client->ended);
    if (transfer)
        *reply = transfer->reply;
    return transfer ? transfer->owner : NULL;
}

struct http_reply http_fetch(G_GNUC_UNUSED struct arena *arena, G_GNUC_UNUSED const struct http_client_options *options,
                             const struct http_call *call) {
    violation(call->url, "a service waits for a call");
}

struct http_reply http_client_fetch(G_GNUC_UNUSED struct http_client *client, struct arena *arena,
                                    const struct http_call *call) {
    return http_fetch(arena, NULL, call);
}
