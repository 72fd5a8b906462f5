#include "common/http/message.h"

#include <ctype.h>

/* What callbacks return. */
enum { GO_ON, STOP = -1 };
/* A chunk's size and its two line breaks, which do not count towards the limit of the head. */
enum { CHUNK_FRAME_BYTES = 16 };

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
    reader->fault = reader->fault ? reader->fault : fault;
    reader->is_whole = true;
    return STOP;
}

/* Framing is all that is not body: the head, chunks' sizes and extensions, and trailers. llhttp sets it no limit, and
 * version 8 lets through bare line feeds and folded lines, which a proxy in front might read in another way. */
static void check_framing(struct http_reader *reader, const char *end) {
    const char *at = reader->unchecked;
    reader->framing_bytes += MAX(end - at, 0);
    if (reader->framing_bytes > HTTP_MAX_HEAD_BYTES) {
        reader->is_head_too_large = true;
        refuse(reader, "too many header bytes seen; overflow detected");
    }
    while (at < end) {
        const char *feed = memchr(at, '\n', end - at);
        if (reader->last_framing_byte == '\n' && (*at == ' ' || *at == '\t'))
            refuse(reader, "a line is folded");
        if (feed && (feed == at ? reader->last_framing_byte : feed[-1]) != '\r')
            refuse(reader, "a line does not end in CRLF");
        reader->has_first_line |= feed != NULL;
        at = feed ? feed + 1 : end;
        reader->last_framing_byte = at[-1];
    }
}

static int on_target(llhttp_t *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    extend(&reader->request->arena, &reader->target, text, size);
    return GO_ON;
}

static int on_name(llhttp_t *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    if (!reader->has_head)
        extend(&reader->request->arena, &reader->name, text, size);
    return GO_ON;
}

static int on_value(llhttp_t *parser, const char *text, size_t size) {
    struct http_reader *reader = parser->data;
    if (!reader->has_head)
        extend(&reader->request->arena, &reader->value, text, size);
    return GO_ON;
}

static int on_header(llhttp_t *parser) {
    struct http_reader *reader = parser->data;
    if (reader->has_head)
        return GO_ON;
    if (reader->name.len == 0)
        return refuse(reader, "a header has no name");
    const char *value = reader->value.len ? g_strchomp((char *)reader->value.data) : "";
    LIST_ADD(&reader->request->arena, reader->request->headers, (struct http_field){(char *)reader->name.data, value});
    reader->name = reader->value = (bytes){0};
    return GO_ON;
}

static void split_query(struct http_request *request, char *query) {
    g_strdelimit(query, "+", ' ');
    for (char *value = NULL; (value = strsep(&query, "&"));) {
        const char *name = strsep(&value, "=");
        if (*name)
            LIST_ADD(&request->arena, request->query, (struct http_field){name, value});
    }
}

/* False unless it is a path, "*" or an absolute URL. */
static bool split_target(struct http_request *request, char *target) {
    if (*target != '/' && *target != '*') {
        char *host = strstr(target, "://");
        if (!host)
            return false;
        host += strlen("://");
        target = host + strcspn(host, "/?#");
    }
    target[strcspn(target, "#")] = '\0';
    request->path = strsep(&target, "?");
    if (target)
        split_query(request, target);
    return true;
}

void http_reader_drop_body(struct http_reader *reader) {
    reader->request->is_too_large = reader->is_whole = true;
    reader->request->body = BYTES("", 0);
}

static int drop_body(struct http_reader *reader) {
    http_reader_drop_body(reader);
    return STOP;
}

/* The rules of RFC 9112 that llhttp leaves to its user. */
static const char *fault_of_head(const llhttp_t *parser, const struct http_request *request) {
    if (parser->http_major != 1)
        return "its version is neither 1.0 nor 1.1";
    int hosts = 0;
    EACH (header, request->headers) {
        hosts += strcasecmp(header->name, "Host") == 0;
        if (strcasecmp(header->name, "Transfer-Encoding") == 0 &&
            (parser->http_minor == 0 || strcasecmp(header->value, "chunked") != 0))
            return "the only Transfer-Encoding is chunked, in HTTP/1.1";
    }
    return hosts > 1 || (hosts == 0 && parser->http_minor > 0) ? "it needs exactly one Host header" : NULL;
}

