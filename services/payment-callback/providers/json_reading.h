/* Reads the JSON that providers send. Objects may be NULL, and what is read lives in the arena. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#include <jansson.h>

enum { MAX_CODE_LENGTH = 64 };

/* Hands the reference to the arena. */
json_t *json_keep(struct arena *arena, json_t *json);
/* NULL unless it is an object in UTF-8, without NULs or repeated members. */
json_t *json_read_object(struct arena *arena, bytes body, struct error *err);

/* "" if the member is missing, is no string, or is longer. */
const char *json_text(const json_t *object, const char *key, long max_length);
bool json_says(const json_t *object, const char *key, const char *text);
/* Of 1 to 255 characters. */
MUST_CHECK bool json_read_name(const json_t *object, const char *key, const char **text, struct error *err);
/* From 1 to MONEY_MAX. */
MUST_CHECK bool json_read_amount(const json_t *object, const char *key, int64_t *amount, struct error *err);

/* A provider's word for an attempt_status or a refund_status. Lists end in {0}. */
struct status_name {
    const char *name;
    unsigned status;
};
MUST_CHECK bool json_read_status(const json_t *object, const char *key, const struct status_name *names,
                                 unsigned *status, struct error *err);
