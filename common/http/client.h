/* An HTTP client for one thread, with many calls in flight. It verifies TLS, follows no redirect, speaks only http and
 * https, and bounds the time and the memory that each reply takes. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#include <stdio.h>

#define HTTP_USER_AGENT "orderly/" ORDERLY_VERSION

/* All but the timeout are optional. What they point to must outlive the client. */
struct http_client_options {
    int64_t timeout;     /* for a whole call */
    const char *proxy;   /* NULL for the one that the environment names, "" for none */
    const char *ca_file; /* further authorities to trust */
    const char *user_agent;
    const char *const *headers;              /* for every call: "Name: value", ending in NULL */
    const struct networks *allowed_networks; /* if set, no other address that is not public is connected to */
    bool discards_bodies;                    /* of replies, whatever their size */
    bool ends_on_stop;                       /* calls fail within a second of a request to stop */
};

struct http_call {
    const char *method, *url;
    const char *headers[8]; /* "Name: value" */
    const char *bearer_token, *content_type;
    const char *body;        /* NULL for none */
    size_t body_size;        /* 0 if the body is text */
    int64_t max_reply_bytes; /* 0 for 64 KiB */
    FILE *download;          /* takes the reply's body, which may then go on for an hour unless it stalls */
};

struct http_reply_header {
    const char *name, *value;
};

struct http_reply {
    long status;         /* 0 if none came */
    bytes body;          /* followed by a NUL */
    const char *failure; /* NULL if a whole reply came */
    bool is_too_large;   /* which is a failure */
    LIST(struct http_reply_header) headers;
};

struct http_client *http_client_new(const struct http_client_options *options);
/* Abandons what is in flight. */
void http_client_free(struct http_client *client);

/* Starts a call. Its body, and the arena, in which the reply is put, must live until `owner` is collected. */
void http_client_send(struct http_client *client, struct arena *arena, const struct http_call *call, void *owner);
/* Sleeps until a call can make progress, a descriptor is readable, or `longest` has passed. `descriptors` may be NULL,
 * and each of them -1. */
void http_client_wait(struct http_client *client, const int descriptors[2], int64_t longest);
/* Ends that sleep, or the next. Any thread may call it. */
void http_client_wake(struct http_client *client);
/* Makes what progress it can without waiting. */
void http_client_run(struct http_client *client);
/* The owner of a call that has ended, or NULL. */
void *http_client_collect(struct http_client *client, struct http_reply *reply);
/* Gives up on all that is in flight. */
void http_client_abandon(struct http_client *client);
/* Makes a call and waits for its end. No other may be in flight. */
struct http_reply http_client_fetch(struct http_client *client, struct arena *arena, const struct http_call *call);

/* The same on a connection of its own. */
struct http_reply http_fetch(struct arena *arena, const struct http_client_options *options,
                             const struct http_call *call);
/* http_fetch for a command that calls an API: it takes up to 16 MiB, reaches 127.0.0.1 without the environment's proxy,
 * and fails only if no whole reply came. */
MUST_CHECK bool http_call_api(struct arena *arena, struct http_call call, int64_t timeout, struct http_reply *reply,
                              struct error *err);

/* "" if it is absent. */
const char *http_reply_header(const struct http_reply *reply, const char *name);
/* What Retry-After asks for, up to a minute, or 0. */
int64_t http_retry_after(const struct http_reply *reply);

/* Whether the text is an absolute http or https URL. */
bool http_is_url(const char *text);
/* Whether nobody on the way can read or change a call to this URL: it is https, or http on loopback. */
bool http_is_secure_url(const char *url);
