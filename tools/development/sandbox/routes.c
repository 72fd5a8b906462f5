/* Finds a request's route, and applies the API key and the faults to the merchant's. */
#include "common/base/clock.h"
#include "common/telemetry/log.h"
#include "tools/development/sandbox/sandbox.h"

#include <openssl/crypto.h>

static const struct {
    const char *method;
    const char *pattern; /* a * stands for one segment */
    route *handle;
} routes[] = {
    {"PUT", "/v1/payments/*", create_payment},
    {"GET", "/v1/payments/*", query_payment},
    {"POST", "/v1/payments/*/close", close_payment},
    {"PUT", "/v1/refunds/*", create_refund},
    {"GET", "/v1/refunds/*", query_refund},
    {"GET", "/v1/bills/*", send_bill},
    {"GET", PAY_PATH "*", show_pay_page},
    {"POST", PAY_PATH "*", play_buyer},
    {"PUT", "/faults", set_faults},
    {"GET", "/faults", show_faults},
    {"GET", "/payments", list_payments},
    {"GET", "/charges", list_charges},
    {"GET", "/refunds", list_refunds},
    {"POST", "/refunds/*/bounce", bounce_refund},
    {"GET", "/healthz", show_health},
    {"GET", "/readyz", show_health},
    {"GET", "/metrics", show_metrics},
};

enum { MAX_SUBJECT_LENGTH = 32 };

static bool matches(struct exchange *exchange, const char *pattern) {
    const char *path = exchange->request->path;
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(path, pattern) == 0;
    if (strncmp(path, pattern, (size_t)(star - pattern)) != 0)
        return false;
    path += star - pattern;
    const size_t length = strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    exchange->subject = arena_copy(exchange->arena, path, length);
    return length > 0 && length <= MAX_SUBJECT_LENGTH && strcmp(path + length, star + 1) == 0;
}

static void run_route(struct sandbox *sandbox, struct exchange *exchange, route *handle) {
    struct error err;
    books_begin(sandbox->books, exchange->arena);
    handle(sandbox, exchange);
    if (!books_commit(sandbox->books, &err)) {
        log_error("could not keep the books", LOG_ERROR(&err));
        exchange->status = 0;
        reply_problem(exchange, 500, "internal_error", "The sandbox could not keep its books. Its log has the cause.");
    }
}

static void dispatch(struct sandbox *sandbox, struct exchange *exchange) {
    GString *allowed = arena_string(exchange->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (!matches(exchange, routes[i].pattern))
            continue;
        if (strcmp(exchange->request->method, routes[i].method) == 0) {
            run_route(sandbox, exchange, routes[i].handle);
            return;
        }
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", routes[i].method);
    }
    if (allowed->len) {
        http_add_header(exchange->request, "Allow", allowed->str);
        reply_problem(exchange, 405, "method_not_allowed", "This path takes %s.", allowed->str);
    } else {
        reply_problem(exchange, 404, "not_found", "The sandbox has no such route.");
    }
}

static bool has_api_key(const struct sandbox *sandbox, const struct http_request *request) {
    const char *header = http_header(request, "Authorization");
    return header && CRYPTO_memcmp(digest_of(header, strlen(header)).data, sandbox->authorization.data,
                                   sizeof(struct digest)) == 0;
}

static void serve_merchant(struct sandbox *sandbox, struct exchange *exchange) {
    if (sandbox->faults.down) {
        reply_problem(exchange, 503, "unavailable", "The sandbox was told to be down.");
    } else if (!has_api_key(sandbox, exchange->request)) {
        http_add_header(exchange->request, "WWW-Authenticate", "Bearer");
        reply_problem(exchange, 401, "unauthenticated", "The API key is missing or wrong.");
    } else {
        dispatch(sandbox, exchange);
        if (g_random_double() < sandbox->faults.lose_replies)
            reply_text(exchange, 504, NULL, "");
    }
}

void sandbox_serve(struct http_request *request, void *context) {
    struct sandbox *sandbox = context;
    struct exchange *exchange =
        ARENA_NEW(&request->arena, struct exchange, request, &request->arena, .received_at = clock_monotonic());
    const bool is_merchant = g_str_has_prefix(request->path, "/v1/");
    if (request->is_too_large)
        reply_problem(exchange, 413, "too_large", "The body may have at most 64 KiB.");
    else if (is_merchant)
        serve_merchant(sandbox, exchange);
    else
        dispatch(sandbox, exchange);

    if (is_merchant && sandbox->faults.latency_ms > 0)
        g_queue_push_tail(&sandbox->held, exchange);
    else
        exchange_finish(exchange);
}

int64_t sandbox_release_replies(struct sandbox *sandbox, int64_t longest) {
    for (const struct exchange *oldest; (oldest = g_queue_peek_head(&sandbox->held));) {
        const int64_t due_in = oldest->received_at + sandbox->faults.latency_ms - clock_monotonic();
        if (due_in > 0)
            return MIN(due_in, longest);
        exchange_finish(g_queue_pop_head(&sandbox->held));
    }
    return longest;
}
