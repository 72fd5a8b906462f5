#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/rules/rules.h"

enum { MAX_TITLE_BYTES = 127, MAX_LISTED = 4, MAX_REQUESTS_A_CALL = 4 };

const struct payment_method *provider_method(const struct provider *provider, PaymentOptions__Method method) {
    for (const struct payment_method *it = provider->methods; it->method; it++)
        if (!method || it->method == method)
            return it;
    return NULL;
}

const char *action_of(PaymentOptions__Method method) {
    return method == METHOD(QR) ? "qr" : method == METHOD(IN_APP) || method == METHOD(APP) ? "invoke" : "redirect";
}

PaymentOptions__Method call_method(const struct call *call) {
    return call->attempt.method ? call->attempt.method : call->provider->methods[0].method;
}

const struct http_call *call_advance(struct call *call, const struct http_reply *reply) {
    if (call->result.operation == OPERATION_CLOSE && !attempt_may_exist(&call->attempt, call->result.lease - 1)) {
        call->result.made_nothing = true;
        return call_end_with_attempt(call, ATTEMPT_CLOSED);
    }
    if (reply && reply->failure)
        return call_end(call, OUTCOME_UNKNOWN, reply->failure);
    call->replies += reply != NULL;
    if (reply && reply->status == 429) {
        call->result.is_rate_limited = true;
        call->result.wait = http_retry_after(reply);
        return call_end(call, OUTCOME_UNKNOWN, "HTTP 429");
    }
    const struct provider_kind *kind = call->provider->kind;
    provider_operation *const operations[] = {
        [OPERATION_CREATE] = kind->create,
        [OPERATION_QUERY] = kind->query,
        [OPERATION_CLOSE] = kind->close,
        [OPERATION_REFUND] = kind->refund,
        [OPERATION_QUERY_REFUND] = kind->query_refund,
    };
    const struct http_call *request = operations[call->result.operation](call, reply);
    if (request && call->replies == MAX_REQUESTS_A_CALL)
        return call_end(call, OUTCOME_UNKNOWN, "the operation took too many requests");
    return request;
}

const struct http_call *call_end(struct call *call, enum outcome outcome, const char *cause) {
    call->result.outcome = outcome;
    call->result.cause = arena_text(call->arena, cause);
    return NULL;
}

const struct http_call *call_end_if_read(struct call *call, bool is_read, const struct error *err) {
    return is_read ? call_end(call, OUTCOME_ANSWERED, "")
                   : call_end(call, OUTCOME_UNKNOWN, arena_printf(call->arena, "unusable reply: %s", err->message));
}

const struct http_call *call_end_with_attempt(struct call *call, enum attempt_status status) {
    call->result.attempt = (struct attempt_update){call->attempt.id, status, .pay_url = ""};
    return call_end(call, OUTCOME_ANSWERED, "");
}

const struct http_call *call_end_with_pay_url(struct call *call, const char *pay_url) {
    call_end_with_attempt(call, ATTEMPT_OPEN);
    call->result.attempt.pay_url = pay_url;
    return NULL;
}

const struct http_call *call_end_with_refund(struct call *call, enum refund_status status) {
    call->result.refund = (struct refund_update){call->refund.id, status, .reason = ""};
    return call_end(call, OUTCOME_ANSWERED, "");
}

const struct http_call *call_end_needing_attention(struct call *call, const char *reason) {
    call->result.refund =
        (struct refund_update){call->refund.id, REFUND_PENDING, .needs_attention = true, .reason = reason};
    return call_end(call, OUTCOME_ANSWERED, "");
}

const struct http_call *call_end_as_refused(struct call *call, const struct refund_code *codes, const char *code,
                                            const char *cause) {
    while (codes->code && strcmp(codes->code, code) != 0)
        codes++;
    if (codes->meaning == NEEDS_A_PERSON)
        return call_end_needing_attention(call, cause);
    return call_end(call, codes->meaning == FINAL ? OUTCOME_REFUSED : OUTCOME_UNKNOWN, cause);
}

bool is_about(const char *id, const char *wanted, struct error *err) {
    return strcmp(id, wanted) == 0 || error_set(err, "id is not the one that was asked about");
}

void acknowledge_with_no_content(struct http_request *request) {
    http_respond(request, 204, NULL, HTTP_TEXT(""));
}

const char *json_dump_compact(struct arena *arena, json_t *json) {
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    if (!text)
        g_error("could not write JSON");
    return arena_defer(arena, free, text);
}

void form_add(GString *form, const char *name, const char *value) {
    if (!*value)
        return;
    g_string_append_printf(form, "%s%s=", form->len ? "&" : "", name);
    g_string_append_uri_escaped(form, value, NULL, FALSE);
}

const char *plain_title(struct arena *arena, const struct attempt *attempt) {
    GString *title = arena_string(arena);
    for (const char *at = attempt->description; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool is_plain = letter <= 0xFFFF && g_unichar_isgraph(letter) && !strchr("/=&,\"'`\\", *at);
        if (title->len + (size_t)g_unichar_to_utf8(letter, NULL) > MAX_TITLE_BYTES)
            break;
        g_string_append_unichar(title, is_plain ? letter : ' ');
    }
    return *g_strstrip(title->str) ? title->str : attempt->id;
}

const char *china_time(struct arena *arena, int64_t time, const char *format) {
    g_autoptr(GDateTime) shifted = g_date_time_new_from_unix_utc((time + HOURS(8)) / 1000);
    return arena_defer(arena, g_free, g_date_time_format(shifted, format));
}

void provider_note_expiry(struct provider *provider, const char *setting, int64_t expires_at) {
    if (expires_at >= (provider->expiring_setting ? provider->expires_at : INT64_MAX))
        return;
    provider->expiring_setting = setting;
    provider->expires_at = expires_at;
}

bool setting_matches(const char *name, const char *text, const char *pattern, const char *form, struct error *err) {
    g_autofree char *whole = g_strconcat("^(?:", pattern, ")\\z", NULL);
    return g_regex_match_simple(whole, text, G_REGEX_RAW, 0) ||
           error_set(err, "%s %s %s", name, *text ? "must be" : "is not set. It is", form);
}

void release_texts(void *list) {
    g_strfreev(list);
}

char **setting_read_list(struct arena *arena, const char *name, const char *text, const char *pattern, const char *form,
                         struct error *err) {
    char **list = arena_defer(arena, release_texts, g_strsplit(*text ? text : " ", ",", -1));
    if (g_strv_length(list) > MAX_LISTED) {
        error_set(err, "%s may hold at most %d values", name, MAX_LISTED);
        return NULL;
    }
    for (char **value = list; *value; value++)
        if (!setting_matches(name, g_strstrip(*value), pattern, form, err))
            return NULL;
    return list;
}

bool setting_read_url(struct arena *arena, const char *name, const char *text, const char **url, struct error *err) {
    *url = arena_copy(arena, text, strlen(text) - g_str_has_suffix(text, "/"));
    return setting_matches(
        name, text, "(https://[A-Za-z0-9.-]+|https?://(127(\\.\\d+){3}|localhost|\\[::1\\]))(:\\d+)?(/[\\w.~%/-]*)?",
        "an https URL without a query; http is only for this machine", err);
}
