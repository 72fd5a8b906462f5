#include "common/http.h"

#include "common/clock.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SERVERS = 4,
    CHECK_CLIENTS_EVERY_MS = 250,
    CONNECTION_BYTES = 16 * 1024, /* bounds a request's headers */
    /* An oversized body is read up to here and dropped. Refusing unread would reset the connection, and many clients
     * would then miss the answer. */
    MAX_DRAINED_BYTES = 4 << 20,
};

static int64_t client_timeout = SECONDS(10), idle_timeout = SECONDS(75);

const struct setting http_settings[] = {
    {"ORDERLY_CLIENT_TIMEOUT", SETTING_DURATION, &client_timeout, "10s", 100, MINUTES(10),
     .help = "How long an HTTP client may take to send a whole request, and to read a whole response."},
    {"ORDERLY_IDLE_TIMEOUT", SETTING_DURATION, &idle_timeout, "75s", 100, HOURS(1),
     .help = "How long an HTTP connection stays open between requests. Keep it above the load balancer's."},
    {0},
};

/* A connection's deadline. libmicrohttpd's own time-out starts again with every byte, so a trickle would defeat it. */
struct client {
    int socket;
    int64_t expires_at; /* NEVER while its request is parked */
    GList in_server;
};
#define NEVER INT64_MAX

struct http_server {
    GQueue clients;
    int64_t next_check_at;
    struct MHD_Daemon *daemon;
    http_handler *handle;
    void *context;
    size_t requests_open;
    bool has_resumed;
    bool is_closing;
};

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event) {
    struct http_server *server = context;
    struct client *client = *state;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_queue_unlink(&server->clients, &client->in_server);
        g_free(client);
        return;
    }
    *state = client = g_new(struct client, 1);
    *client = (struct client){MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                              clock_monotonic() + client_timeout,
                              {.data = client}};
    g_queue_push_tail_link(&server->clients, &client->in_server);
}

static void set_deadline(struct MHD_Connection *connection, int64_t expires_at) {
    struct client *client = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    client->expires_at = expires_at;
}

static void *on_request_line(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *uri,
                             struct MHD_Connection *connection) {
    set_deadline(connection, clock_monotonic() + client_timeout);
    return NULL;
}

static void shut_out_late_clients(struct http_server *server) {
    const int64_t now = clock_monotonic();
    if (now < server->next_check_at)
        return;
    server->next_check_at = now + CHECK_CLIENTS_EVERY_MS;
    for (const GList *link = server->clients.head; link; link = link->next)
        if (now >= ((struct client *)link->data)->expires_at)
            shutdown(((struct client *)link->data)->socket, SHUT_RDWR);
}

static struct http_request *begin_request(struct http_server *server, struct MHD_Connection *connection,
                                          const char *method, const char *path) {
    struct arena arena = {0};
    struct http_request *request = ARENA_NEW(&arena, struct http_request, .method = method, .path = path,
                                             .body = BYTES("", 0), .server = server, .connection = connection);
    request->arena = arena;
    server->requests_open++;
    return request;
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        G_GNUC_UNUSED enum MHD_RequestTerminationCode why) {
    struct http_request *request = g_steal_pointer(state);
    if (!request)
        return;
    ((struct http_server *)context)->requests_open--;
    set_deadline(connection, clock_monotonic() + idle_timeout);
    if (request->response)
        MHD_destroy_response(request->response);
    struct arena arena = request->arena; /* the request lives inside it */
    arena_drop(&arena);
}

static bool receive(struct http_request *request, const char *data, size_t size) {
    const size_t had = request->received;
    request->received += size;
    request->is_too_large = request->received > HTTP_MAX_BODY_BYTES;
    if (request->is_too_large) {
        request->body = BYTES("", 0);
    } else if (had == 0) {
        request->body = BYTES(arena_copy(&request->arena, data, size), size);
        request->body_capacity = size;
    } else {
        if (request->received > request->body_capacity) {
            request->body_capacity = 2 * request->received;
            request->body.data =
                memcpy(arena_alloc(&request->arena, request->body_capacity + 1), request->body.data, had);
        }
        memcpy(request->body.data + had, data, size);
        request->body.len = request->received;
    }
    return request->received <= MAX_DRAINED_BYTES;
}

