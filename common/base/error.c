#include "common/base/error.h"

#include <glib.h>
#include <string.h>

/* A message that was cut short must not end within a character. */
static void end_whole(struct error *err) {
    if (strlen(err->message) == sizeof err->message - 1) {
        const char *end;
        g_utf8_validate(err->message, -1, &end);
        err->message[end - err->message] = '\0';
    }
}

bool error_set(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    end_whole(err);
    g_strchomp(err->message);
    err->kind = ERROR_OUTAGE;
    return false;
}

bool error_wrap(struct error *err, const char *format, ...) {
    const struct error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    g_strlcat(err->message, ": ", sizeof err->message);
    g_strlcat(err->message, cause.message, sizeof err->message);
    end_whole(err);
    return false;
}
