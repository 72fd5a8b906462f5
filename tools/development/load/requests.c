/* Writes the HTTP request for a visit's present action. */
#include "tools/development/load/stage.h"

#include "common/base/append.h"
#include "common/domain/ids.h"

#define ADD(text) append_text(out, text)

static void write_target(GString *out, const struct load_target *target, const struct visit *visit) {
    const enum action action = *visit->action;
    if (action == ACTION_PLACE && visit->address) {
        g_string_append(ADD("GET "), visit->address);
    } else if (action == ACTION_ENTER || action == ACTION_POSITION || action == ACTION_WAIT) {
        ADD(action == ACTION_ENTER ? "PUT" : "GET");
        append_text(append_text(ADD(" /v1/sales/"), target->sku_prefix), "sale/entry");
    } else if (action == ACTION_PLACE || action == ACTION_EXCEED) {
        ADD(target->scenario == SCENARIO_STAFF ? "POST /admin/v1/orders" : "POST /v1/orders");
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
    return (visit->number * large_prime + (*visit->action == ACTION_EXCEED)) % target->sku_count;
}

/* What a shop's back end adds. */
#define CHARGES ",\"shipping_fee\":495,\"included_tax\":319"

static GString *write_line(GString *out, const struct load_target *target, const struct visit *visit) {
    append_number(append_text(ADD("{\"sku\":\""), target->sku_prefix), sku_of(target, visit));
    return ADD("\",\"quantity\":1}");
}

static GString *write_lines(GString *out, const struct load_target *target, const struct visit *visit) {
    return append_text(write_line(ADD("{\"lines\":["), target, visit), "]");
}

static void write_order(GString *out, const struct load_target *target, const struct visit *visit) {
    GString *body = g_string_truncate(target->body, 0);
    if (target->scenario == SCENARIO_QUOTE) {
        GString *claims = append_text(signer_begin(target->quote_signer, visit->number), ",\"jti\":\"1\",\"order\":");
        append_text(write_lines(claims, target, visit), CHARGES "}");
        signer_append(target->quote_signer, append_text(body, "{\"quote\":\""), QUOTE_TYPE);
        write_body(out, append_text(body, "\"}")->str);
        return;
    }
    write_lines(body, target, visit);
    if (target->scenario == SCENARIO_STAFF)
        append_text(
            append_number(append_text(append_text(body, CHARGES ",\"buyer\":\""), target->sku_prefix), visit->number),
            "\"");
    append_number(append_text(append_text(ADD("\r\nIdempotency-Key: "), action_names[*visit->action]), "-"),
                  visit->number);
    write_body(out, append_text(body, "}")->str);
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
    write_target(out, target, visit);
    write_host(out, gateway);
    ADD("\r\nAuthorization: Bearer ");
    if (target->scenario == SCENARIO_STAFF) {
        ADD(target->admin_token);
    } else {
        signer_begin(target->signer, visit->number);
        signer_append(target->signer, out, "JWT");
    }
    if (action == ACTION_POLL) {
        append_number(ADD("\r\nPrefer: wait=5\r\nIf-None-Match: \""), visit->order_version);
        ADD("\"");
    }
    if ((action == ACTION_PLACE && !visit->address) || action == ACTION_EXCEED)
        write_order(out, target, visit);
    else if (action == ACTION_ENTER)
        write_body(out, write_line(g_string_truncate(target->body, 0), target, visit)->str);
    else if (action == ACTION_CHECKOUT)
        write_body(out, "{\"provider\":\"sandbox\"}");
    else if (action == ACTION_CANCEL)
        write_body(out, "{}");
    else
        ADD("\r\n\r\n");
    return gateway;
}
