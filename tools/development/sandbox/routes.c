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

static bool matches(struct request *request, const char *pattern) {
    const char *path = request->http->path;
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(path, pattern) == 0;
    if (strncmp(path, pattern, (size_t)(star - pattern)) != 0)
        return false;
    path += star - pattern;
    const size_t length = strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
    request->subject = arena_copy(request->arena, path, length);
    return length > 0 && length <= MAX_SUBJECT_LENGTH && strcmp(path + length, star + 1) == 0;
}

static void run_route(struct sandbox *sandbox, struct request *request, route *handle) {
    struct error err;
    database_begin(sandbox->database, request->arena);
    handle(sandbox, request);
    if (!database_commit(sandbox->database, &err)) {
        log_error("could not keep the books", LOG_ERROR(&err));
        request->status = 0;
        reply_problem(request, 500, "internal_error", "The sandbox could not keep its books. Its log has the cause.");
    }
}

static void dispatch(struct sandbox *sandbox, struct request *request) {
    GString *allowed = arena_string(request->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        if (!matches(request, routes[i].pattern))
            continue;
        if (strcmp(request->http->method, routes[i].method) == 0) {
            run_route(sandbox, request, routes[i].handle);
            return;
        }
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", routes[i].method);
    }
    if (allowed->len) {
        http_add_header(request->http, "Allow", allowed->str);
        reply_problem(request, 405, "method_not_allowed", "This path takes %s.", allowed->str);
    } else {
        reply_problem(request, 404, "not_found", "The sandbox has no such route.");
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
        if (g_random_double() < sandbox->faults.lose_replies)
            reply_text(request, 504, NULL, "");
    }
}

void sandbox_serve(struct http_request *http, void *context) {
    struct sandbox *sandbox = context;
    struct request *request =
        ARENA_NEW(&http->arena, struct request, http, &http->arena, .received_at = clock_monotonic());
    const bool is_merchant = g_str_has_prefix(http->path, "/v1/");
    if (http->is_too_large)
        reply_problem(request, 413, "too_large", "The body may have at most 64 KiB.");
    else if (is_merchant)
        serve_merchant(sandbox, request);
    else
        dispatch(sandbox, request);

    if (is_merchant && sandbox->faults.latency_ms > 0)
        g_queue_push_tail(&sandbox->held, request);
    else
        request_finish(request);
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
