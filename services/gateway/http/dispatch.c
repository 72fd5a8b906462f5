#include "services/gateway/http/dispatch.h"

#include "services/gateway/auth/signatures.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/http/upgrade.h"

bool route_only_reads(const struct route *route) {
    return route->only_reads || strcmp(route->http.method, "GET") == 0;
}

static Problem *find_route(struct request *request, const struct route *routes, const struct route *more_routes) {
    struct http_request *http = request->http;
    const char *method = strcmp(http->method, "HEAD") == 0 ? "GET" : http->method;
    const struct http_match match = HTTP_MATCH(request->arena, routes, method, http->path);
    if (match.row >= 0) {
        request->route = &routes[match.row];
        request->on_problem = request->route->on_problem;
        request->parameter = *match.parts[0] ? http_decode(http, match.parts[0]) : "";
        request->second_parameter = *match.parts[1] ? http_decode(http, match.parts[1]) : "";
        return request->parameter && request->second_parameter
                   ? NULL
                   : PROBLEM(request->arena, MALFORMED_REQUEST, "The path is not percent-encoded UTF-8 text.");
    }
    if (match.allowed) {
        http_add_header(http, "Allow", match.allowed);
        return PROBLEM(request->arena, METHOD_NOT_ALLOWED, "This route takes %s.", match.allowed);
    }
    if (more_routes)
        return find_route(request, more_routes, NULL);
    return PROBLEM(request->arena, NOT_FOUND, "There is no such route on this port. /openapi.yaml lists them.");
}

static void run_route(struct request *request) {
    if (request->http->is_too_large)
        REFUSE(request, TOO_LARGE, "The body is larger than %d KiB.", HTTP_MAX_BODY_BYTES / 1024);
    else if (is_upgrading(request->gateway) && is_new_in_this_release(&request->route->http, request->http->body))
        REFUSE(
            request, UNAVAILABLE,
            "A replica of 1.0.0 is still running, and would not understand this request. Repeat it after the upgrade.");
    else
        request->route->handle(request);
}

/* So that the live view shows an outage of Postgres or the broker to those who were watching it before. */
static bool was_authorized_lately(struct request *request, const Answer *answer) {
    struct recent_token *slot = &request->gateway->recent_tokens[request->token_digest.data[0]];
    const bool is_outage =
        answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE;
    const bool is_known = memcmp(&slot->digest, &request->token_digest, sizeof slot->digest) == 0;
    if (answer->body_case == ANSWER__BODY_STAFF_GRANT)
        *slot = (struct recent_token){request->token_digest, clock_monotonic() + HOURS(1)};
    else if (is_known && !is_outage)
        slot->trusted_until = 0;
    return is_outage && is_known && clock_monotonic() < slot->trusted_until;
}

static void on_authorized(struct request *request, const Answer *answer) {
    if (request->route->works_in_outage && was_authorized_lately(request, answer)) {
        request->is_staff = true;
        run_route(request);
        return;
    }
    if (!respond_unless(request, answer, ANSWER__BODY_STAFF_GRANT))
        return;
    request->is_staff = true;
    request->actor = arena_text(request->arena, answer->staff_grant->name);
    request->audit_id = answer->staff_grant->audit_id;
    request->has_only_lesser_scope = answer->staff_grant->has_only_lesser_scope;
    run_route(request);
}

static void authorize_staff(struct request *request, const char *token) {
    const struct digest digest = request->token_digest = digest_of(token, strlen(token));
    const struct route *route = request->route;
    request_call(request,
                 PB_NEW(request->arena, AuthorizeStaff, .token_digest = BYTES(digest.data, sizeof digest.data),
                        .scope = route->scope, .lesser_scope = route->lesser_scope,
                        .method = route->only_reads ? "GET" : route->http.method, .path = request->http->path),
                 on_authorized);
}

static const char *bearer_token(const struct http_request *http) {
    const char *header = http_header(http, "Authorization");
    if (!header || g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return NULL;
    header += strlen("Bearer ");
    return header + strspn(header, " ");
}

bool lacks_token(struct http_request *http, const struct route *routes) {
    SCOPED(arena) arena = {0};
    const int row = HTTP_MATCH(&arena, routes, http->method, http->path).row;
    const char *token = bearer_token(http);
    if (row < 0 || routes[row].access == OPEN)
        return false;
    struct identity identity;
    const Problem *problem =
        token && routes[row].access == BUYER ? buyer_token_verify(&arena, token, clock_now(), &identity) : NULL;
    return !token || (problem && problem->code == PROBLEM__CODE__UNAUTHENTICATED);
}

void dispatch(struct gateway *gateway, struct http_request *http, const struct route *routes,
              const struct route *more_routes) {
    struct request *request = request_begin(gateway, http);
    Problem *problem = find_route(request, routes, more_routes);
    const enum access access = problem ? OPEN : request->route->access;
    const char *token = bearer_token(http);
    if (access != OPEN && !token)
        problem = PROBLEM(request->arena, UNAUTHENTICATED, "Send a token as Authorization: Bearer.");
    else if (access == BUYER)
        problem = buyer_token_verify(request->arena, token, clock_now(), &request->identity);
    if (!problem && access == BUYER)
        request->buyer = request->identity.buyer;

    if (!problem && access == BUYER && !request->route->limits_own_rate)
        problem = admit_buyer(&gateway->admission, request->arena, request->buyer,
                              route_only_reads(request->route) ? READING : CHANGING);

    if (problem)
        respond_problem(request, problem);
    else if (access == STAFF)
        authorize_staff(request, token);
    else
        run_route(request);
}
