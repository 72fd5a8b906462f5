#include "common/base/json_writer.h"

#include "common/base/append.h"

static void separate(GString *out) {
    const int last = out->len ? out->str[out->len - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        g_string_append_c(out, ',');
}

void json_write_open(GString *out, char bracket) {
    json_write_raw(out, &bracket, 1);
}

void json_write_close(GString *out, char bracket) {
    g_string_append_c(out, bracket);
}

GString *json_write_key(GString *out, const char *key) {
    json_write_raw(out, "\"", 1);
    append_text(out, key);
    append_bytes(out, "\":", 2);
    return out;
}

void json_write_text(GString *out, const char *text) {
    json_write_raw(out, "\"", 1);
    for (;; text++) {
        const char *plain = text;
        while ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
            text++;
        append_bytes(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        if (*text == '"' || *text == '\\')
            append_bytes(out, (char[]){'\\', *text}, 2);
        else
            g_string_append_printf(out, "\\u%04x", (unsigned)*text);
    }
    g_string_append_c(out, '"');
}

void json_write_int(GString *out, int64_t number) {
    json_write_raw(out, "-", number < 0);
    append_number(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void json_write_id(GString *out, uint64_t id) {
    json_write_raw(out, "\"", 1);
    append_number(out, id);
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
    append_bytes(out, json, size);
}

bool json_is_too_deep(const char *json, size_t size) {
    int depth = 0;
    bool is_in_text = false;
    for (size_t i = 0; i < size && depth <= JSON_MAX_DEPTH; i++) {
        if (json[i] == '"')
            is_in_text = !is_in_text;
        else if (is_in_text)
            i += json[i] == '\\';
        else
            depth += (json[i] == '{' || json[i] == '[') - (json[i] == '}' || json[i] == ']');
    }
    return depth > JSON_MAX_DEPTH;
}
