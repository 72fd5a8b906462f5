#include "services/gateway/http/respond.h"

#include "common/base/json_writer.h"
#include "common/http/problem.h"
#include "services/gateway/http/dispatch.h"
#include "services/gateway/http/etags.h"

#include <inttypes.h>

METRIC(problems, BUSINESS, "orderly_http_problems_total", "Requests that were refused, by code.", "code",
       &problem__code__descriptor);
METRIC(responses, BUSINESS, "orderly_http_responses_total", "Responses with a JSON body, refusals included.");
METRIC(durations, BUSINESS, "orderly_http_request_duration_seconds",
       "From a request's arrival to its response, without buyers' long polls.", .buckets = latency_buckets);

static unsigned status_of(Problem__Code code) {
#define CODE(name) [PROBLEM__CODE__##name]
    static const unsigned statuses[] = {
        CODE(MALFORMED_REQUEST) = 400,
        CODE(UNAUTHENTICATED) = 401,
        CODE(FORBIDDEN) = 403,
        CODE(NOT_FOUND) = 404,
        CODE(METHOD_NOT_ALLOWED) = 405,
        CODE(ILLEGAL_TRANSITION) = 409,
        CODE(SOLD_OUT) = 409,
        CODE(LIMIT_EXCEEDED) = 409,
        CODE(UNPAID_ORDER_EXISTS) = 409,
        CODE(NOT_ON_SALE) = 409,
        CODE(PRICE_CHANGED) = 409,
        CODE(REQUEST_EXPIRED) = 409,
        CODE(INSUFFICIENT_STOCK) = 409,
        CODE(REFUND_EXCEEDS_PAYMENT) = 409,
        CODE(QUOTE_EXPIRED) = 409,
        CODE(AMOUNT_CHANGED) = 409,
        CODE(RESTOCK_EXCEEDS_REFUND) = 409,
        CODE(NOTHING_TO_SHIP) = 409,
        CODE(OFFER_REQUIRED) = 409,
        CODE(TOO_MANY_ATTEMPTS) = 409,
        CODE(DISPUTED) = 409,
        CODE(ON_HAND_UNKNOWN) = 409,
        CODE(CURSOR_EXPIRED) = 410,
        CODE(VERSION_CHANGED) = 412,
        CODE(TOO_LARGE) = 413,
        CODE(INVALID_REQUEST) = 422,
        CODE(IDEMPOTENCY_KEY_REUSED) = 422,
        CODE(UNKNOWN_SKU) = 422,
        CODE(MIXED_CURRENCY) = 422,
        CODE(INVALID_QUOTE) = 422,
        CODE(RATE_LIMITED) = 429,
        CODE(OVERLOADED) = 503,
        CODE(UNAVAILABLE) = 503,
    };
    return (size_t)code < G_N_ELEMENTS(statuses) && statuses[code] ? statuses[code] : 500;
}

GString *respond_begin_json(struct request *request) {
    return g_string_truncate(request->gateway->scratch, 0);
}

/* A flood of requests must not become a flood of lines. The metrics count what is turned away. */
static enum log_level level_of(const struct route *route, unsigned status) {
    return route_only_reads(route) || status == 429 || status == 503 ? LEVEL_DEBUG : LEVEL_INFO;
}

static void note_answer(struct request *request, unsigned status) {
    const struct route *route = request->route; /* its pattern is logged, since a path can hold a buyer's name */
    if (!request->order_id && request->parameter && strstr(route->http.pattern, "/orders/{id}"))
        request->order_id = g_ascii_strtoull(request->parameter, NULL, 10);
    log_later(request->gateway->log, level_of(route, status), "answered", LOG_TEXT("method", route->http.method),
              LOG_TEXT("route", route->http.pattern), LOG_INT("status", status), LOG_ID("order_id", request->order_id),
              LOG_TRACE(request->trace));
    if (!route_only_reads(route) || !request->waiting_among)
        metric_observe(&durations, clock_monotonic() - request->began_at);
}

static void say_who_may_keep(const struct request *request, unsigned status) {
    struct http_request *http = request->http;
    const bool is_shared = request->is_public && (status < 400 || status == 404);
    if (strcmp(http->method, "GET") == 0 || strcmp(http->method, "HEAD") == 0)
        http_add_header(http, "Cache-Control", is_shared ? "public, max-age=1" : "private, no-cache");
}

