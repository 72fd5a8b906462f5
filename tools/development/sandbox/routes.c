/* Finds a request's route, and applies the API key and the faults to the merchant's. */
#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/http/router.h"
#include "common/telemetry/log.h"
#include "tools/development/sandbox/sandbox.h"

#include <openssl/crypto.h>

static const struct {
    struct http_route http;
    route *handle;
} routes[] = {
    {{"PUT", "/v1/payments/{id}"}, create_payment},
    {{"GET", "/v1/payments/{id}"}, query_payment},
    {{"POST", "/v1/payments/{id}/close"}, close_payment},
    {{"PUT", "/v1/refunds/{id}"}, create_refund},
    {{"GET", "/v1/refunds/{id}"}, query_refund},
    {{"GET", "/v1/bills/{id}"}, send_bill},
    {{"GET", PAY_PATH "{id}"}, show_pay_page},
    {{"POST", PAY_PATH "{id}"}, play_buyer},
    {{"PUT", "/faults"}, set_faults},
    {{"GET", "/faults"}, show_faults},
    {{"GET", "/payments"}, list_payments},
    {{"GET", "/charges"}, list_charges},
    {{"GET", "/refunds"}, list_refunds},
    {{"POST", "/refunds/{id}/bounce"}, bounce_refund},
    {{"POST", "/charges/{id}/dispute"}, play_bank},
    {{"POST", "/charges/{id}/refund"}, play_dashboard},
    {{"GET", "/healthz"}, show_health},
    {{"GET", "/readyz"}, show_health},
    {{"GET", "/metrics"}, show_metrics},
    {{0}},
};

enum { MAX_SUBJECT_LENGTH = 32 };

static void dispatch(struct sandbox *sandbox, struct request *request) {
    const struct http_match match = HTTP_MATCH(request->arena, routes, request->http->method, request->http->path);
    const size_t length = strspn(match.parts[0], G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    request->subject = match.parts[0];
    if (match.parts[0][length] || length > MAX_SUBJECT_LENGTH || (match.row < 0 && !match.allowed)) {
        reply_problem(request, 404, "not_found", "The sandbox has no such route.");
    } else if (match.allowed) {
        http_add_header(request->http, "Allow", match.allowed);
        reply_problem(request, 405, "method_not_allowed", "This path takes %s.", match.allowed);
    } else {
        database_use_arena(sandbox->database, request->arena);
        routes[match.row].handle(sandbox, request);
    }
}

static bool has_api_key(const struct sandbox *sandbox, const struct http_request *http) {
    const char *header = http_header(http, "Authorization");
    return header && CRYPTO_memcmp(digest_of(header, strlen(header)).data, sandbox->authorization.data,
                                   sizeof(struct digest)) == 0;
}

static void serve_merchant(struct sandbox *sandbox, struct request *request) {
    if (sandbox->faults.down) {
        reply_problem(request, 503, "unavailable", "The sandbox was told to be down.");
    } else if (!has_api_key(sandbox, request->http)) {
        http_add_header(request->http, "WWW-Authenticate", "Bearer");
        reply_problem(request, 401, "unauthenticated", "The API key is missing or wrong.");
    } else {
        dispatch(sandbox, request);
        if ((double)random_below(1000000) < sandbox->faults.lose_replies * 1000000)
            reply_text(request, 504, NULL, "");
    }
}

void sandbox_take(struct http_request *http, void *context) {
    g_queue_push_tail(&((struct sandbox *)context)->taken,
                      ARENA_NEW(&http->arena, struct request, http, &http->arena, .received_at = clock_monotonic()));
}

static bool is_merchants(const struct request *request) {
    return g_str_has_prefix(request->http->path, "/v1/");
}

static void serve(void *each, void *sandbox) {
    struct request *request = each;
    if (request->http->is_too_large)
        reply_problem(request, 413, "too_large", "The body may have at most 64 KiB.");
    else if (is_merchants(request))
        serve_merchant(sandbox, request);
    else
        dispatch(sandbox, request);
}

void sandbox_serve_taken(struct sandbox *sandbox) {
    if (!sandbox->taken.head)
        return;
    struct error err;
    database_begin(sandbox->database, NULL);
    g_queue_foreach(&sandbox->taken, serve, sandbox);
    const bool is_committed = database_commit(sandbox->database, &err);
    if (!is_committed)
        log_error("could not keep the books", LOG_ERROR(&err));
    for (struct request *request; (request = g_queue_pop_head(&sandbox->taken));) {
        if (!is_committed) {
            request->status = 0;
            reply_problem(request, 500, "internal_error",
                          "The sandbox could not keep its books. Its log has the cause.");
        }
        if (is_merchants(request) && sandbox->faults.latency_ms > 0)
            g_queue_push_tail(&sandbox->held, request);
        else
            request_finish(request);
    }
}

int64_t sandbox_release_replies(struct sandbox *sandbox, int64_t longest) {
    for (const struct request *oldest; (oldest = g_queue_peek_head(&sandbox->held));) {
        const int64_t due_in = oldest->received_at + sandbox->faults.latency_ms - clock_monotonic();
        if (due_in > 0)
            return MIN(due_in, longest);
        request_finish(g_queue_pop_head(&sandbox->held));
    }
    return longest;
}
