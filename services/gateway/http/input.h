/* Reads what a client sent. The first fault is kept, and later reads give harmless values, so that a route reads all
 * it needs and then asks input_is_accepted once. A JSON null counts as absent. */
#pragma once

#include "common/domain/limits.h"
#include "common/postgres/keys.h"
#include "services/gateway/http/request.h"

#include <jansson.h>

/* One JSON object of the body. */
struct input {
    struct request *request;
    struct input *top; /* the body itself, which keeps the fault */
    json_t *object;    /* members are removed as they are read; any that are left are unknown */
    const struct input *parent;
    const char *name; /* in the parent */
    long index;       /* in the parent's array, or -1 */

    Problem *problem;
    const char *reason; /* for the audit log; NULL or "" if there is none */
    bool has_huge_number;
    LIST(struct input *) objects;
    LIST(const char *) parameters_read;
};

enum need { OPTIONAL, REQUIRED };

/* For a route without a body. */
struct input *input_none(struct request *request);
/* An OPTIONAL body may be empty. */
struct input *input_body(struct request *request, enum need need);
/* False, having responded, if anything was wrong, or nobody read a member of the body or a parameter of staff's query.
 */
MUST_CHECK bool input_is_accepted(struct input *input);
void input_refuse(struct input *input, Problem *problem);
/* Refuses a member, naming it in full, as in "lines[2].quantity". */
void input_complain(struct input *input, const char *name, const char *complaint, ...) PRINTF(3);

/* Whether the member is there and not null. */
bool input_has(const struct input *input, const char *name);
/* Accepts, without looking at them, the members that staff are shown of such a message and that were not read. So what
 * a GET shows can be edited and sent back. */
void input_skip_shown(struct input *input, const ProtobufCMessageDescriptor *type);

/* Absent members read as "", 0 or false. A REQUIRED text must not be empty. */
const char *input_text(struct input *input, const char *name, enum need need, long max_length);
/* An array of at most `max_count` texts, none of them empty. */
text_list input_texts(struct input *input, const char *name, enum need need, size_t max_count, long max_length);
/* An id as the API writes it; 0 if absent. */
uint64_t input_id(struct input *input, const char *name);
/* The member `reason`, which is also kept for the audit log. */
const char *input_reason(struct input *input, enum need need);
int64_t input_int(struct input *input, const char *name, enum need need, int64_t min, int64_t max);
int64_t input_money(struct input *input, const char *name, enum need need);
bool input_bool(struct input *input, const char *name);
int64_t input_time(struct input *input, const char *name);
int64_t input_duration(struct input *input, const char *name, int64_t min, int64_t max);
/* Any JSON object, with sorted members and no white space. */
bytes input_json(struct input *input, const char *name, size_t max_bytes);
/* NULL if absent. */
struct input *input_object(struct input *input, const char *name);
/* Reads an object from elsewhere as if it were that member. */
struct input *input_adopt(struct input *input, const char *name, json_t *object);
/* An array of 1 to `max_count` objects, or none if it is absent. */
typedef LIST(struct input *) input_list;
input_list input_objects(struct input *input, const char *name, enum need need, size_t max_count);

/* The digest of the Idempotency-Key header, which must be there. */
bytes input_idempotency_key(struct input *input);
/* The id in the path. Anything that is no id is not_found. */
uint64_t input_path_id(struct input *input);
/* A parameter of the query; "" if absent. */
const char *input_query(struct input *input, const char *name);
uint64_t input_query_id(struct input *input, const char *name);
int64_t input_query_time(struct input *input, const char *name);
/* ?limit= and ?cursor=. */
int32_t input_limit(struct input *input);
int64_t input_cursor(struct input *input);
