/* Takes a request to its route, if it has the token that the route asks for. */
#pragma once

#include "common/http/router.h"
#include "services/gateway/http/request.h"

enum access { OPEN, BUYER, STAFF };

struct route {
    struct http_route http;
    request_handler *handle;
    enum access access;
    const char *scope;           /* for STAFF */
    const char *lesser_scope;    /* optional: with it, the handler does less */
    bool only_reads;             /* though it is no GET */
    bool works_in_outage;        /* for STAFF: a token that was good lately will do */
    bool limits_own_rate;        /* for BUYER: the handler calls admit_buyer itself */
    problem_handler *on_problem; /* optional: is told of each refusal, also of one before the handler has run */
};

bool route_only_reads(const struct route *route);

/* `more_routes`, unless NULL, are for the paths that `routes` lack. */
void dispatch(struct gateway *gateway, struct http_request *http, const struct route *routes,
              const struct route *more_routes);

/* Whether the head alone shows that the request will get 401. A staff token is checked only with the whole request. */
bool lacks_token(struct http_request *http, const struct route *routes);
