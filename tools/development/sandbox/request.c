#include "tools/development/sandbox/exchange.h"

#include "common/base/random.h"
#include "common/domain/money.h"
#include "tools/development/sandbox/books.h"

#include <inttypes.h>
#include <stdlib.h>

void reply_text(struct exchange *exchange, unsigned status, const char *content_type, const char *text) {
    exchange->status = status;
    exchange->content_type = content_type;
    exchange->reply = text ? text : "";
}

void reply_json(struct exchange *exchange, unsigned status, const json_t *json) {
    const char *text = arena_defer(exchange->arena, free, json_dumps(json, JSON_COMPACT));
    reply_text(exchange, status, status < 400 ? "application/json" : "application/problem+json", text);
}

void reply_problem(struct exchange *exchange, unsigned status, const char *code, const char *detail, ...) {
    if (exchange->status)
        return;
    va_list arguments;
    va_start(arguments, detail);
    json_auto_t *problem = json_pack("{ss si ss so}", "title", http_reason(status), "status", (int)status, "code", code,
                                     "detail", json_vsprintf(detail, arguments));
    va_end(arguments);
    reply_json(exchange, status, problem);
}

void exchange_finish(struct exchange *exchange) {
    http_add_header(exchange->request, "Cache-Control", "no-store");
    http_respond(exchange->request, exchange->status, exchange->content_type, HTTP_TEXT(exchange->reply));
}

static void complain(struct exchange *exchange, const char *key, const char *form) {
    reply_problem(exchange, 422, "invalid_request", "%s must be %s.", key, form);
}

static const char *join(struct exchange *exchange, const char *const *texts) {
    return arena_defer(exchange->arena, g_free, g_strjoinv(", ", (char **)texts));
}

void read_body(struct exchange *exchange, const char *const *members) {
    const bytes body = exchange->request->body;
    exchange->body =
        json_in(exchange->arena, json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES, NULL));
    if (!json_is_object(exchange->body))
        reply_problem(exchange, 400, "malformed_request", "The body must be a JSON object.");
    for (void *at = json_object_iter(exchange->body); members && at; at = json_object_iter_next(exchange->body, at))
        if (!g_strv_contains(members, json_object_iter_key(at)))
            reply_problem(exchange, 422, "invalid_request", "%s is not one of %s.", json_object_iter_key(at),
                          join(exchange, members));
}

static const json_t *member(const struct exchange *exchange, const char *key) {
    const json_t *value = json_object_get(exchange->body, key);
    return json_is_null(value) ? NULL : value;
}

int64_t read_int(struct exchange *exchange, const char *key, int64_t min, int64_t max, int64_t fallback) {
    const json_t *value = member(exchange, key);
    if (!value && fallback != REQUIRED_INT)
        return fallback;
    if (!json_is_integer(value) || json_integer_value(value) < min || json_integer_value(value) > max)
        complain(exchange, key, arena_printf(exchange->arena, "an integer from %" PRId64 " to %" PRId64, min, max));
    return json_integer_value(value);
}

double read_share(struct exchange *exchange, const char *key) {
    const json_t *value = member(exchange, key);
    if (value && (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1))
        complain(exchange, key, "a number from 0 to 1");
    return json_number_value(value);
}

bool read_flag(struct exchange *exchange, const char *key) {
    const json_t *value = member(exchange, key);
    if (value && !json_is_boolean(value))
        complain(exchange, key, "true or false");
    return json_is_true(value);
}

const char *read_text(struct exchange *exchange, const char *key, const char *fallback) {
    const json_t *value = member(exchange, key);
    const char *text = value ? json_string_value(value) : fallback;
    if (!text)
        complain(exchange, key, "a string");
    return text ? text : "";
}

const char *read_currency(struct exchange *exchange, const char *key, const char *fallback) {
    const char *code = read_text(exchange, key, fallback);
    if (currency_decimals(code) < 0)
        complain(exchange, key, "an ISO 4217 code");
    return code;
}

const char *read_choice(struct exchange *exchange, const char *key, const char *const *choices, const char *fallback) {
    const json_t *value = member(exchange, key);
    for (const char *const *choice = choices; *choice; choice++)
        if (g_strcmp0(*choice, value ? json_string_value(value) : fallback) == 0)
            return *choice;
    complain(exchange, key, arena_printf(exchange->arena, "one of %s", join(exchange, choices)));
    return choices[0];
}

const char *random_name(struct arena *arena, const char *prefix) {
    uint8_t random[16];
    char hex[2 * sizeof random + 1];
    random_fill(random, sizeof random);
    return arena_printf(arena, "%s%s", prefix, hex_encode(hex, random, sizeof random));
}
