/* One client of a server: reads a request, waits for its response, sends it, and so on. */
#pragma once

#include "common/http/message.h"
#include "common/http/tls.h"

struct http_server {
    struct http_port port;
    int epoll, listener; /* the listener is -1 once it is closed */
    bool is_closing;
    uint32_t listener_events;
    struct tls tls;
    GQueue connections;
    /* Each connection is in at most one of these, and the one that came first is at its head. */
    GQueue idle;
    GQueue unfinished; /* its client has not sent all of a request, or not read all of a response */
    GQueue answered;   /* its response has left */
    size_t unfinished_bytes, parked_bytes;
    size_t body_bytes; /* handed to the handler in this run */
    size_t requests_open;
    int64_t next_check_at;
    GString *scratch;
};

/* Changes what the server waits for on a socket. `owner` comes back with each event. */
void http_watch(const struct http_server *server, int socket, void *owner, uint32_t *events, uint32_t wanted);

void connection_open(struct http_server *server, int socket);
void connection_close(struct http_connection *connection);
/* Its socket is ready. */
void connection_proceed(struct http_connection *connection);
/* It is at the head of the server's `answered`. */
void connection_take_next(struct http_connection *connection);
/* Whether its client has kept it waiting for longer than a sound one would. */
bool connection_may_be_evicted(const struct http_connection *connection);
bool connection_is_late(const struct http_connection *connection, int64_t now);
