/* HTTP without sockets. ports.c stands in for common/http/server.c and connection.c; the parser is the real one. */
#pragma once

#include "tests/simulation/replicas.h"

#include <jansson.h>

struct client_request;
typedef void response_handler(struct client_request *request);

struct client_request {
    const char *method, *path; /* the path says which port is meant */
    const char *token;
    const char *headers;           /* each line ends in CRLF; may be NULL */
    const char *body;              /* may be NULL */
    response_handler *on_response; /* may be NULL */
    void *subject;

    int64_t number; /* also its trace id */
    struct replica *replica;
    int64_t sent_at, answered_at;
    unsigned status; /* 0 if the connection broke */
    const char *location, *etag;
    json_t *json;
};

/* To any replica that has the port. */
struct client_request *http_send(struct client_request request);
/* The number that the next request will have, so that its body can carry a mark that no other has. */
int64_t next_request_number(void);
/* NULL if there is none. */
struct client_request *request_numbered(int64_t number);
/* One that was sent before that time and has had no response, or NULL. */
const struct client_request *find_unanswered_request(int64_t sent_before);

void ports_reset_connections(const struct replica *replica);

#define TEXT_AT(json, key) json_string_value(json_object_get(json, key))
#define INT_AT(json, key) ((int64_t)json_integer_value(json_object_get(json, key)))
/* Of a member that is text. */
uint64_t id_at(const json_t *json, const char *key);
