#include "tools/development/load/pool.h"

#include "common/base/clock.h"
#include "common/http/message.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    REPLY_TIMEOUT_MS = 40000, /* a gateway holds a request for 30 s at most */
    MAX_BODY_BYTES = 1 << 20,
    MAX_SERVERS = 64,
    SPARE_FILES = 64,
    EVENTS_AT_ONCE = 256,
};

struct connection {
    GList link; /* in its server's idle queue, or in the pool's busy or broken one */
    int socket;
    struct server *server;
    void *sender; /* NULL while idle */
    int64_t sent_at;
    int failure; /* an errno */
    GString *unsent;
    struct http_reader reader;
};

struct pool {
    struct arena *arena;
    int epoll;
    guint max_in_flight;
    GQueue busy;   /* oldest first */
    GQueue broken; /* failed while sending; their senders have not been told */
    LIST(struct server *) servers;
};

static void connection_free(struct connection *connection) {
    if (connection->socket >= 0)
        close(connection->socket);
    g_string_free(connection->unsent, true);
    http_reader_reset(&connection->reader);
    g_free(connection);
}

static void free_all(GQueue *connections) {
    for (const GList *link; (link = g_queue_pop_head_link(connections));)
        connection_free(link->data);
}

static void pool_free(void *handle) {
    struct pool *pool = handle;
    free_all(&pool->busy);
    free_all(&pool->broken);
    EACH (server, pool->servers)
        free_all(&(*server)->idle);
    close(pool->epoll);
}

struct pool *pool_new(struct arena *arena, int max_in_flight, struct error *err) {
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur < (rlim_t)max_in_flight + SPARE_FILES) {
        error_set(err, "%d connections need more than the %ju open files that `ulimit -Hn` allows. Lower --connections",
                  max_in_flight, (uintmax_t)files.rlim_max);
        return NULL;
    }
    const int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll >= 0)
        return arena_defer(arena, pool_free, ARENA_NEW(arena, struct pool, arena, epoll, max_in_flight));
    error_set(err, "could not make an epoll set: %s", g_strerror(errno));
    return NULL;
}

