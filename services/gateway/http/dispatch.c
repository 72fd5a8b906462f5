#include "services/gateway/http/router.h"

#include "common/domain/addresses.h"
#include "common/domain/problem.h"
#include "services/gateway/auth/buyer_token.h"
#include "services/gateway/console/routes.h"
#include "services/gateway/demo/routes.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings.h"

bool route_only_reads(const struct route *route) {
    return strcmp(route->method, "GET") == 0;
}

/* Sets `part` to what the pattern's {part} matched, if it has one. */
static bool matches(const char *pattern, const char *path, bytes *part) {
    *part = BYTES("", 0);
    while (*pattern) {
        if (*pattern == '{') {
            *part = BYTES(path, strcspn(path, "/"));
            if (part->len == 0)
                return false;
            path += part->len;
            pattern = strchr(pattern, '}') + 1;
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0';
}

static bool has_path(const struct route *routes, const char *path) {
    bytes part;
    for (const struct route *route = routes; route->method; route++)
        if (matches(route->pattern, path, &part))
            return true;
    return false;
}

static Problem *find_route(struct exchange *exchange, const struct route *routes) {
    struct http_request *request = exchange->http;
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    bytes part;
    for (const struct route *route = routes; route->method; route++) {
        if (strcmp(route->method, method) != 0 || !matches(route->pattern, request->path, &part))
            continue;
        exchange->route = route;
        exchange->parameter = part.len ? http_decode(request, arena_copy(exchange->arena, part.data, part.len)) : "";
        if (exchange->parameter && g_utf8_validate(request->path, -1, NULL))
            return NULL;
        return PROBLEM(exchange->arena, MALFORMED_REQUEST, "The path is not percent-encoded UTF-8 text.");
    }
    const char *allowed = NULL;
    for (const struct route *route = routes; route->method; route++)
        if (matches(route->pattern, request->path, &part))
            allowed = allowed ? arena_printf(exchange->arena, "%s, %s", allowed, route->method) : route->method;
    if (!allowed)
        return PROBLEM(exchange->arena, NOT_FOUND, "There is no such route on this port. /openapi.yaml lists them.");
    http_add_header(request, "Allow", allowed);
    return PROBLEM(exchange->arena, METHOD_NOT_ALLOWED, "This route takes %s.", allowed);
}

static void run_route(struct exchange *exchange) {
    if (exchange->http->is_too_large)
        respond_problem(exchange, PROBLEM(exchange->arena, TOO_LARGE, "The body is larger than %d KiB.",
                                          HTTP_MAX_BODY_BYTES / 1024));
    else
        exchange->route->handle(exchange);
}

static void on_authorized(struct exchange *exchange, const Answer *answer) {
    if (!respond_unless(exchange, answer, ANSWER__BODY_STAFF_GRANT))
        return;
    exchange->actor = arena_text(exchange->arena, answer->staff_grant->name);
    exchange->audit_id = answer->staff_grant->audit_id;
    run_route(exchange);
}

static void authorize_staff(struct exchange *exchange, const char *token) {
    const struct digest digest = digest_of(token, strlen(token));
    const struct route *route = exchange->route;
    exchange_call(exchange, STAFF_CALLS,
                  PB_NEW(exchange->arena, AuthorizeStaff, .token_digest = BYTES(digest.data, sizeof digest.data),
                         .scope = route->scope, .method = route->method, .path = exchange->http->path),
                  on_authorized);
}

static const char *bearer_token(const struct http_request *request) {
    const char *header = http_header(request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    header += strlen("Bearer ");
    return header + strspn(header, " ");
}

static void serve(struct exchange *exchange, const struct route *routes) {
    Problem *problem = find_route(exchange, routes);
    const enum access access = problem ? OPEN : exchange->route->access;
    const char *token = bearer_token(exchange->http);
    if (access != OPEN && !token)
        problem = PROBLEM(exchange->arena, UNAUTHENTICATED, "Send a token as Authorization: Bearer.");
    else if (access == BUYER)
        problem = buyer_token_verify(exchange->arena, token, clock_now(), &exchange->buyer);

    if (!problem && access == BUYER && exchange->route->handle != place_order) /* which counts only sound requests */
        problem = admit_buyer(&exchange->board->admission, exchange->arena, exchange->buyer,
                              route_only_reads(exchange->route) ? READING : CHANGING);

    if (problem)
        respond_problem(exchange, problem);
    else if (access == STAFF)
        authorize_staff(exchange, token);
    else
        run_route(exchange);
}

void router_serve_public(struct http_request *request, void *board) {
    const bool is_preflight = strcmp(request->method, "OPTIONS") == 0;
    origins_add_headers(request, is_preflight);
    if (is_preflight)
        http_respond(request, 204, NULL, HTTP_TEXT(""));
    else if (gateway_settings.demo && !has_path(public_routes, request->path))
        serve(exchange_begin(board, request), demo_routes);
    else
        serve(exchange_begin(board, request), public_routes);
}

void router_serve_admin(struct http_request *request, void *board) {
    serve(exchange_begin(board, request), has_path(console_routes, request->path) ? console_routes : admin_routes);
}