void respond_unchanged(struct request *request, const char *etag) {
    http_add_header(request->http, "ETag", etag);
    say_who_may_keep(request, 304);
    request_end(request, 304, NULL, HTTP_TEXT(""));
}

static void finish(struct request *request, unsigned status, const char *content_type) {
    struct gateway *gateway = request->gateway;
    if (request->route)
        note_answer(request, status);
    metric_add(&responses, 0, 1);
    say_who_may_keep(request, status);
    g_string_append_c(gateway->scratch, '\n');
    request_end(request, status, content_type, BYTES(gateway->scratch->str, gateway->scratch->len));
}

void respond_json(struct request *request, unsigned status) {
    finish(request, status, "application/json");
}

void respond_add_retry_after(struct request *request, int64_t delay) {
    http_add_header(request->http, "Retry-After", arena_printf(request->arena, "%" PRId64, delay / 1000 + 1));
}

void respond_problem(struct request *request, const Problem *problem) {
    const unsigned status = status_of(problem->code);
    const struct short_text code = pb_enum_name(&problem__code__descriptor, (int)problem->code);
    GString *out =
        http_problem_open(respond_begin_json(request), (struct http_problem){status, code.text, problem->detail});
    if (*problem->field)
        json_write_text(json_write_key(out, "field"), problem->field);
    if (*problem->sku)
        json_write_text(json_write_key(out, "sku"), problem->sku);
    if (problem->order_id)
        json_write_id(json_write_key(out, "order_id"), problem->order_id);
    if (problem->code == PROBLEM__CODE__PRICE_CHANGED)
        json_write_int(json_write_key(out, "total"), problem->total);
    if (problem->code == PROBLEM__CODE__AMOUNT_CHANGED || problem->amount)
        json_write_int(json_write_key(out, "amount"), problem->amount);
    if (problem->expected_at)
        json_write_text(json_write_key(out, "expected_at"), time_format(problem->expected_at).text);
    if (problem->code == PROBLEM__CODE__SOLD_OUT)
        json_write_bool(json_write_key(out, "may_return"), problem->may_return);
    json_write_close(out, '}');

    if (status == 401)
        http_add_header(request->http, "WWW-Authenticate", "Bearer");
    if (status == 429 || status == 503)
        respond_add_retry_after(request, problem->retry_after);
    metric_add(&problems, problem->code, 1);
    if (request->on_problem)
        request->on_problem(problem);
    finish(request, status, HTTP_PROBLEM_JSON);
}

void respond_message(struct request *request, unsigned status, const void *message) {
    pb_write_json(respond_begin_json(request), message, request->is_staff ? FOR_STAFF : FOR_EVERYONE);
    respond_json(request, status);
}

void respond_with_etag(struct request *request, unsigned status, const void *message, uint64_t fingerprint) {
    GString *out = respond_begin_json(request);
    pb_write_json(out, message, request->is_staff ? FOR_STAFF : FOR_EVERYONE);
    const char *etag = etag_format(request->arena, fingerprint, digest_prefix(digest_of(out->str, out->len)));
    if (route_only_reads(request->route) && etag_is_known(request->http, etag)) {
        respond_unchanged(request, etag);
        return;
    }
    http_add_header(request->http, "ETag", etag);
    respond_json(request, status);
}

const char *order_etag(struct arena *arena, const Order *order) {
    return arena_printf(arena, "\"%" PRId64 "\"", order->version);
}

void respond_order(struct request *request, unsigned status, const Order *order) {
    request->order_id = order->id;
    http_add_header(request->http, "ETag", order_etag(request->arena, order));
    respond_message(request, status, order);
}

bool respond_unless(struct request *request, const Answer *answer, Answer__BodyCase expected) {
    if (answer->body_case == ANSWER__BODY_PROBLEM)
        respond_problem(request, answer->problem);
    else if (answer->body_case != expected || !pb_chosen(answer))
        REFUSE(request, INTERNAL_ERROR, "A service gave an answer of the wrong kind.");
    else
        return true;
    return false;
}

void respond_with_answer(struct request *request, const Answer *answer) {
    if (!respond_unless(request, answer, answer->body_case))
        return;
    const unsigned status = answer->created ? 201 : 200;
    if (answer->replayed)
        http_add_header(request->http, "Idempotent-Replayed", "true");
    if (answer->body_case == ANSWER__BODY_ORDER)
        respond_order(request, status, answer->order);
    else
        respond_message(request, status, pb_chosen(answer));
}
