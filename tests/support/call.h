/* HTTP calls. One is built, perhaps adjusted, and sent when its reply is first needed, or earlier by `started`. */
#pragma once

#include "tests/support/pattern.h"

struct call {
    const char *method, *base_url, *path;
    const char *body;
    size_t body_size;
    const char *token, *key; /* for Authorization and Idempotency-Key; NULL leaves the header out */
    LIST(const char *) headers;

    bool is_done;
    long status; /* 0 if no reply came */
    GString *reply;
    json_t *json;
    void *transfer;
};

/* `request` is "METHOD PATH" or "METHOD PATH BODY", as spelled_out() reads it. */
struct call *call_to(const char *base_url, const char *request);
struct call *with_key(const char *key, struct call *call);
struct call *with_token(const char *token, struct call *call);
/* Replaces any header of that name. */
struct call *with_header(const char *header, struct call *call);
struct call *with_raw_body(const char *body, size_t size, struct call *call);
/* The same request, not sent yet. */
struct call *again(const struct call *call);

/* Returns once the request is on its way. */
struct call *started(struct call *call);
struct call *finished(struct call *call);
void calls_proceed_for(int64_t duration);
/* A header of the reply, or NULL. */
const char *header_of(struct call *call, const char *name);

/* Returns the reply's JSON. */
json_t *expect_reply(struct call *call, long status, const char *pattern_format, ...) PRINTF(3);
json_t *expect_status(struct call *call, long status);
/* Also checks that the reply is a well-formed problem. */
json_t *expect_problem(struct call *call, long status, const char *code);
/* A 422 that names the field, or a path that ends in it. */
void expect_invalid(struct call *call, const char *field);
/* Repeats the call until its reply matches. */
json_t *expect_soon(struct call *call, long status, const char *pattern_format, ...) PRINTF(3);
/* The elements of every page of a list. A page that is answered with 503 is asked for again. */
json_t *whole_list(struct call *first_page);

/* Calls that are sent at the same moment, when the first of their replies is needed. Starts as {0}. */
struct burst {
    struct call **at;
    size_t count;
};
void burst_add(struct burst *burst, struct call *call);
void burst_start(struct burst *burst);
/* The bodies of the replies that match. */
json_t *replies_like(struct burst *burst, long status, const char *pattern);
json_t *expect_replies(struct burst *burst, size_t count, long status, const char *pattern);