static bool resolve(struct server *server, const char *url, struct error *err) {
    g_autofree char *name = NULL;
    int port = -1;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &name, &port, NULL))
        return error_set(err, "\"%s\" is not a URL", url);
    g_autofree char *service = g_strdup_printf("%d", port < 0 ? 80 : port);
    struct addrinfo *found = NULL;
    const int failure = getaddrinfo(name, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return error_set(err, "could not look up %s: %s", name, gai_strerror(failure));
    const struct addrinfo *chosen = found; /* IPv4 if there is one, since "localhost" often listens on no other */
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    server->address_size = chosen->ai_addrlen;
    memcpy(&server->address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

struct server *pool_server(struct pool *pool, const char *url, const char **path, struct error *err) {
    if (!g_str_has_prefix(url, "http://")) {
        error_set(err, "\"%s\" must begin with http://, since the load generator speaks no TLS", url);
        return NULL;
    }
    const char *host = url + strlen("http://");
    *path = strchrnul(host, '/');
    const size_t length = *path - host;
    EACH (known, pool->servers)
        if (strlen((*known)->host) == length && memcmp((*known)->host, host, length) == 0)
            return *known;
    struct server server = {0};
    if (pool->servers.count == MAX_SERVERS) {
        error_set(err, "there are more than %d servers", MAX_SERVERS);
        return NULL;
    }
    if (!resolve(&server, url, err))
        return NULL;
    server.host = arena_copy(pool->arena, host, length);
    LIST_ADD(pool->arena, pool->servers, arena_copy(pool->arena, &server, sizeof server));
    return pool->servers.at[pool->servers.count - 1];
}

bool pool_has_room(const struct pool *pool) {
    return pool->busy.length + pool->broken.length < pool->max_in_flight;
}

static bool watch(const struct pool *pool, struct connection *connection, int operation, uint32_t events) {
    return epoll_ctl(pool->epoll, operation, connection->socket, &(struct epoll_event){events, {connection}}) == 0;
}

static struct connection *connect_to(const struct pool *pool, struct server *server) {
    struct connection *made = g_new(struct connection, 1);
    *made = (struct connection){.link.data = made, .server = server, .unsent = g_string_new("")};
    made->socket = socket(server->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (made->socket < 0 || setsockopt(made->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        (connect(made->socket, (struct sockaddr *)&server->address, server->address_size) && errno != EINPROGRESS) ||
        !watch(pool, made, EPOLL_CTL_ADD, EPOLLIN))
        made->failure = errno;
    return made;
}

/* Returns how much the socket took. */
static size_t send_some(struct connection *connection, const GString *text) {
    const ssize_t sent = send(connection->socket, text->str, text->len, MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN)
        connection->failure = errno;
    return MAX(sent, 0);
}

void pool_send(struct pool *pool, struct server *server, const GString *request, void *sender) {
    const GList *idle = g_queue_pop_head_link(&server->idle);
    struct connection *connection = idle ? idle->data : connect_to(pool, server);
    connection->sender = sender;
    connection->sent_at = clock_monotonic();
    http_reader_reset(&connection->reader);

    const size_t sent = connection->failure ? 0 : send_some(connection, request);
    if (!connection->failure && sent < request->len) {
        g_string_assign(connection->unsent, request->str + sent);
        if (!watch(pool, connection, EPOLL_CTL_MOD, EPOLLIN | EPOLLOUT))
            connection->failure = errno;
    }
    g_queue_push_tail_link(connection->failure ? &pool->broken : &pool->busy, &connection->link);
}

static void receive(struct connection *connection) {
    char buffer[16384];
    const ssize_t size = recv(connection->socket, buffer, sizeof buffer, 0);
    if (size < 0) {
        connection->failure = errno == EAGAIN ? 0 : errno;
        return;
    }
    struct http_reader *reader = &connection->reader;
    const size_t taken = http_read_response(reader, BYTES(buffer, size), MAX_BODY_BYTES);
    if (size == 0)
        connection->failure = ECONNRESET;
    else if (taken != (size_t)size || reader->fault || reader->request->is_too_large)
        connection->failure = EPROTO;
}

static void make_progress(const struct pool *pool, struct connection *connection, uint32_t events) {
    if (events == EPOLLOUT) {
        g_string_erase(connection->unsent, 0, (gssize)send_some(connection, connection->unsent));
        if (connection->unsent->len == 0 && !watch(pool, connection, EPOLL_CTL_MOD, EPOLLIN))
            connection->failure = errno;
    } else {
        receive(connection);
    }
}

static struct reply reply_of(const struct connection *connection) {
    const struct http_reader *reader = &connection->reader;
    if (!reader->is_whole || reader->fault || reader->request->is_too_large)
        return (struct reply){
            .failure = g_strerror(connection->failure), .body = "", .location = "", .retry_after = ""};
    const char *location = http_header(reader->request, "Location"),
               *wait = http_header(reader->request, "Retry-After");
    return (struct reply){.status = reader->parser.status_code,
                          .failure = "",
                          .body = (const char *)reader->request->body.data,
                          .location = location ? location : "",
                          .retry_after = wait ? wait : ""};
}

static void conclude(GQueue *queue, struct connection *connection, reply_handler *handle, void *context) {
    g_queue_unlink(queue, &connection->link);
    const struct reply reply = reply_of(connection);
    handle(context, g_steal_pointer(&connection->sender), &reply);
    if (connection->failure || connection->unsent->len || !http_reader_can_go_on(&connection->reader))
        connection_free(connection);
    else
        g_queue_push_head_link(&connection->server->idle, &connection->link);
}

void pool_wait(struct pool *pool, int timeout, reply_handler *handle, void *context) {
    struct epoll_event events[EVENTS_AT_ONCE];
    const int count = epoll_wait(pool->epoll, events, EVENTS_AT_ONCE, pool->broken.length ? 0 : timeout);
    for (int i = 0; i < count; i++) {
        struct connection *connection = events[i].data.ptr;
        if (!connection->sender) { /* the server has closed it */
            g_queue_unlink(&connection->server->idle, &connection->link);
            connection_free(connection);
        } else if (!connection->failure) {
            make_progress(pool, connection, events[i].events);
            if (connection->reader.is_whole || connection->failure)
                conclude(&pool->busy, connection, handle, context);
        }
    }
    while (pool->broken.head)
        conclude(&pool->broken, pool->broken.head->data, handle, context);
    const int64_t too_old = clock_monotonic() - REPLY_TIMEOUT_MS;
    for (struct connection *oldest; (oldest = g_queue_peek_head(&pool->busy)) && oldest->sent_at < too_old;) {
        oldest->failure = ETIMEDOUT;
        conclude(&pool->busy, oldest, handle, context);
    }
}
