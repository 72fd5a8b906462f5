#include "tests/simulation/ports.h"

#include "common/http/message.h"

struct http_server {
    const char *setting;
    struct replica *replica;
    http_handler *handle;
    void *context;
    GQueue unread, open; /* of struct http_connection */
    struct thread *thread;
};

struct http_connection {
    struct http_server *server;
    struct client_request *client;
    struct http_reader reader;
};

static LIST(struct http_server *) all_servers;
static LIST(struct client_request *) requests;

struct http_server *http_listen(struct http_port port, G_GNUC_UNUSED struct error *err) {
    LIST_ADD(&world.arena, all_servers,
             ARENA_NEW(&world.arena, struct http_server, port.setting, running, port.handle, port.context));
    return all_servers.at[all_servers.count - 1];
}

void http_close(G_GNUC_UNUSED struct http_server *server) {
}

void http_begin_closing(G_GNUC_UNUSED struct http_server *server) {
}

const char *http_peer_address(G_GNUC_UNUSED struct http_request *request) {
    return "192.0.2.1";
}

size_t http_requests_open(const struct http_server *server) {
    return server->open.length;
}

size_t http_connections_open(const struct http_server *server) {
    return server->open.length;
}

void http_wait(struct http_server *const *servers, size_t count, G_GNUC_UNUSED int wake_descriptor, int64_t longest) {
    for (size_t i = 0; i < count; i++)
        servers[i]->thread = thread_wait(servers[i]->unread.length ? 0 : longest);
}

void http_run(struct http_server *server) {
    for (struct http_connection *connection; (connection = g_queue_pop_head(&server->unread));) {
        const struct client_request *client = connection->client;
        const char *body = client->body ? client->body : "";
        g_autofree char *text =
            g_strdup_printf("%s %s HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\ntraceparent: 00-%032" PRIx64
                            "-0000000000000001-00\r\n%sContent-Length: %zu\r\n\r\n%s",
                            client->method, client->path, client->token ? client->token : "none",
                            (uint64_t)client->number, client->headers ? client->headers : "", strlen(body), body);
        http_read(&connection->reader, HTTP_TEXT(text));
        REQUIRE(client->path, !connection->reader.fault, "the simulator sent bad HTTP");
        connection->reader.request->connection = connection;
        server->handle(connection->reader.request, server->context);
    }
}

static void tell_client(void *subject) {
    struct client_request *client = subject;
    client->answered_at = world.now;
    g_autofree char *shown = json_dumps(client->json, JSON_COMPACT);
    note("%s answered request %" PRId64 " of %" PRId64 " ms ago, %s %s %s, with %u %.300s", client->replica->name,
         client->number, world.now - client->sent_at, client->method, client->path, client->body ? client->body : "",
         client->status, shown ? shown : "");
    if (client->on_response)
        client->on_response(client);
    g_clear_pointer(&client->json, json_decref);
}

static void free_request(void *connection) {
    http_reader_reset(&((struct http_connection *)connection)->reader);
}

static const char *response_header(const struct http_request *request, const char *name) {
    EACH (header, request->response_headers)
        if (same(header->name, name))
            return TEXT("%s", header->value);
    return NULL;
}

void http_respond(struct http_request *request, unsigned status, G_GNUC_UNUSED const char *content_type, bytes body) {
    struct http_connection *connection = request->connection;
    struct client_request *client = connection->client;
    REQUIRE(client->path, g_queue_remove(&connection->server->open, connection), "a request was answered twice");
    trace_bytes(body.data, body.len);
    if (!fault_strikes(RESPONSE_LOST)) {
        client->status = status;
        client->location = response_header(request, "Location");
        client->etag = response_header(request, "ETag");
        client->json = json_loadb((const char *)body.data, body.len, 0, NULL);
    }
    after(1, tell_client, client);
    after(SECONDS(10), free_request, connection);
}

void ports_reset_connections(const struct replica *replica) {
    EACH (server, all_servers)
        while ((*server)->replica == replica && (*server)->open.length)
            after(1, tell_client, ((struct http_connection *)g_queue_pop_head(&(*server)->open))->client);
}

int64_t next_request_number(void) {
    return (int64_t)requests.count + 1;
}

struct client_request *http_send(struct client_request request) {
    const bool is_callback = g_str_has_prefix(request.path, "/callbacks/");
    const char *setting = is_callback                                 ? "ORDERLY_CALLBACK_LISTEN"
                          : g_str_has_prefix(request.path, "/admin/") ? "ORDERLY_ADMIN_LISTEN"
                                                                      : "ORDERLY_LISTEN";
    request.number = next_request_number();
    request.sent_at = world.now;
    request.replica = any_replica_of(is_callback ? PAYMENT : GATEWAY);
    struct client_request *client = arena_copy(&world.arena, &request, sizeof request);
    LIST_ADD(&world.arena, requests, client);
    if (client->replica->is_dead)
        after(1, tell_client, client);
    EACH (server, all_servers) {
        if ((*server)->replica != client->replica || client->replica->is_dead || !same((*server)->setting, setting))
            continue;
        struct http_connection *connection = ARENA_NEW(&world.arena, struct http_connection, *server, client);
        g_queue_push_tail(&(*server)->unread, connection);
        g_queue_push_tail(&(*server)->open, connection);
        thread_wake((*server)->thread);
    }
    return client;
}

struct client_request *request_numbered(int64_t number) {
    return number >= 1 && number <= (int64_t)requests.count ? requests.at[number - 1] : NULL;
}

const struct client_request *find_unanswered_request(int64_t sent_before) {
    EACH (request, requests)
        if (!(*request)->answered_at && (*request)->sent_at < sent_before)
            return *request;
    return NULL;
}

uint64_t id_at(const json_t *json, const char *key) {
    return TEXT_AT(json, key) ? g_ascii_strtoull(TEXT_AT(json, key), NULL, 10) : 0;
}