/* Called for the headers, for each piece of the body, at the end of the request, and once more after a resume. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version, const char *data, size_t *size,
                                  void **state) {
    struct http_server *server = context;
    struct http_request *request = *state;
    if (!request) {
        *state = request = begin_request(server, connection, method, path);
        const char *length = http_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
        request->is_too_large = length && g_ascii_strtoull(length, NULL, 10) > MAX_DRAINED_BYTES;
        if (!request->is_too_large)
            return MHD_YES;
    } else if (*size > 0) {
        const size_t received = *size;
        *size = 0;
        return receive(request, data, received) ? MHD_YES : MHD_NO;
    }
    if (!request->response)
        server->handle(request, server->context);
    set_deadline(connection, request->response ? clock_monotonic() + client_timeout : NEVER);
    if (request->response)
        return MHD_queue_response(connection, request->status, request->response);
    request->is_parked = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

/* Decoding is left to http_decode: done here, %2F would split a path and %00 would cut it short. */
static size_t keep_escapes(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

static int open_socket(const char *address, struct error *err) {
    g_autofree char *uri = g_strconcat("http://", address, NULL);
    g_autofree char *host = NULL;
    int port = -1;
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    if (!g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || port < 0 ||
        getaddrinfo(host, strrchr(address, ':') + 1, &hints, &found) != 0) {
        error_set(err, "it must look like 127.0.0.1:8080, 0.0.0.0:8080 or [::]:8080");
        return -1;
    }
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, found->ai_addr, found->ai_addrlen) != 0 || listen(listener, SOMAXCONN) != 0) {
        error_set(err, "%s", g_strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(found);
    return listener;
}

struct http_server *http_listen(const char *setting, const char *address, unsigned max_connections,
                                http_handler *handle, void *context, struct error *err) {
    const int listener = open_socket(address, err);
    if (listener < 0) {
        error_wrap(err, "could not listen at %s, which %s sets", address, setting);
        return NULL;
    }
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){.handle = handle, .context = context};
    // clang-format off
    server->daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, max_connections,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, server,
        MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    // clang-format on
    if (server->daemon)
        return server;
    error_set(err, "could not start the HTTP server at %s: %s", address, g_strerror(errno));
    g_free(server);
    return NULL;
}

void http_close(struct http_server *server) {
    if (!server)
        return;
    http_run(server); /* completes any resume */
    MHD_stop_daemon(server->daemon);
    g_free(server);
}

void http_begin_closing(struct http_server *server) {
    const int listener = MHD_quiesce_daemon(server->daemon);
    if (listener >= 0)
        close(listener);
    server->is_closing = true;
}

size_t http_requests_open(const struct http_server *server) {
    return server->requests_open;
}

void http_wait(struct http_server *const *servers, size_t count, int wake_descriptor, int64_t longest) {
    g_assert(count <= MAX_SERVERS);
    struct pollfd descriptors[MAX_SERVERS + 1] = {{.fd = wake_descriptor, .events = POLLIN}};
    for (size_t i = 0; i < count; i++) {
        MHD_UNSIGNED_LONG_LONG due_in = 0;
        if (servers[i]->has_resumed || MHD_get_timeout(servers[i]->daemon, &due_in) == MHD_YES)
            longest = MIN(longest, (int64_t)due_in);
        descriptors[i + 1].fd = MHD_get_daemon_info(servers[i]->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
        descriptors[i + 1].events = POLLIN;
    }
    if (longest > 0)
        poll(descriptors, count + 1, (int)longest);
}

void http_run(struct http_server *server) {
    server->has_resumed = false;
    MHD_run(server->daemon);
    shut_out_late_clients(server); /* after it, so that a pause of our own is not held against them */
}

const char *http_header(const struct http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_query(const struct http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

struct name_count {
    const char *name;
    int count;
};

static enum MHD_Result count_name(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                  G_GNUC_UNUSED const char *value) {
    struct name_count *tally = context;
    tally->count += g_ascii_strcasecmp(name, tally->name) == 0;
    return MHD_YES;
}

bool http_query_is_repeated(const struct http_request *request, const char *name) {
    struct name_count tally = {name};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, count_name, &tally);
    return tally.count > 1;
}

char *http_decode(struct http_request *request, const char *encoded) {
    char *text = arena_defer(&request->arena, g_free, g_uri_unescape_string(encoded, NULL));
    return text && g_utf8_validate(text, -1, NULL) ? text : NULL;
}

void http_add_header(struct http_request *request, const char *name, const char *value) {
    LIST_ADD(&request->arena, request->headers, name);
    LIST_ADD(&request->arena, request->headers, arena_text(&request->arena, value));
}

void http_respond(struct http_request *request, unsigned status, const char *content_type, bytes body) {
    g_assert(!request->response);
    request->status = status;
    request->response = MHD_create_response_from_buffer(body.len, body.data, MHD_RESPMEM_MUST_COPY);
    g_assert(request->response);
    if (content_type)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    if (request->server->is_closing)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONNECTION, "close");
    for (size_t i = 0; i < request->headers.count; i += 2)
        MHD_add_response_header(request->response, request->headers.at[i], request->headers.at[i + 1]);
    if (request->is_parked) {
        request->is_parked = false;
        request->server->has_resumed = true;
        MHD_resume_connection(request->connection);
    }
}
