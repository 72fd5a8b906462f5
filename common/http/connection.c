#include "common/http/connection.h"

#include "common/base/clock.h"
#include "common/http/problem.h"

#include <errno.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 16 * 1024, /* a whole TLS record */
    /* Beside a request's own memory: that of a TLS handshake, or of a socket whose client does not read. */
    OVERHEAD_BYTES = 64 * 1024,
    /* What parked requests take beyond the usual is bounded here, and their number by their owner. */
    USUAL_REQUEST_BYTES = 8 * 1024,
    MAX_PARKED_BYTES = 16 << 20,
    /* For which a connection is safe from a newcomer. A proxy that opens thousands at once is slow with each. */
    GRACE_MS = 500,
    HANDSHAKE_GRACE_MS = 3000,
};

static int64_t client_timeout = SECONDS(10), idle_timeout = SECONDS(620);

const struct setting http_settings[] = {
    {"ORDERLY_CLIENT_TIMEOUT", SETTING_DURATION, &client_timeout, "10s", 100, MINUTES(10),
     .help = "How long an HTTP client may take to send a whole request, and to read a whole response."},
    {"ORDERLY_IDLE_TIMEOUT", SETTING_DURATION, &idle_timeout, "620s", 100, HOURS(1),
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
    SSL *tls; /* NULL for plain HTTP */
    uint32_t events;
    enum stage stage;
    int64_t entered_at, expires_at; /* of the whole stage, so that a trickle does not renew it */
    bool is_last_request;
    struct http_reader reader;
    GBytes *unread, *unsent; /* NULL if there is nothing */
    GQueue *queue;           /* one of the server's three, or NULL */
    size_t unfinished_bytes, parked_bytes;
    GList in_server, in_queue;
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

static void move_to(struct http_connection *connection, GQueue *queue) {
    if (connection->queue)
        g_queue_unlink(connection->queue, &connection->in_queue);
    if (queue)
        g_queue_push_tail_link(queue, &connection->in_queue);
    connection->queue = queue;
}

static size_t size_of(const struct http_connection *connection) {
    return (connection->reader.request ? arena_size(&connection->reader.request->arena) : 0) +
           (connection->unread ? g_bytes_get_size(connection->unread) : 0) +
           (connection->unsent ? g_bytes_get_size(connection->unsent) : 0);
}

/* Keeps the server's sums true. */
static void weigh(struct http_connection *connection) {
    struct http_server *server = connection->server;
    size_t unfinished = 0, parked = 0;
    if (connection->queue == &server->unfinished)
        unfinished = size_of(connection) + (connection->tls || connection->stage == SENDING ? OVERHEAD_BYTES : 0);
    else if (connection->stage == PARKED)
        parked = MAX(size_of(connection), USUAL_REQUEST_BYTES) - USUAL_REQUEST_BYTES;
    server->unfinished_bytes += unfinished - connection->unfinished_bytes;
    server->parked_bytes += parked - connection->parked_bytes;
    connection->unfinished_bytes = unfinished;
    connection->parked_bytes = parked;
}

static void enter(struct http_connection *connection, enum stage stage, GQueue *queue) {
    connection->stage = stage;
    move_to(connection, queue);
    weigh(connection);
}

static void wait_for_client(struct http_connection *connection, enum stage stage, GQueue *queue, int64_t timeout) {
    enter(connection, stage, queue);
    connection->entered_at = clock_monotonic();
    connection->expires_at = connection->entered_at + timeout;
    watch(connection, stage == SENDING ? EPOLLOUT : EPOLLIN);
}

static void note_unfinished_input(struct http_connection *connection) {
    if (connection->queue == &connection->server->unfinished)
        weigh(connection);
    else
        wait_for_client(connection, READING, &connection->server->unfinished, client_timeout);
}

static bool is_shaking_hands(const struct http_connection *connection) {
    return connection->tls && !SSL_is_init_finished(connection->tls);
}

/* Then it is the server that is late. */
static bool has_request_waiting(const struct http_connection *connection) {
    char first = 0;
    return connection->stage == READING &&
           (connection->queue == &connection->server->idle || is_shaking_hands(connection)) &&
           recv(connection->socket, &first, 1, MSG_PEEK) == 1 && (connection->tls || g_ascii_isalpha(first));
}

bool connection_may_be_evicted(const struct http_connection *connection) {
    const int64_t grace = is_shaking_hands(connection) ? HANDSHAKE_GRACE_MS : GRACE_MS;
    return clock_monotonic() - connection->entered_at >= grace && !has_request_waiting(connection);
}

bool connection_is_late(const struct http_connection *connection, int64_t now) {
    return connection->stage != PARKED && connection->stage != ANSWERED && now >= connection->expires_at &&
           !has_request_waiting(connection);
}

void connection_open(struct http_server *server, int socket) {
    struct http_connection *connection = g_new(struct http_connection, 1);
    *connection = (struct http_connection){server, socket, tls_accept(&server->tls, socket),
                                           .in_server.data = connection, .in_queue.data = connection};
    g_queue_push_tail_link(&server->connections, &connection->in_server);
    wait_for_client(connection, READING, connection->tls ? &server->unfinished : &server->idle, client_timeout);
}

static void forget_request(struct http_connection *connection) {
    connection->server->requests_open -= connection->reader.request != NULL;
    http_reader_reset(&connection->reader);
}

void connection_close(struct http_connection *connection) {
    if (connection->stage == SENDING) /* the kernel would keep the rest */
        setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = true}, sizeof(struct linger));
    enter(connection, LINGERING, NULL);
    forget_request(connection);
    g_queue_unlink(&connection->server->connections, &connection->in_server);
    watch(connection, 0);
    SSL_free(connection->tls);
    close(connection->socket);
    g_bytes_unref(connection->unread);
    g_bytes_unref(connection->unsent);
    g_free(connection);
}

