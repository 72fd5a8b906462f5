/* One JSON object a line, on standard error. The message is fixed text; whatever varies is a field.
 * Never log a secret, an address, a note or a request's body. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/settings.h"

#include <glib.h>

enum log_level { LEVEL_DEBUG, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };

struct log_field {
    const char *key;
    enum { FIELD_TEXT, FIELD_INT, FIELD_ID, FIELD_TRACE } kind;
    const char *text;
    int64_t number;
    bytes trace;
};

#define LOG_TEXT(name, value) ((struct log_field){name, FIELD_TEXT, .text = (value)})
#define LOG_INT(name, value) ((struct log_field){name, FIELD_INT, .number = (int64_t)(value)})
#define LOG_ID(name, value) ((struct log_field){name, FIELD_ID, .number = (int64_t)(value)})
#define LOG_TRACE(value) ((struct log_field){"trace_id", FIELD_TRACE, .trace = (value)})
#define LOG_ERROR(err) LOG_TEXT("error", (err)->message)

#define log_info(message, ...) log_now(LEVEL_INFO, message, LOG_FIELDS(__VA_ARGS__))
#define log_warning(message, ...) log_now(LEVEL_WARNING, message, LOG_FIELDS(__VA_ARGS__))
#define log_error(message, ...) log_now(LEVEL_ERROR, message, LOG_FIELDS(__VA_ARGS__))
/* Gathers lines for log_flush: one write for a whole batch, and none if it is rolled back. */
#define log_later(lines, level, message, ...) log_append(lines, level, message, LOG_FIELDS(__VA_ARGS__))
#define LOG_FIELDS(...) ((const struct log_field[]){__VA_OPT__(__VA_ARGS__, ){0}})

extern const struct setting log_settings[];

void log_set_service(const char *name);
void log_now(enum log_level level, const char *message, const struct log_field *fields);
void log_append(GString *lines, enum log_level level, const char *message, const struct log_field *fields);
/* Writes the lines and empties the string. */
void log_flush(GString *lines);
