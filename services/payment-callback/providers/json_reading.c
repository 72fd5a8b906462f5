#include "services/payment-callback/providers/json_reading.h"

#include "common/domain/limits.h"
#include "common/domain/money.h"

#include <string.h>

static void release_json(void *json) {
    json_decref(json);
}

json_t *json_keep(struct arena *arena, json_t *json) {
    return arena_defer(arena, release_json, json);
}

/* Jansson's own message would quote the body. */
json_t *json_read_object(struct arena *arena, bytes body, struct error *err) {
    json_t *json = json_keep(arena, json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES, NULL));
    if (json_is_object(json))
        return json;
    error_set(err, "the body must be a JSON object in UTF-8, without repeated members");
    return NULL;
}

const char *json_text(const json_t *object, const char *key, long max_length) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && g_utf8_strlen(text, -1) <= max_length ? text : "";
}

bool json_says(const json_t *object, const char *key, const char *text) {
    return g_strcmp0(json_string_value(json_object_get(object, key)), text) == 0;
}

bool json_read_name(const json_t *object, const char *key, const char **text, struct error *err) {
    *text = json_text(object, key, MAX_NAME_LENGTH);
    return **text || error_set(err, "%s must be a string of 1 to %d characters", key, MAX_NAME_LENGTH);
}

bool json_read_amount(const json_t *object, const char *key, int64_t *amount, struct error *err) {
    *amount = json_integer_value(json_object_get(object, key));
    return (*amount >= 1 && *amount <= MONEY_MAX) || error_set(err, "%s must be an integer from 1 to 2^53 - 1", key);
}

bool json_read_status(const json_t *object, const char *key, const struct status_name *names, unsigned *status,
                      struct error *err) {
    g_autoptr(GString) known = g_string_new("");
    for (; names->name; names++) {
        *status = names->status;
        if (json_says(object, key, names->name))
            return true;
        g_string_append_printf(known, "%s%s", !known->len ? "" : names[1].name ? ", " : " or ", names->name);
    }
    return error_set(err, "%s must be %s", key, known->str);
}
