/* Writes the HTTP request for a visit's present action. */
#include "tools/development/load/stage.h"

#include "common/base/append.h"

#define ADD(text) append_text(out, text)

static void write_target(GString *out, const struct visit *visit) {
    const enum action action = *visit->action;
    if (action == ACTION_PLACE && visit->address) {
        g_string_append(ADD("GET "), visit->address);
    } else if (action == ACTION_PLACE) {
        ADD("POST /v1/orders");
    } else if (action == ACTION_LIST) {
        ADD("GET /v1/orders");
    } else if (action == ACTION_READ || action == ACTION_POLL) {
        append_number(ADD("GET /v1/orders/"), visit->order_id);
    } else {
        append_number(ADD("POST /v1/orders/"), visit->order_id);
        g_string_append(out, action == ACTION_CANCEL ? "/cancel" : "/payments");
    }
}

static void write_host(GString *out, const struct server *server) {
    g_string_append(ADD(" HTTP/1.1\r\nHost: "), server->host);
}

static void write_length(GString *out, size_t length) {
    append_number(ADD("\r\nContent-Type: application/json\r\nContent-Length: "), length);
    ADD("\r\n\r\n");
}

static void write_body(GString *out, const char *json) {
    write_length(out, strlen(json));
    g_string_append(out, json);
}

/* Neighbours in time are far apart in the catalogue, and every SKU gets its turn. */
static uint64_t sku_of(const struct load_target *target, const struct visit *visit) {
    const uint64_t large_prime = 1000003;
    return visit->number * large_prime % target->sku_count;
}

static void write_order(GString *out, const struct load_target *target, const struct visit *visit) {
    static const char before[] = "{\"lines\":[{\"sku\":\"", after[] = "\",\"quantity\":1}]}";
    const uint64_t sku = sku_of(target, visit);
    size_t digits = 1;
    for (uint64_t rest = sku; rest >= 10; rest /= 10)
        digits++;
    append_number(ADD("\r\nIdempotency-Key: order-"), visit->number);
    write_length(out, strlen(before) + strlen(target->sku_prefix) + digits + strlen(after));
    append_number(g_string_append(ADD(before), target->sku_prefix), sku);
    ADD(after);
}

static struct server *write_payment(GString *out, const struct load_target *target, const struct visit *visit,
                                    struct error *err) {
    const char *path = NULL;
    struct server *sandbox = pool_server(target->pool, visit->address, &path, err);
    if (sandbox) {
        write_host(g_string_append(ADD("POST "), path), sandbox);
        write_body(out, "{\"outcome\":\"succeeded\"}");
    }
    return sandbox;
}

struct server *request_write(GString *out, const struct load_target *target, const struct visit *visit,
                             struct error *err) {
    const enum action action = *visit->action;
    g_string_truncate(out, 0);
    if (action == ACTION_PAY)
        return write_payment(out, target, visit, err);

    struct server *gateway = target->gateways.at[visit->number % target->gateways.count];
    write_target(out, visit);
    write_host(out, gateway);
    signer_append(target->signer, ADD("\r\nAuthorization: Bearer "), visit->number);
    if (action == ACTION_POLL) {
        append_number(ADD("\r\nPrefer: wait=5\r\nIf-None-Match: \""), visit->order_version);
        ADD("\"");
    }
    if (action == ACTION_PLACE && !visit->address)
        write_order(out, target, visit);
    else if (action == ACTION_CHECKOUT)
        write_body(out, "{\"provider\":\"sandbox\"}");
    else if (action == ACTION_CANCEL)
        write_body(out, "{}");
    else
        ADD("\r\n\r\n");
    return gateway;
}