static bytes contents(GBytes *kept) {
    return BYTES(g_bytes_get_data(kept, NULL), g_bytes_get_size(kept));
}

static void send_response(struct http_connection *connection, bytes output) {
    const ssize_t sent = tls_send(connection->tls, connection->socket, output.data, output.len);
    const bool is_broken = sent < 0 && errno != EAGAIN;
    const size_t done = MAX(sent, 0);
    connection->is_last_request |= is_broken;
    if (is_broken || done == output.len) {
        enter(connection, ANSWERED, &connection->server->answered);
        return;
    }
    connection->unsent = g_bytes_new(output.data + done, output.len - done);
    if (connection->stage != SENDING)
        wait_for_client(connection, SENDING, &connection->server->unfinished, client_timeout);
}

void http_respond(struct http_request *request, unsigned status, const char *content_type, bytes body) {
    struct http_connection *connection = request->connection;
    g_assert(connection->stage == PARKED);
    connection->is_last_request = connection->server->is_closing || !http_reader_can_go_on(&connection->reader);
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

static void hand_over(struct http_connection *connection) {
    struct http_server *server = connection->server;
    struct http_request *request = connection->reader.request;
    enter(connection, PARKED, NULL);
    request->connection = connection;
    server->body_bytes += request->body.len;
    if (connection->reader.fault) {
        respond_to_fault(&connection->reader);
    } else if (connection->parked_bytes && server->parked_bytes > MAX_PARKED_BYTES) {
        http_add_header(request, "Retry-After", "1");
        http_respond_problem(request, 503, "overloaded", "Too many large requests are waiting. Repeat the request.");
    } else {
        server->port.handle(request, server->port.context);
    }
}

static void take_input(struct http_connection *connection, bytes input) {
    static const char go_ahead[] = "HTTP/1.1 100 Continue\r\n\r\n";
    const struct http_port *port = &connection->server->port;
    struct http_reader *reader = &connection->reader;
    const bool is_new = !reader->request, had_head = reader->has_head;
    while (is_new && input.len && g_ascii_isspace(*input.data)) /* some clients end a body with a line break */
        input = BYTES(input.data + 1, input.len - 1);
    if (input.len == 0)
        return;
    const size_t taken = http_read(reader, input);
    connection->server->requests_open += is_new;
    if (!reader->is_whole && reader->has_head && !had_head && port->wants_body &&
        !port->wants_body(reader->request, port->context))
        http_reader_drop_body(reader);
    if (reader->is_whole) {
        connection->unread = taken < input.len ? g_bytes_new(input.data + taken, input.len - taken) : NULL;
        hand_over(connection);
        return;
    }
    note_unfinished_input(connection);
    if (reader->wants_continue)
        (void)tls_send(connection->tls, connection->socket, go_ahead, strlen(go_ahead));
    reader->wants_continue = false;
}

/* A handshake or a record may have begun, or ended, without a byte of a request. */
static void follow_tls(struct http_connection *connection) {
    struct http_server *server = connection->server;
    if (is_shaking_hands(connection) || SSL_has_pending(connection->tls) || connection->reader.request)
        note_unfinished_input(connection);
    else if (connection->queue == &server->unfinished)
        wait_for_client(connection, READING, &server->idle, idle_timeout);
    watch(connection, SSL_want_write(connection->tls) ? EPOLLOUT : EPOLLIN);
}

static void receive(struct http_connection *connection) {
    uint8_t input[READ_BYTES];
    const ssize_t size = tls_receive(connection->tls, connection->socket, input, sizeof input);
    if (size == 0 || (size < 0 && errno != EAGAIN)) {
        connection_close(connection);
        return;
    }
    if (size > 0 && connection->stage == READING)
        take_input(connection, BYTES(input, (size_t)size));
    if (connection->tls && connection->stage == READING)
        follow_tls(connection);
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
        tls_end(g_steal_pointer(&connection->tls));
        shutdown(connection->socket, SHUT_WR);
        wait_for_client(connection, LINGERING, &connection->server->idle, client_timeout);
        return;
    }
    wait_for_client(connection, READING, &connection->server->idle, idle_timeout);
    if (unread)
        take_input(connection, contents(unread));
}
