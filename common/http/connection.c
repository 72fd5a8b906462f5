#include "common/http/connection.h"

#include "common/base/clock.h"
#include "common/http/problem.h"

#include <errno.h>
#include <netdb.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 16 * 1024 };

static int64_t client_timeout = SECONDS(10), idle_timeout = SECONDS(75);

const struct setting http_settings[] = {
    {"ORDERLY_CLIENT_TIMEOUT", SETTING_DURATION, &client_timeout, "10s", 100, MINUTES(10),
     .help = "How long an HTTP client may take to send a whole request, and to read a whole response."},
    {"ORDERLY_IDLE_TIMEOUT", SETTING_DURATION, &idle_timeout, "75s", 100, HOURS(1),
     .help = "How long an HTTP connection stays open between requests. Keep it above the load balancer's."},
    {0},
};

enum stage {
    READING,
    PARKED,
    SENDING,
    ANSWERED,
    /* Closing with input unread would reset the connection, and many clients would then miss the answer. */
    LINGERING,
};

struct http_connection {
    struct http_server *server;
    int socket;
    uint32_t events;
    enum stage stage;
    int64_t expires_at; /* of the whole stage, so that a trickle does not renew it */
    bool is_last_request;
    struct http_reader reader;
    GBytes *unread, *unsent; /* NULL if there is nothing */
    GList in_server, in_answered;
};

