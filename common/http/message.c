#include "common/http/message.h"

#include "common/base/append.h"

#include <time.h>

enum { GO_ON, STOP = -1 };

/* Text mostly comes in one piece. For a trickle the room doubles, so that memory stays in proportion. */
static void extend(struct arena *arena, bytes *text, const char *more, size_t size) {
    const size_t length = text->len + size;
    if (!text->data || g_bit_storage(length) > g_bit_storage(text->len)) {
        uint8_t *wider = arena_alloc(arena, (size_t)1 << g_bit_storage(length));
        text->data = text->len ? memcpy(wider, text->data, text->len) : wider;
    }
    memcpy(text->data + text->len, more, size);
    text->len = length;
}

static int refuse(struct http_reader *reader, const char *fault) {
    reader->fault = fault;
    return STOP;
}

static int finish(http_parser *parser) {
    ((struct http_reader *)parser->data)->is_whole = true;
    http_parser_pause(parser, true);
    return GO_ON;
}

static void end_header(struct http_reader *reader) {
    if (reader->piece != &reader->value)
        return;
    LIST_ADD(&reader->request->arena, reader->request->headers,
             (struct http_field){(char *)reader->name.data, g_strchomp((char *)reader->value.data)});
    reader->name = reader->value = (bytes){0};
}

static int take_piece(struct http_reader *reader, bytes *piece, const char *text, size_t size) {
    if (memchr(text, '\0', size))
        return refuse(reader, "it holds a NUL");
    if (!reader->has_head)
        extend(&reader->request->arena, reader->piece = piece, text, size);
    return GO_ON;
}

static int on_target(http_parser *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    return take_piece(reader, &reader->target, text, size);
}

static int on_name(http_parser *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    if (memchr(text, ' ', size)) /* a proxy in front might take "Content-Length :" for another header */
        return refuse(reader, "a header's name holds a space");
    if (!reader->has_head)
        end_header(reader);
    return take_piece(reader, &reader->name, text, size);
}

static int on_value(http_parser *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    return take_piece(reader, &reader->value, text, size);
}

static char *part_of_target(struct http_reader *reader, const struct http_parser_url *url, int part) {
    return arena_copy(&reader->request->arena, reader->target.data + url->field_data[part].off,
                      url->field_data[part].len);
}

static void split_query(struct http_request *request, char *query) {
    g_strdelimit(query, "+", ' ');
    for (char *value = NULL; (value = strsep(&query, "&"));) {
        const char *name = strsep(&value, "=");
        if (*name)
            LIST_ADD(&request->arena, request->query, (struct http_field){name, value});
    }
}

static int drop_body(http_parser *parser) {
    struct http_request *request = ((struct http_reader *)parser->data)->request;
    request->is_too_large = true;
    request->body = BYTES("", 0);
    return finish(parser);
}

static int on_head(http_parser *parser) {
    struct http_reader *reader = parser->data;
    struct http_request *request = reader->request;
    struct http_parser_url url = {0};
    end_header(reader);
    reader->has_head = true;
    if (http_parser_parse_url((char *)reader->target.data, reader->target.len, false, &url) != 0)
        return refuse(reader, "its target is not a path");
    request->method = http_method_str(parser->method);
    request->path = part_of_target(reader, &url, UF_PATH);
    if (url.field_data[UF_QUERY].len)
        split_query(request, part_of_target(reader, &url, UF_QUERY));
    if (parser->flags & F_CONTENTLENGTH && parser->content_length > HTTP_MAX_BODY_BYTES)
        return drop_body(parser);
    reader->wants_continue = parser->http_minor > 0 && http_header(request, "Expect");
    return GO_ON;
}

static int on_body(http_parser *parser, const char *data, size_t size) {
    struct http_request *request = ((struct http_reader *)parser->data)->request;
    if (request->body.len + size > HTTP_MAX_BODY_BYTES)
        return drop_body(parser);
    if (request->body.len == 0)
        request->body.data = NULL;
    extend(&request->arena, &request->body, data, size);
    return GO_ON;
}

static const http_parser_settings callbacks = {.on_url = on_target,
                                               .on_header_field = on_name,
                                               .on_header_value = on_value,
                                               .on_headers_complete = on_head,
                                               .on_body = on_body,
                                               .on_message_complete = finish};

void http_reader_reset(struct http_reader *reader) {
    if (reader->request) {
        struct arena arena = reader->request->arena; /* the request lives inside it */
        arena_drop(&arena);
    }
    *reader = (struct http_reader){0};
}

static void begin_request(struct http_reader *reader) {
    struct arena arena = {0};
    reader->request = ARENA_NEW(&arena, struct http_request, .method = "", .body = BYTES("", 0));
    reader->request->arena = arena;
    reader->parser.data = reader;
    http_parser_init(&reader->parser, HTTP_REQUEST);
}

size_t http_read(struct http_reader *reader, bytes input) {
    if (!reader->request)
        begin_request(reader);
    const size_t taken = http_parser_execute(&reader->parser, &callbacks, (char *)input.data, input.len);
    if (!reader->is_whole && !reader->fault && reader->parser.http_errno != HPE_OK)
        reader->fault = http_errno_description(reader->parser.http_errno);
    reader->is_whole |= reader->fault != NULL;
    return taken;
}

bool http_reader_can_go_on(const struct http_reader *reader) {
    return !reader->fault && !reader->request->is_too_large && http_should_keep_alive(&reader->parser);
}

__attribute__((constructor)) static void limit_heads(void) {
    http_parser_set_max_header_size(HTTP_MAX_HEAD_BYTES);
}

static const char *date_now(void) {
    static _Thread_local char text[40];
    static _Thread_local time_t written_at;
    const time_t now = time(NULL);
    if (now != written_at)
        (void)strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));
    written_at = now;
    return text;
}

void http_write_response(GString *out, const struct http_request *request, unsigned status, bytes body) {
    const bool has_body = status != HTTP_STATUS_NO_CONTENT && status != HTTP_STATUS_NOT_MODIFIED;
    append_number(append_text(out, "HTTP/1.1 "), status);
    append_text(append_text(out, " "), http_reason(status));
    append_text(append_text(out, "\r\nDate: "), date_now());
    if (has_body)
        append_number(append_text(out, "\r\nContent-Length: "), body.len);
    EACH (header, request->response_headers)
        append_text(append_text(append_text(append_text(out, "\r\n"), header->name), ": "), header->value);
    append_text(out, "\r\n\r\n");
    if (has_body && strcmp(request->method, "HEAD") != 0)
        append_bytes(out, body.data, body.len);
}
