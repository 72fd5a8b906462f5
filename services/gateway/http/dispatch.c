#include "services/gateway/http/dispatch.h"

#include "common/domain/addresses.h"
#include "common/domain/problem.h"
#include "services/gateway/auth/buyer_token.h"
#include "services/gateway/console/routes.h"
#include "services/gateway/demo/routes.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings/settings.h"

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

static Problem *find_route(struct request *request, const struct route *routes) {
    struct http_request *http = request->http;
    const char *method = strcmp(http->method, "HEAD") == 0 ? "GET" : http->method;
    bytes part;
    for (const struct route *route = routes; route->method; route++) {
        if (strcmp(route->method, method) != 0 || !matches(route->pattern, http->path, &part))
            continue;
        request->route = route;
        request->parameter = part.len ? http_decode(http, arena_copy(request->arena, part.data, part.len)) : "";
        if (request->parameter && g_utf8_validate(http->path, -1, NULL))
            return NULL;
        return PROBLEM(request->arena, MALFORMED_REQUEST, "The path is not percent-encoded UTF-8 text.");
    }
    const char *allowed = NULL;
    for (const struct route *route = routes; route->method; route++)
        if (matches(route->pattern, http->path, &part))
            allowed = allowed ? arena_printf(request->arena, "%s, %s", allowed, route->method) : route->method;
    if (!allowed)
        return PROBLEM(request->arena, NOT_FOUND, "There is no such route on this port. /openapi.yaml lists them.");
    http_add_header(http, "Allow", allowed);
    return PROBLEM(request->arena, METHOD_NOT_ALLOWED, "This route takes %s.", allowed);
}

static void run_route(struct request *request) {
    if (request->http->is_too_large)
        respond_problem(
            request, PROBLEM(request->arena, TOO_LARGE, "The body is larger than %d KiB.", HTTP_MAX_BODY_BYTES / 1024));
    else
        request->route->handle(request);
}

static void on_authorized(struct request *request, const Answer *answer) {
    if (!respond_unless(request, answer, ANSWER__BODY_STAFF_GRANT))
        return;
    request->actor = arena_text(request->arena, answer->staff_grant->name);
    request->audit_id = answer->staff_grant->audit_id;
    run_route(request);
}

static void authorize_staff(struct request *request, const char *token) {
    const struct digest digest = digest_of(token, strlen(token));
    const struct route *route = request->route;
    request_call(request, STAFF_CALLS,
                 PB_NEW(request->arena, AuthorizeStaff, .token_digest = BYTES(digest.data, sizeof digest.data),
                        .scope = route->scope, .method = route->method, .path = request->http->path),
                 on_authorized);
}

static const char *bearer_token(const struct http_request *http) {
    const char *header = http_header(http, "Authorization");
    if (!header || g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    header += strlen("Bearer ");
    return header + strspn(header, " ");
}

static void serve(struct request *request, const struct route *routes) {
    Problem *problem = find_route(request, routes);
    const enum access access = problem ? OPEN : request->route->access;
    const char *token = bearer_token(request->http);
    if (access != OPEN && !token)
        problem = PROBLEM(request->arena, UNAUTHENTICATED, "Send a token as Authorization: Bearer.");
    else if (access == BUYER)
        problem = buyer_token_verify(request->arena, token, clock_now(), &request->buyer);

    if (!problem && access == BUYER && request->route->handle != place_order) /* which counts only valid requests */
        problem = admit_buyer(&request->gateway->admission, request->arena, request->buyer,
                              route_only_reads(request->route) ? READING : CHANGING);

    if (problem)
        respond_problem(request, problem);
    else if (access == STAFF)
        authorize_staff(request, token);
    else
        run_route(request);
}

void router_serve_public(struct http_request *http, void *gateway) {
    const bool is_preflight = strcmp(http->method, "OPTIONS") == 0;
    origins_add_headers(http, is_preflight);
    if (is_preflight)
        http_respond(http, 204, NULL, HTTP_TEXT(""));
    else if (gateway_settings.demo && !has_path(public_routes, http->path))
        serve(request_begin(gateway, http), demo_routes);
    else
        serve(request_begin(gateway, http), public_routes);
}

void router_serve_admin(struct http_request *http, void *gateway) {
    serve(request_begin(gateway, http), has_path(console_routes, http->path) ? console_routes : admin_routes);
}
