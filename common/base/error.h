/* Functions that can fail return false and describe the failure; whoever decides what to do about it logs it, once. */
#pragma once

#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
/* Calls type_drop(&variable) when the variable leaves its scope. */
#define SCOPED(type) __attribute__((cleanup(type##_drop))) struct type

enum error_kind {
    ERROR_OUTAGE, /* the same work may succeed later */
    ERROR_RACE,   /* another transaction got there first: try again at once */
    ERROR_POISON, /* the data is at fault, and will be again */
    ERROR_FATAL,  /* the process must stop */
};

struct error {
    enum error_kind kind;
    char message[512];
};

/* Both return false, so that `return error_set(...)` ends a function. */
bool error_set(struct error *err, const char *format, ...) PRINTF(2);
/* Prefixes the cause, as in "could not save: disk full", and keeps the kind. */
bool error_wrap(struct error *err, const char *format, ...) PRINTF(2);
