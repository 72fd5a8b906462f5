/* An HTTP server for one thread's event loop. A handler either responds or returns without doing so, which parks the
 * request until http_respond is called for it later. A parked request has no time-out: its owner must keep one.
 *
 * Nearly every request here is parked. That costs this server no system call, and libmicrohttpd three. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/settings.h"

#include <string.h>

enum { HTTP_MAX_HEAD_BYTES = 16 * 1024, HTTP_MAX_BODY_BYTES = 64 * 1024 };

extern const struct setting http_settings[];

struct http_field {
    const char *name, *value;
};

struct http_request {
    struct arena arena; /* lives until the response has been sent */
    const char *method;
    const char *path;  /* still percent-encoded */
    bytes body;        /* followed by a NUL */
    bool is_too_large; /* the body passed the limit and was dropped */

    LIST(struct http_field) headers, query, response_headers;
    struct http_connection *connection;
};

typedef void http_handler(struct http_request *request, void *context);

struct http_port {
    const char *setting; /* names the address in errors */
    const char *address; /* HOST:PORT with a numeric host, or with none for every address */
    unsigned max_connections;
    http_handler *handle;
    void *context;
    /* Optional. Sees a head whose body has not come with it. If it says no, the body is dropped as if too large. */
    bool (*wants_body)(struct http_request *request, void *context);
    bool may_use_tls;
};

/* NULL on failure. */
struct http_server *http_listen(struct http_port port, struct error *err);
/* Every parked request must have been responded to. Accepts NULL. */
void http_close(struct http_server *server);
/* Accepts only the connections that have come, and closes each open one after its next response. */
void http_begin_closing(struct http_server *server);
/* Requests that were begun and not yet answered in full. */
size_t http_requests_open(const struct http_server *server);
size_t http_connections_open(const struct http_server *server);

/* Sleeps until a server has work, `wake_descriptor` (or -1) is readable, or `longest` has passed. */
void http_wait(struct http_server *const *servers, size_t count, int wake_descriptor, int64_t longest);
/* Does some of the server's waiting work, calling its handler. */
void http_run(struct http_server *server);

/* NULL if absent. */
const char *http_header(const struct http_request *request, const char *name);
/* The IP address at the other end, or "". */
const char *http_peer_address(struct http_request *request);
/* Still percent-encoded; NULL if absent. */
const char *http_query(const struct http_request *request, const char *name);
bool http_query_is_repeated(const struct http_request *request, const char *name);
/* Percent-decodes. NULL if the escapes are broken, or the result holds a NUL or is not UTF-8. */
char *http_decode(struct http_request *request, const char *encoded);

/* The value is copied. One with a line break is left out. */
void http_add_header(struct http_request *request, const char *name, const char *value);
/* The body is copied, and `content_type` may be NULL. Do not use the request after the next http_run. */
void http_respond(struct http_request *request, unsigned status, const char *content_type, bytes body);
#define HTTP_TEXT(text) BYTES(text, strlen(text))
const char *http_reason(unsigned status);
