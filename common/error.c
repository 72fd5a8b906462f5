#include "common/error.h"

#include <glib.h>

bool error_set(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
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
    return false;
}
