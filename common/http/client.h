/* An HTTP client for one thread, with many requests in flight. It verifies TLS, follows no redirect, and bounds the
 * time and the size of each reply. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/settings.h"

#include <stdio.h>

extern const struct setting web_settings[];
/* Loads and checks them. */
MUST_CHECK bool web_configure(struct error *err);

struct web_request {
    const char *method, *url;
    const char *headers[8];  /* "Name: value"; ends in NULL */
    const char *body;        /* NULL for none */
    int64_t max_reply_bytes; /* 0 for 64 KiB */
    FILE *download;          /* takes the reply's body, which may then go on for an hour unless it stalls */
};

struct web_header {
    const char *name, *value;
};

struct web_reply {
    long status;
    bytes body;          /* followed by a NUL */
    const char *failure; /* NULL if a whole reply came */
    LIST(struct web_header) headers;
};

struct web;

struct web *web_new(void);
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

/* Sends a request and waits for its end. No other may be in flight. */
struct web_reply web_fetch(struct web *web, struct arena *arena, const struct web_request *request);

/* "" if it is absent. */
const char *web_header(const struct web_reply *reply, const char *name);
/* What Retry-After asks for, up to a minute, or 0. */
int64_t web_retry_after(const struct web_reply *reply);

/* Whether the text is an absolute http or https URL. */
bool web_is_url(const char *text);
