#include "common/json_writer.h"

#include <string.h>

/* GLib's own append goes through its general insert, which costs several times this much. */
static void append(GString *out, const void *data, size_t size) {
    const size_t start = out->len;
    if (start + size >= out->allocated_len)
        g_string_set_size(out, start + size);
    memcpy(out->str + start, data, size);
    out->len = start + size;
    out->str[out->len] = '\0';
}

static void separate(GString *out) {
    const int last = out->len ? out->str[out->len - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        g_string_append_c(out, ',');
}

static void append_digits(GString *out, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    append(out, digits + start, sizeof digits - start);
}

void json_write_open(GString *out, char bracket) {
    json_write_raw(out, &bracket, 1);
}

void json_write_close(GString *out, char bracket) {
    g_string_append_c(out, bracket);
}

GString *json_write_key(GString *out, const char *key) {
    json_write_raw(out, "\"", 1);
    append(out, key, strlen(key));
    append(out, "\":", 2);
    return out;
}

void json_write_text(GString *out, const char *text) {
    json_write_raw(out, "\"", 1);
    for (;; text++) {
        const char *plain = text;
        while ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
            text++;
        append(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        if (*text == '"' || *text == '\\')
            append(out, (char[]){'\\', *text}, 2);
        else
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
    }
    g_string_append_c(out, '"');
}

void json_write_int(GString *out, int64_t number) {
    json_write_raw(out, "-", number < 0);
    append_digits(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void json_write_id(GString *out, uint64_t id) {
    json_write_raw(out, "\"", 1);
    append_digits(out, id);
    g_string_append_c(out, '"');
}

void json_write_bool(GString *out, bool truth) {
    json_write_raw(out, truth ? "true" : "false", truth ? 4 : 5);
}

void json_write_null(GString *out) {
    json_write_raw(out, "null", 4);
}

void json_write_raw(GString *out, const void *json, size_t size) {
    separate(out);
    append(out, json, size);
}
