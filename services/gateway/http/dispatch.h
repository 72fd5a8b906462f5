/* Finds a request's route, and lets it through only with the token that the route asks for. */
#pragma once

#include "services/gateway/http/request.h"

enum access { OPEN, BUYER, STAFF };

/* Lists of them end in {0}. */
struct route {
    const char *method;
    const char *pattern; /* with at most one {part} */
    request_handler *handle;
    enum access access;
    const char *scope; /* for STAFF */
};

extern const struct route public_routes[], admin_routes[];

bool route_only_reads(const struct route *route);

/* The two ports' http_handlers. Their context is the gateway. */
void router_serve_public(struct http_request *http, void *gateway);
void router_serve_admin(struct http_request *http, void *gateway);