const char *http_peer_address(struct http_request *request) {
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char host[NI_MAXHOST] = "";
    if (getpeername(request->connection->socket, (struct sockaddr *)&peer, &size) == 0)
        (void)getnameinfo((struct sockaddr *)&peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return arena_text(&request->arena, host);
}

void http_watch(const struct http_server *server, int socket, void *owner, uint32_t *events, uint32_t wanted) {
    const int operation = !*events ? EPOLL_CTL_ADD : wanted ? EPOLL_CTL_MOD : EPOLL_CTL_DEL;
    if (wanted != *events && epoll_ctl(server->epoll, operation, socket, &(struct epoll_event){wanted, {owner}}) == 0)
        *events = wanted;
}

static void watch(struct http_connection *connection, uint32_t wanted) {
    http_watch(connection->server, connection->socket, connection, &connection->events, wanted);
}

static void enter(struct http_connection *connection, enum stage stage, int64_t timeout, uint32_t events) {
    connection->stage = stage;
    connection->expires_at = clock_monotonic() + timeout;
    watch(connection, events);
}

bool connection_is_late(const struct http_connection *connection, int64_t now) {
    if (connection->stage == PARKED || connection->stage == ANSWERED || now < connection->expires_at)
        return false;
    /* If a request is waiting unread, it is the server that is late. */
    char first = 0;
    return connection->stage != READING || connection->reader.request ||
           recv(connection->socket, &first, 1, MSG_PEEK) < 1 || !g_ascii_isalpha(first);
}

void connection_open(struct http_server *server, int socket) {
    struct http_connection *connection = g_new(struct http_connection, 1);
    *connection =
        (struct http_connection){server, socket, .in_server.data = connection, .in_answered.data = connection};
    g_queue_push_tail_link(&server->connections, &connection->in_server);
    enter(connection, READING, client_timeout, EPOLLIN);
}

static void forget_request(struct http_connection *connection) {
    connection->server->requests_open -= connection->reader.request != NULL;
    http_reader_reset(&connection->reader);
}

void connection_close(struct http_connection *connection) {
    forget_request(connection);
    g_queue_unlink(&connection->server->connections, &connection->in_server);
    watch(connection, 0);
    close(connection->socket);
    g_bytes_unref(connection->unread);
    g_bytes_unref(connection->unsent);
    g_free(connection);
}

static bytes contents(GBytes *kept) {
    return BYTES(g_bytes_get_data(kept, NULL), g_bytes_get_size(kept));
}

static void send_response(struct http_connection *connection, bytes output) {
    const ssize_t sent = send(connection->socket, output.data, output.len, MSG_NOSIGNAL);
    const bool is_broken = sent < 0 && errno != EAGAIN;
    const size_t done = MAX(sent, 0);
    connection->is_last_request |= is_broken;
    if (is_broken || done == output.len) {
        connection->stage = ANSWERED;
        g_queue_push_tail_link(&connection->server->answered, &connection->in_answered);
        return;
    }
    connection->unsent = g_bytes_new(output.data + done, output.len - done);
    if (connection->stage != SENDING)
        enter(connection, SENDING, client_timeout, EPOLLOUT);
}

void http_respond(struct http_request *request, unsigned status, const char *content_type, bytes body) {
    struct http_connection *connection = request->connection;
    g_assert(connection->stage == PARKED);
    connection->is_last_request = connection->server->listener < 0 || !http_reader_can_go_on(&connection->reader);
    if (content_type)
        http_add_header(request, "Content-Type", content_type);
    if (connection->is_last_request || connection->reader.parser.http_minor == 0)
        http_add_header(request, "Connection", connection->is_last_request ? "close" : "keep-alive");
    GString *out = g_string_truncate(connection->server->scratch, 0);
    http_write_response(out, request, status, body);
    send_response(connection, BYTES(out->str, out->len));
}

static void respond_to_fault(const struct http_reader *reader) {
    const bool is_too_large = reader->is_head_too_large;
    http_respond_problem(reader->request, is_too_large ? 431 : 400, is_too_large ? "too_large" : "malformed_request",
                         arena_printf(&reader->request->arena, "Bad HTTP: %s.", reader->fault));
}

static void take_input(struct http_connection *connection, bytes input) {
    static const char go_ahead[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct http_reader *reader = &connection->reader;
    const bool is_new = !reader->request;
    while (is_new && input.len && g_ascii_isspace(*input.data)) /* some clients end a body with a line break */
        input = BYTES(input.data + 1, input.len - 1);
    if (input.len == 0)
        return;
    const size_t taken = http_read(reader, input);
    connection->server->requests_open += is_new;
    if (!reader->is_whole) {
        if (is_new)
            enter(connection, READING, client_timeout, EPOLLIN);
        if (reader->wants_continue)
            (void)send(connection->socket, go_ahead, strlen(go_ahead), MSG_NOSIGNAL);
        reader->wants_continue = false;
        return;
    }
    connection->unread = taken < input.len ? g_bytes_new(input.data + taken, input.len - taken) : NULL;
    connection->stage = PARKED;
    reader->request->connection = connection;
    if (reader->fault)
        respond_to_fault(reader);
    else
        connection->server->handle(reader->request, connection->server->context);
}

static void receive(struct http_connection *connection) {
    uint8_t input[READ_BYTES];
    const ssize_t size = recv(connection->socket, input, sizeof input, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN))
        connection_close(connection);
    else if (size > 0 && connection->stage == READING)
        take_input(connection, BYTES(input, (size_t)size));
}

void connection_proceed(struct http_connection *connection) {
    if (connection->stage == READING || connection->stage == LINGERING) {
        receive(connection);
    } else if (connection->stage == SENDING) {
        g_autoptr(GBytes) unsent = g_steal_pointer(&connection->unsent);
        send_response(connection, contents(unsent));
    } else { /* a next request, or the client's leaving, must wait for this one's response */
        watch(connection, 0);
    }
}

void connection_take_next(struct http_connection *connection) {
    g_autoptr(GBytes) unread = g_steal_pointer(&connection->unread);
    forget_request(connection);
    if (connection->is_last_request) {
        shutdown(connection->socket, SHUT_WR);
        enter(connection, LINGERING, client_timeout, EPOLLIN);
        return;
    }
    enter(connection, READING, idle_timeout, EPOLLIN);
    if (unread)
        take_input(connection, contents(unread));
}
