#include "common/telemetry/log.h"

#include "common/base/clock.h"
#include "common/base/json_writer.h"
#include "common/telemetry/trace_context.h"

#include <stdio.h>

static const char *const level_names[] = {"debug", "info", "warning", "error", NULL};
static int64_t least_level = LEVEL_INFO;
static const char *service = "orderly";

const struct setting log_settings[] = {
    {"ORDERLY_LOG_LEVEL", SETTING_CHOICE, &least_level, "info", .choices = level_names,
     .help = "The least severe lines to log. At `info`, each step of each order is logged with its trace id."},
    {0},
};

void log_set_service(const char *name) {
    service = name;
}

static void write_field(GString *lines, const struct log_field *field) {
    if ((field->kind == FIELD_TRACE && field->trace.len < TRACE_ID_BYTES) ||
        (field->kind == FIELD_ID && !field->number))
        return;
    json_write_key(lines, field->key);
    if (field->kind == FIELD_INT) {
        json_write_int(lines, field->number);
    } else if (field->kind == FIELD_ID) {
        json_write_id(lines, (uint64_t)field->number);
    } else if (field->kind == FIELD_TRACE) {
        char hex[2 * TRACE_ID_BYTES + 1];
        json_write_text(lines, hex_encode(hex, field->trace.data, TRACE_ID_BYTES));
    } else if (g_utf8_validate(field->text, -1, NULL)) {
        json_write_text(lines, field->text);
    } else {
        g_autofree char *valid = g_utf8_make_valid(field->text, -1);
        json_write_text(lines, valid);
    }
}

void log_append(GString *lines, enum log_level level, const char *message, const struct log_field *fields) {
    if (level < least_level)
        return;
    json_write_open(lines, '{');
    json_write_text(json_write_key(lines, "time"), time_format(clock_now()).text);
    json_write_text(json_write_key(lines, "level"), level_names[level]);
    json_write_text(json_write_key(lines, "service"), service);
    json_write_text(json_write_key(lines, "message"), message);
    for (; fields->key; fields++)
        write_field(lines, fields);
    json_write_close(lines, '}');
    g_string_append_c(lines, '\n');
}

void log_flush(GString *lines) {
    if (lines->len)
        (void)fwrite(lines->str, 1, lines->len, stderr);
    g_string_truncate(lines, 0);
}

void log_now(enum log_level level, const char *message, const struct log_field *fields) {
    g_autoptr(GString) line = g_string_new(NULL);
    log_append(line, level, message, fields);
    log_flush(line);
}
