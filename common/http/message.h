/* Between bytes and messages. llhttp does the syntax; nothing here touches a socket. */
#pragma once

#include "common/http/server.h"

#include <llhttp.h>

/* Starts as {0}. */
struct http_reader {
    llhttp_t parser;
    struct http_request *request; /* NULL until its first byte; it also holds a response's headers and body */
    size_t max_body_bytes;
    bytes target, name, value;
    const char *unchecked; /* the input from here on has not been through check_framing */
    int64_t framing_bytes;
    char last_framing_byte;
    bool has_first_line;
    bool has_head;          /* any later header is a trailer, and ignored */
    bool wants_continue;    /* the client waits for "100 Continue" */
    bool is_whole;          /* the message is ready, or has a fault */
    const char *fault;      /* why it is not HTTP */
    bool is_head_too_large; /* which is a fault */
};

/* Forgets the message, if there is one. */
void http_reader_reset(struct http_reader *reader);
/* Returns how much it took, which is all unless a request became whole. */
size_t http_read(struct http_reader *reader, bytes input);
/* The same for a client that does its own I/O. Empty input says that the connection has ended. */
size_t http_read_response(struct http_reader *reader, bytes input, size_t max_body_bytes);
/* Ends the request after its head. */
void http_reader_drop_body(struct http_reader *reader);
/* Whether another message may follow this one. */
bool http_reader_can_go_on(const struct http_reader *reader);

void http_write_response(GString *out, const struct http_request *request, unsigned status, bytes body);
