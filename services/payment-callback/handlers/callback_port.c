#include "common/base/stop.h"
#include "common/http/problem.h"
#include "common/http/router.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/registry.h"

/* A connection parks at most one callback, so this also bounds a transaction. */
enum { MAX_CONNECTIONS = 2048, DRAIN_MS = 2000, LOG_REFUSALS_EVERY_MS = 1000 };

METRIC(refused, MONEY, "orderly_callbacks_refused_total", "Callbacks that were not verified, or were malformed.");
METRIC(unstored, MONEY, "orderly_callbacks_unstored_total",
       "Verified callbacks answered with 503 because Postgres failed.");

static const char *address;

const struct setting callback_port_settings[] = {
    {"ORDERLY_CALLBACK_LISTEN", SETTING_TEXT, &address, "127.0.0.1:8082",
     .help = "Where providers' callbacks arrive, at `/callbacks/{provider}`."},
    {0},
};

static const struct http_route routes[] = {{"POST", "/callbacks/{provider}"}, {0}};

struct callback_port {
    const struct service *service;
    struct http_server *server;
    struct worker worker;
    struct arena arena; /* holds the list below */
    callback_list parked;
    int64_t refusal_logged_at, failures;
    bool is_closed; /* nothing may be parked any more */
};

static void turn_down(const struct received_callback *received, unsigned status, const char *code, const char *detail) {
    if (received->provider->kind->refuse_callback)
        received->provider->kind->refuse_callback(received->request, status, detail);
    else
        http_respond_problem(received->request, status, code, detail);
}

static void ask_to_repeat(const struct received_callback *received) {
    http_add_header(received->request, "Retry-After", "1");
    turn_down(received, 503, "unavailable", "The callback could not be stored. Send it again.");
}

static void refuse(struct callback_port *port, const struct received_callback *received, enum verdict verdict,
                   const struct error *err) {
    metric_add(&refused, 0, 1);
    /* Anyone can send these, and must not be able to fill the log. */
    if (clock_monotonic() - port->refusal_logged_at >= LOG_REFUSALS_EVERY_MS) {
        log_warning("refused a callback", LOG_TEXT("provider", received->provider->name), LOG_ERROR(err));
        port->refusal_logged_at = clock_monotonic();
    }
    const char *detail = arena_printf(&received->request->arena, "%s.", err->message);
    if (verdict == CALLBACK_UNVERIFIED)
        turn_down(received, 401, "unauthenticated", detail);
    else
        turn_down(received, 422, "invalid_request", detail);
}

static void receive(struct http_request *request, void *context) {
    struct callback_port *port = context;
    if (service_answers_readiness(port->service, request))
        return;
    const struct http_match match = HTTP_MATCH(&request->arena, routes, request->method, request->path);
    const struct provider *provider = providers_find(match.parts[0]);
    if (!provider) {
        http_respond_problem(request, 404, "not_found",
                             "This port serves /callbacks/{provider} for configured providers.");
    } else if (match.allowed) {
        http_add_header(request, "Allow", match.allowed);
        http_respond_problem(request, 405, "method_not_allowed", "Callbacks are sent with POST.");
    } else if (request->is_too_large) {
        http_respond_problem(request, 413, "too_large", "A callback may have at most 64 KiB of body.");
    } else if (port->is_closed) {
        ask_to_repeat(&(struct received_callback){provider, request});
    } else {
        struct received_callback received = {provider, request};
        struct error err;
        const enum verdict verdict =
            provider->kind->verify_callback(provider, request, clock_now(), &received.callback, &err);
        if (verdict == CALLBACK_VERIFIED)
            LIST_ADD(&port->arena, port->parked, received);
        else
            refuse(port, &received, verdict, &err);
    }
}

static void apply_parked(struct batch *batch, size_t first, size_t count) {
    callbacks_apply(batch, (callback_list){((struct callback_port *)batch->context)->parked.at + first, count});
}

/* The provider is asked to repeat it, since the fault may be repaired by then. */
static void set_aside(struct batch *batch, size_t piece, const char *reason) {
    struct received_callback *received = &((struct callback_port *)batch->context)->parked.at[piece];
    received->is_set_aside = true;
    exceptions_raise_unstored(batch, reason,
                              PB_NEW(batch->arena, Exception, .provider = received->provider->name,
                                     .payment_id = received->callback.attempt.id,
                                     .refund_id = received->callback.refund.id));
}

static bool commit_parked(struct callback_port *port) {
    struct error err;
    const struct pieces callbacks = {port->parked.count, apply_parked, set_aside};
    for (int tries = 0; !worker_run_pieces(&port->worker, callbacks, &err); tries++) {
        /* The first failure may only mean that an idle connection has died. */
        if (tries == 0 && port->failures == 0)
            continue;
        if (is_failure_worth_logging(port->failures))
            log_warning("could not store callbacks", LOG_ERROR(&err));
        port->failures++;
        return false;
    }
    port->failures = 0;
    return true;
}

static void serve_once(struct callback_port *port, int wake_descriptor, int64_t longest) {
    http_wait(&port->server, 1, wake_descriptor, longest);
    http_run(port->server);
    if (port->parked.count == 0)
        return;
    const bool is_committed = commit_parked(port);
    EACH (received, port->parked) {
        const bool is_stored = is_committed && !received->is_set_aside;
        if (is_stored)
            received->provider->kind->acknowledge_callback(received->request);
        else
            ask_to_repeat(received);
        metric_add(&unstored, 0, !is_stored);
    }
    port->parked = (callback_list){0};
    arena_drop(&port->arena);
}

static int64_t step(void *context) {
    struct callback_port *port = context;
    serve_once(port, stop_descriptor(), SECONDS(1));
    return worker_take_linger(&port->worker);
}

static void close_port(void *context) {
    g_autofree struct callback_port *port = context;
    http_begin_closing(port->server);
    const int64_t deadline = clock_monotonic() + DRAIN_MS;
    do
        serve_once(port, -1, 10);
    while (http_requests_open(port->server) > 0 && clock_monotonic() < deadline);
    port->is_closed = true;
    http_close(port->server);
    worker_drop(&port->worker);
}

bool callback_port_start(struct service *service, struct error *err) {
    g_autofree struct callback_port *port = g_new0(struct callback_port, 1);
    port->server = http_listen(
        (struct http_port){"ORDERLY_CALLBACK_LISTEN", address, MAX_CONNECTIONS, receive, port, .may_use_tls = true},
        err);
    port->service = service;
    if (!port->server)
        return false;
    service_init_worker(service, &port->worker, port);
    service_add_task(service, (struct task){"callbacks", step, close_port, g_steal_pointer(&port)});
    return true;
}