static int on_head(llhttp_t *parser) {
    struct http_reader *reader = parser->data;
    struct http_request *request = reader->request;
    reader->has_head = true;
    if (parser->type == HTTP_RESPONSE)
        return GO_ON;
    request->method = llhttp_method_name(parser->method);
    const char *fault = fault_of_head(parser, request);
    if (fault)
        return refuse(reader, fault);
    if (!reader->target.len || !split_target(request, (char *)reader->target.data))
        return refuse(reader, "its target is not a path");
    if (parser->flags & F_CONTENT_LENGTH && parser->content_length > reader->max_body_bytes)
        return drop_body(reader);
    reader->wants_continue = parser->http_minor > 0 && http_header(request, "Expect");
    return GO_ON;
}

static int on_body(llhttp_t *parser, const char *data, size_t size) {
    struct http_reader *reader = parser->data;
    struct http_request *request = reader->request;
    check_framing(reader, data);
    reader->unchecked = data + size;
    reader->framing_bytes -= CHUNK_FRAME_BYTES;
    if (request->body.len + size > reader->max_body_bytes)
        return drop_body(reader);
    if (request->body.len == 0)
        request->body.data = NULL;
    extend(&request->arena, &request->body, data, size);
    return GO_ON;
}

static int on_end(llhttp_t *parser) {
    ((struct http_reader *)parser->data)->is_whole = true;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {.on_url = on_target,
                                            .on_header_field = on_name,
                                            .on_header_value = on_value,
                                            .on_header_value_complete = on_header,
                                            .on_headers_complete = on_head,
                                            .on_body = on_body,
                                            .on_message_complete = on_end};

void http_reader_reset(struct http_reader *reader) {
    if (reader->request) {
        struct arena arena = reader->request->arena; /* the request lives inside it */
        arena_drop(&arena);
    }
    *reader = (struct http_reader){0};
}

static void begin_message(struct http_reader *reader, llhttp_type_t type, size_t max_body_bytes) {
    struct arena arena = {0};
    reader->request = ARENA_NEW(&arena, struct http_request, .method = "", .body = BYTES("", 0));
    reader->request->arena = arena;
    reader->max_body_bytes = max_body_bytes;
    llhttp_init(&reader->parser, type, &callbacks);
    reader->parser.data = reader;
}

static size_t parse(struct http_reader *reader, const char *input, size_t size) {
    reader->unchecked = input;
    const bool has_stopped = llhttp_execute(&reader->parser, input, size) != HPE_OK;
    const char *end = has_stopped ? llhttp_get_error_pos(&reader->parser) : input + size;
    if (has_stopped && !reader->is_whole)
        refuse(reader, llhttp_get_error_reason(&reader->parser));
    check_framing(reader, end);
    reader->unchecked = NULL;
    return end - input;
}

size_t http_read(struct http_reader *reader, bytes input) {
    if (!reader->request)
        begin_message(reader, HTTP_REQUEST, HTTP_MAX_BODY_BYTES);
    const char *text = (const char *)input.data;
    size_t taken = 0;
    /* llhttp wants a target in ASCII, but clients such as curl send a query as it was typed. */
    for (size_t at = 0; !reader->has_first_line && !reader->is_whole && at < input.len && text[at] != '\n'; at++) {
        if (isascii(input.data[at]))
            continue;
        char escape[4] = "%";
        hex_encode(escape + 1, text + at, 1);
        parse(reader, text + taken, at - taken);
        if (!reader->is_whole)
            parse(reader, escape, strlen(escape));
        taken = at + 1;
    }
    return reader->is_whole ? taken : taken + parse(reader, text + taken, input.len - taken);
}

size_t http_read_response(struct http_reader *reader, bytes input, size_t max_body_bytes) {
    if (!reader->request)
        begin_message(reader, HTTP_RESPONSE, max_body_bytes);
    if (input.len == 0)
        llhttp_finish(&reader->parser);
    return input.len ? parse(reader, (const char *)input.data, input.len) : 0;
}

bool http_reader_can_go_on(const struct http_reader *reader) {
    return !reader->fault && !reader->request->is_too_large && llhttp_should_keep_alive(&reader->parser);
}
