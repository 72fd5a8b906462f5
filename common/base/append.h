/* Appending on the hot path. GLib's own functions go through its general insert, which costs several times as much.
 * Each returns `out`. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

static inline GString *append_bytes(GString *out, const void *data, size_t size) {
    const size_t start = out->len;
    if (start + size >= out->allocated_len)
        g_string_set_size(out, start + size);
    if (size)
        memcpy(out->str + start, data, size);
    out->len = start + size;
    out->str[out->len] = '\0';
    return out;
}

static inline GString *append_text(GString *out, const char *text) {
    return append_bytes(out, text, strlen(text));
}

static inline GString *append_number(GString *out, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    return append_bytes(out, digits + start, sizeof digits - start);
}
