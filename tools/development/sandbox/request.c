#include "tools/development/sandbox/request.h"

#include "common/base/random.h"
#include "common/domain/money.h"
#include "common/http/problem.h"
#include "tools/development/sandbox/database.h"

#include <inttypes.h>
#include <stdlib.h>

void reply_text(struct request *request, unsigned status, const char *content_type, const char *text) {
    request->status = status;
    request->content_type = content_type;
    request->reply = text ? text : "";
}

void reply_json(struct request *request, unsigned status, const json_t *json) {
    const char *text = arena_defer(request->arena, free, json_dumps(json, JSON_COMPACT));
    reply_text(request, status, "application/json", text);
}

void reply_problem(struct request *request, unsigned status, const char *code, const char *detail, ...) {
    if (request->status)
        return;
    va_list arguments;
    va_start(arguments, detail);
    g_autofree char *text = g_strdup_vprintf(detail, arguments);
    va_end(arguments);
    GString *out = http_problem_open(arena_string(request->arena), (struct http_problem){status, code, text});
    reply_text(request, status, HTTP_PROBLEM_JSON, g_string_append_c(out, '}')->str);
}

void request_finish(struct request *request) {
    http_add_header(request->http, "Cache-Control", "no-store");
    http_respond(request->http, request->status, request->content_type, HTTP_TEXT(request->reply));
}

static void complain(struct request *request, const char *key, const char *form) {
    reply_problem(request, 422, "invalid_request", "%s must be %s.", key, form);
}

static const char *join(struct request *request, const char *const *texts) {
    return arena_defer(request->arena, g_free, g_strjoinv(", ", (char **)texts));
}

void read_body(struct request *request, const char *const *members) {
    const bytes body = request->http->body;
    request->body =
        json_in(request->arena, json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES, NULL));
    if (!json_is_object(request->body))
        reply_problem(request, 400, "malformed_request", "The body must be a JSON object.");
    for (void *at = json_object_iter(request->body); members && at; at = json_object_iter_next(request->body, at))
        if (!g_strv_contains(members, json_object_iter_key(at)))
            reply_problem(request, 422, "invalid_request", "%s is not one of %s.", json_object_iter_key(at),
                          join(request, members));
}

static const json_t *member(const struct request *request, const char *key) {
    const json_t *value = json_object_get(request->body, key);
    return json_is_null(value) ? NULL : value;
}

int64_t read_int(struct request *request, const char *key, int64_t min, int64_t max, int64_t fallback) {
    const json_t *value = member(request, key);
    if (!value && fallback != REQUIRED_INT)
        return fallback;
    if (!json_is_integer(value) || json_integer_value(value) < min || json_integer_value(value) > max)
        complain(request, key, arena_printf(request->arena, "an integer from %" PRId64 " to %" PRId64, min, max));
    return json_integer_value(value);
}

double read_share(struct request *request, const char *key) {
    const json_t *value = member(request, key);
    if (value && (!json_is_number(value) || json_number_value(value) < 0 || json_number_value(value) > 1))
        complain(request, key, "a number from 0 to 1");
    return json_number_value(value);
}

bool read_flag(struct request *request, const char *key) {
    const json_t *value = member(request, key);
    if (value && !json_is_boolean(value))
        complain(request, key, "true or false");
    return json_is_true(value);
}

const char *read_text(struct request *request, const char *key, const char *fallback) {
    const json_t *value = member(request, key);
    const char *text = value ? json_string_value(value) : fallback;
    if (!text)
        complain(request, key, "a string");
    return text ? text : "";
}

const char *read_currency(struct request *request, const char *key, const char *fallback) {
    const char *code = read_text(request, key, fallback);
    if (currency_decimals(code) < 0)
        complain(request, key, "an ISO 4217 code");
    return code;
}

const char *read_choice(struct request *request, const char *key, const char *const *choices, const char *fallback) {
    const json_t *value = member(request, key);
    for (const char *const *choice = choices; *choice; choice++)
        if (g_strcmp0(*choice, value ? json_string_value(value) : fallback) == 0)
            return *choice;
    complain(request, key, arena_printf(request->arena, "one of %s", join(request, choices)));
    return choices[0];
}

const char *random_name(struct arena *arena, const char *prefix) {
    uint8_t random[16];
    char hex[2 * sizeof random + 1];
    random_fill(random, sizeof random);
    return arena_printf(arena, "%s%s", prefix, hex_encode(hex, random, sizeof random));
}
