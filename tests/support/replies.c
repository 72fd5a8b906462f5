/* The half of call.h that judges replies. */
#include "tests/support/call.h"

enum { MAX_REPLIES_SHOWN = 5 };

static const char *describe_call(const struct call *call) {
    return text("%s %s %.300s\n  got %ld %.3000s", call->method, call->path, call->body ? call->body : "", call->status,
                call->reply->str);
}

static bool replies_with(struct call *call, long status, const char *pattern) {
    return finished(call)->status == status && (!pattern || is_like(call->json, pattern));
}

static json_t *expect(struct call *call, long status, const char *pattern) {
    if (!replies_with(call, status, pattern))
        story_fails("expected %ld %s\n  from %s", status, pattern ? spelled_out(pattern) : "", describe_call(call));
    return call->json;
}

json_t *expect_reply(struct call *call, long status, const char *pattern_format, ...) {
    return expect(call, status, FORMATTED(pattern_format));
}

json_t *expect_status(struct call *call, long status) {
    return expect(call, status, NULL);
}

json_t *expect_problem(struct call *call, long status, const char *code) {
    expect_reply(call, status, "{'code': '%s', 'detail': '*'}", code);
    expect_text(header_of(call, "Content-Type"), "application/problem+json");
    if (status == 429 || status == 503)
        EXPECT(header_of(call, "Retry-After"));
    return call->json;
}

void expect_invalid(struct call *call, const char *field) {
    if (!g_str_has_suffix(text_at(expect_problem(call, 422, "invalid_request"), "field"), field))
        story_fails("expected the field %s to be named\n  by %s", field, describe_call(call));
}

json_t *expect_soon(struct call *call, long status, const char *pattern_format, ...) {
    const char *pattern = FORMATTED(pattern_format);
    EVENTUALLY(replies_with(call = again(call), status, pattern), "waited in vain for %ld %s\n  from %s", status,
               spelled_out(pattern), describe_call(call));
    return call->json;
}

json_t *whole_list(struct call *first_page) {
    json_t *all = json_spelled("[]");
    for (struct call *page = first_page;;) {
        /* For a moment after a move, a gateway does not know where the shards are. */
        for (struct polling polling = polling_start(); finished(page)->status == 503 && polling_wait(&polling);)
            page = again(page);
        json_t *elements = value_at(expect_status(page, 200), "data");
        json_array_extend(all, elements);
        const char *cursor = json_string_value(value_at(page->json, "next_cursor"));
        if (!cursor)
            return all;
        g_autofree char *escaped = g_uri_escape_string(cursor, NULL, false);
        page = again(first_page);
        page->path = text("%s%ccursor=%s", page->path, strchr(page->path, '?') ? '&' : '?', escaped);
    }
}

json_t *replies_like(struct burst *burst, long status, const char *pattern) {
    json_t *bodies = json_spelled("[]");
    burst_start(burst);
    EACH (call, *burst)
        if (replies_with(*call, status, pattern))
            json_array_append(bodies, (*call)->json ? (*call)->json : json_null());
    return bodies;
}

json_t *expect_replies(struct burst *burst, size_t count, long status, const char *pattern) {
    json_t *bodies = replies_like(burst, status, pattern);
    if (json_array_size(bodies) == count)
        return bodies;
    GString *others = arena_string(story_arena);
    int shown = 0;
    EACH (call, *burst)
        if (!replies_with(*call, status, pattern) && shown++ < MAX_REPLIES_SHOWN)
            g_string_append_printf(others, "\n  %s", describe_call(*call));
    story_fails("expected %zu of %zu replies to be %ld %s, but %zu were. Among the others:%s", count, burst->count,
                status, pattern ? pattern : "", json_array_size(bodies), others->str);
}
