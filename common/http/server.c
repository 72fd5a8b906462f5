#include "common/base/clock.h"
#include "common/http/connection.h"
#include "common/telemetry/metrics.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    MAX_SERVERS = 4,
    EVENTS_PER_RUN = 256,
    BODY_BYTES_PER_RUN = 256 * 1024, /* parsed, they take many times that until the next run */
    CHECK_CLIENTS_EVERY_MS = 250,
    MAX_UNFINISHED_BYTES = 32 << 20,
    MAX_UNSENT_BYTES = 4096, /* that the kernel takes beyond what the client has room for */
    DEAD_CLIENT_MS = 30000,  /* for which the kernel keeps what a client does not acknowledge */
};

METRIC(evictions, INFRASTRUCTURE, "orderly_http_evictions_total",
       "Idle or slow connections that were closed to make room for others.");

static bool set_option(int socket, int level, int option, int value) {
    return setsockopt(socket, level, option, &value, sizeof value) == 0;
}

static int open_socket(const char *address, struct error *err) {
    g_autofree char *uri = g_strconcat("http://", address, NULL);
    g_autofree char *host = NULL;
    int port = -1;
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    if (!g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || port < 0 ||
        getaddrinfo(host, strrchr(address, ':') + 1, &hints, &found) != 0) {
        error_set(err, "it must look like 127.0.0.1:8080, [::1]:8080 or, for every address, :8080");
        return -1;
    }
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || !set_option(listener, SOL_SOCKET, SO_REUSEADDR, true) ||
        (found->ai_family == AF_INET6 && !set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, false)) ||
        !set_option(listener, IPPROTO_TCP, TCP_NODELAY, true) ||
        !set_option(listener, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT_BYTES) ||
        !set_option(listener, IPPROTO_TCP, TCP_USER_TIMEOUT, DEAD_CLIENT_MS) ||
        bind(listener, found->ai_addr, found->ai_addrlen) != 0 || listen(listener, INT_MAX) != 0) {
        error_set(err, "%s", g_strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(found);
    return listener;
}

/* An IPv6 socket takes IPv4 too, unless the kernel has no IPv6. */
static int open_listener(const char *address, struct error *err) {
    if (*address != ':')
        return open_socket(address, err);
    g_autofree char *both = g_strconcat("[::]", address, NULL), *only_old = g_strconcat("0.0.0.0", address, NULL);
    const int listener = open_socket(both, err);
    return listener >= 0 ? listener : open_socket(only_old, err);
}

static void watch_listener(struct http_server *server, bool is_accepting) {
    if (server->listener >= 0)
        http_watch(server, server->listener, NULL, &server->listener_events, is_accepting ? EPOLLIN : 0);
}

struct http_server *http_listen(struct http_port port, struct error *err) {
    struct tls tls = {0};
    if (port.may_use_tls && !tls_load(&tls, err))
        return NULL;
    const int listener = open_listener(port.address, err);
    const int epoll = listener < 0 ? -1 : epoll_create1(EPOLL_CLOEXEC);
    if (listener >= 0 && epoll < 0) {
        error_set(err, "%s", g_strerror(errno));
        close(listener);
    }
    if (epoll < 0) {
        tls_drop(&tls);
        error_wrap(err, "could not listen at %s, which %s sets", port.address, port.setting);
        return NULL;
    }
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){port, epoll, listener, .tls = tls, .scratch = g_string_new(NULL)};
    watch_listener(server, true);
    return server;
}

static void close_listener(struct http_server *server) {
    watch_listener(server, false);
    if (server->listener >= 0)
        close(server->listener);
    server->listener = -1;
}

void http_close(struct http_server *server) {
    if (!server)
        return;
    close_listener(server);
    while (server->connections.head)
        connection_close(server->connections.head->data);
    close(server->epoll);
    tls_drop(&server->tls);
    g_string_free(server->scratch, TRUE);
    g_free(server);
}

size_t http_requests_open(const struct http_server *server) {
    return server->requests_open;
}

size_t http_connections_open(const struct http_server *server) {
    return server->connections.length;
}

