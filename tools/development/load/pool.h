/* Keep-alive HTTP connections on one epoll set. A request costs one send and, as a rule, one receive. */
#pragma once

#include "common/base/arena.h"

#include <sys/socket.h>

struct server {
    const char *host; /* for the Host header */
    struct sockaddr_storage address;
    socklen_t address_size;
    GQueue idle;
};

/* Valid during the callback. */
struct reply {
    int status;          /* 0 if no whole answer came */
    const char *failure; /* why not */
    const char *body;
    const char *location, *retry_after; /* "" if absent */
};

typedef void reply_handler(void *context, void *sender, const struct reply *reply);

/* Lives as long as the arena. Raises the limit on open files as far as it goes. */
struct pool *pool_new(struct arena *arena, int max_in_flight, struct error *err);
/* The server of an http:// URL, looked up once. *path is the rest of the URL. */
struct server *pool_server(struct pool *pool, const char *url, const char **path, struct error *err);

bool pool_has_room(const struct pool *pool);
/* Needs room. Exactly one reply comes of it, from a later pool_wait. */
void pool_send(struct pool *pool, struct server *server, const GString *request, void *sender);
/* Hands over the replies that have come, waiting up to `timeout` for the first. The handler must not send. */
void pool_wait(struct pool *pool, int timeout, reply_handler *handle, void *context);
