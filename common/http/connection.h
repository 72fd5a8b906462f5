/* One client of a server: reads a request, waits for its response, sends it, and so on. */
#pragma once

#include "common/http/message.h"

struct http_server {
    int epoll, listener; /* the listener is -1 once the server is closing */
    uint32_t listener_events;
    unsigned max_connections;
    http_handler *handle;
    void *context;
    GQueue connections;
    GQueue answered; /* connections whose response has left */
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
/* It was taken from the server's `answered`. */
void connection_take_next(struct http_connection *connection);
bool connection_is_late(const struct http_connection *connection, int64_t now);
