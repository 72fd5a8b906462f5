/* Reading JSON, and comparing it with patterns.
 *
 * A pattern is JSON as spelled_out() reads it. An object matches one that has at least its members, an array matches
 * one of the same length, and '*' matches anything but null. */
#pragma once

#include "tests/support/story.h"

/* NULL if the text is not JSON. */
json_t *json_from(const char *source, size_t size);
json_t *json_spelled(const char *source);
const char *json_shown(const json_t *value);

bool is_like(const json_t *value, const char *pattern);
void expect_like(const json_t *value, const char *format, ...) PRINTF(2);
/* The elements of an array that match. */
json_t *those_like(const json_t *array, const char *format, ...) PRINTF(2);

/* A path is member names and array positions, as in "refunds.0.id". These fail if it leads to nothing of the kind. */
json_t *value_at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);
int64_t number_at(const json_t *value, const char *path);
int64_t time_at(const json_t *value, const char *path);

#define EACH_ELEMENT(name, array)                                                                                      \
    for (json_t *name##_all = (array), *name = NULL; name##_all; name##_all = NULL) /* NOLINT */                       \
        for (size_t name##_at = 0; (name = json_array_get(name##_all, name##_at)); name##_at++)
