/* A request and its reply. Reading a member that is not valid makes the reply a problem that names it; the first
 * problem stays. */
#pragma once

#include "common/http/server.h"

#include <jansson.h>

struct request {
    struct http_request *http;
    struct arena *arena; /* the request's */
    const char *subject; /* the part of the path that varies */
    json_t *body;
    int64_t received_at; /* monotonic */

    unsigned status; /* 0 until there is a reply */
    const char *content_type, *reply;
};

void reply_text(struct request *request, unsigned status, const char *content_type, const char *text);
void reply_json(struct request *request, unsigned status, const json_t *json);
void reply_problem(struct request *request, unsigned status, const char *code, const char *detail, ...) PRINTF(4);
void request_finish(struct request *request);

/* Reads the body as a JSON object, whatever its Content-Type. `members`, unless NULL, are all that it may have. */
void read_body(struct request *request, const char *const *members);

/* A member that is missing or null reads as the fallback, or is a problem if that is REQUIRED_*. */
#define REQUIRED_INT INT64_MIN
#define REQUIRED_TEXT NULL
int64_t read_int(struct request *request, const char *key, int64_t min, int64_t max, int64_t fallback);
double read_share(struct request *request, const char *key);
bool read_flag(struct request *request, const char *key);
const char *read_text(struct request *request, const char *key, const char *fallback);
const char *read_currency(struct request *request, const char *key, const char *fallback);
/* Returns the element of `choices`, which end in NULL. */
const char *read_choice(struct request *request, const char *key, const char *const *choices, const char *fallback);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The prefix and 128 random bits. */
const char *random_name(struct arena *arena, const char *prefix);
