/* What a handler asks of its request. */
#include "common/http/server.h"

const char *http_header(const struct http_request *request, const char *name) {
    EACH (header, request->headers)
        if (strcasecmp(header->name, name) == 0)
            return header->value;
    return NULL;
}

const char *http_query(const struct http_request *request, const char *name) {
    EACH (parameter, request->query)
        if (strcasecmp(parameter->name, name) == 0)
            return parameter->value;
    return NULL;
}

bool http_query_is_repeated(const struct http_request *request, const char *name) {
    int count = 0;
    EACH (parameter, request->query)
        count += strcasecmp(parameter->name, name) == 0;
    return count > 1;
}

char *http_decode(struct http_request *request, const char *encoded) {
    char *text = arena_defer(&request->arena, g_free, g_uri_unescape_string(encoded, NULL));
    return text && g_utf8_validate(text, -1, NULL) ? text : NULL;
}

void http_add_header(struct http_request *request, const char *name, const char *value) {
    if (!strpbrk(value, "\r\n"))
        LIST_ADD(&request->arena, request->response_headers,
                 (struct http_field){name, arena_text(&request->arena, value)});
}
