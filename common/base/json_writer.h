/* Appends JSON to a string. Replies and log lines are written too often to build a jansson tree for each.
 * Commas are added where needed. Text must be valid UTF-8. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void json_write_open(GString *out, char bracket);
void json_write_close(GString *out, char bracket);
/* These return `out`, so that a member reads json_write_int(json_write_key(out, "n"), 1). Keys are not escaped. */
GString *json_write_key(GString *out, const char *key);
void json_write_text(GString *out, const char *text);
void json_write_int(GString *out, int64_t number);
void json_write_id(GString *out, uint64_t id);
void json_write_bool(GString *out, bool truth);
void json_write_null(GString *out);
/* Appends what is JSON already. */
void json_write_raw(GString *out, const void *json, size_t size);

/* For what users bring. Common readers give up at 64 levels, and a page adds its own. */
enum { JSON_MAX_DEPTH = 32 };
bool json_is_too_deep(const char *json, size_t size);
