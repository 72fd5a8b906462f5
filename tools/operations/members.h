/* Reads JSON objects, which may be NULL. */
#pragma once

#include <jansson.h>

/* "" unless it is a string. */
static inline const char *member_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* 0 unless it is an integer. */
static inline json_int_t member_number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}
