/* An HTTP client for one thread, with many requests in flight. It verifies TLS, follows no redirect, and bounds the
 * time and the size of each reply. */
#pragma once

#include "common/arena.h"
#include "common/bytes.h"

struct web_request {
    const char *method, *url;
    const char *headers[8]; /* "Name: value"; ends in NULL */
    const char *body;       /* NULL for none */
};

struct web_reply {
    long status;
    bytes body;
    const char *failure; /* NULL if a whole reply came */
};

struct web;

/* `proxy` is a URL, or "" for none. */
struct web *web_new(int64_t timeout, const char *proxy);
/* Every request must have been collected or abandoned. */
void web_free(struct web *web);

/* The request and the arena, in which the reply is put, must live until `owner` is collected. */
void web_send(struct web *web, struct arena *arena, const struct web_request *request, void *owner);
/* Makes progress, sleeping until there is some, one of the descriptors (or -1) is readable, or `longest` has passed. */
void web_run(struct web *web, const int descriptors[2], int64_t longest);
/* The owner of a request that has ended, or NULL. */
void *web_collect(struct web *web, struct web_reply *reply);
/* Gives up on all that is in flight. */
void web_abandon(struct web *web);

/* Whether the text is an absolute http or https URL. */
bool web_is_url(const char *text);