void http_wait(struct http_server *const *servers, size_t count, int wake_descriptor, int64_t longest) {
    g_assert(count <= MAX_SERVERS);
    struct pollfd descriptors[MAX_SERVERS + 1] = {{.fd = wake_descriptor, .events = POLLIN}};
    for (size_t i = 0; i < count; i++) {
        if (servers[i]->answered.head)
            return;
        descriptors[i + 1] = (struct pollfd){.fd = servers[i]->epoll, .events = POLLIN};
    }
    if (longest > 0)
        poll(descriptors, count + 1, (int)longest);
}

static struct http_connection *longest_waiting(const GQueue *queue) {
    return queue->head && connection_may_be_evicted(queue->head->data) ? queue->head->data : NULL;
}

static void evict(struct http_connection *connection) {
    metric_add(&evictions, 0, 1);
    connection_close(connection);
}

/* A burst of TLS handshakes is let in little by little, so that the later ones do not evict the earlier. With no room
 * or no descriptor left, newcomers stay in the kernel's queue until a client leaves or the next check. */
static void accept_clients(struct http_server *server) {
    for (int accepted = 0; accepted < EVENTS_PER_RUN; accepted++) {
        const bool is_full = server->connections.length >= server->port.max_connections;
        struct http_connection *victim = is_full ? longest_waiting(&server->idle) : NULL;
        victim = is_full && !victim ? longest_waiting(&server->unfinished) : victim;
        const bool is_busy = server->tls.context && server->unfinished_bytes > MAX_UNFINISHED_BYTES / 4 * 3 &&
                             !longest_waiting(&server->unfinished);
        const bool has_room = !is_busy && (!is_full || victim);
        const int socket = has_room ? accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC) : -1;
        if (socket < 0) {
            if (server->is_closing && has_room && errno == EAGAIN)
                close_listener(server);
            watch_listener(server, has_room && (errno == EAGAIN || errno == ECONNABORTED));
            return;
        }
        if (victim)
            evict(victim);
        connection_open(server, socket);
        while (server->unfinished_bytes > MAX_UNFINISHED_BYTES)
            evict(server->unfinished.head->data);
    }
}

/* Closing the listener now would reset the connections in the kernel's queue. */
void http_begin_closing(struct http_server *server) {
    server->is_closing = true;
    accept_clients(server);
}

static void check_clients(struct http_server *server, int64_t now) {
    for (const GList *next = server->connections.head; next;) {
        struct http_connection *connection = next->data;
        next = next->next;
        if (connection_is_late(connection, now))
            connection_close(connection);
    }
    watch_listener(server, true);
    tls_reload(&server->tls);
    server->next_check_at = now + CHECK_CLIENTS_EVERY_MS;
}

/* One round, so that a client who sends many requests in a row takes turns with the others. */
static void move_on_from_answered(struct http_server *server) {
    for (guint left = server->answered.length; left > 0 && server->body_bytes < BODY_BYTES_PER_RUN; left--)
        connection_take_next(server->answered.head->data);
}

void http_run(struct http_server *server) {
    server->body_bytes = 0;
    move_on_from_answered(server);
    struct epoll_event events[EVENTS_PER_RUN];
    const guint clients_before = server->connections.length, unfinished_before = server->unfinished.length;
    const int64_t now = clock_monotonic();
    const int count = epoll_wait(server->epoll, events, EVENTS_PER_RUN, 0);
    bool may_have_newcomers = count == EVENTS_PER_RUN; /* the listener does not wait its turn behind a crowd */
    for (int i = 0; i < count; i++) {
        if (!events[i].data.ptr)
            may_have_newcomers = true;
        else if (server->body_bytes < BODY_BYTES_PER_RUN)
            connection_proceed(events[i].data.ptr);
    }
    while (server->unfinished_bytes > MAX_UNFINISHED_BYTES)
        evict(server->unfinished.head->data);
    if ((may_have_newcomers || server->is_closing) && server->listener_events)
        accept_clients(server);
    if (now >= server->next_check_at)
        check_clients(server, now);
    if (server->connections.length < clients_before || server->unfinished.length < unfinished_before)
        watch_listener(server, true);
}
