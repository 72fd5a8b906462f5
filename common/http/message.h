/* Between bytes and messages. http-parser does the syntax; nothing here touches a socket. */
#pragma once

#include "common/http/server.h"

#include <http_parser.h>

struct http_reader {
    http_parser parser;
    struct http_request *request; /* NULL until its first byte */
    bytes *piece;                 /* the text that the parser is in the middle of */
    bytes target, name, value;
    bool is_whole;       /* the request is ready for its handler, or has a fault */
    bool has_head;       /* any later header is a trailer, and ignored */
    bool wants_continue; /* the client waits for "100 Continue" */
    const char *fault;   /* why it is not HTTP */
};

/* Forgets the request, if there is one. */
void http_reader_reset(struct http_reader *reader);
/* Returns how much it took, which is all unless a request became whole. */
size_t http_read(struct http_reader *reader, bytes input);
/* Whether another request may follow this one. */
bool http_reader_can_go_on(const struct http_reader *reader);

void http_write_response(GString *out, const struct http_request *request, unsigned status, bytes body);
