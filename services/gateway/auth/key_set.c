#include "services/gateway/auth/key_set.h"

void key_set_drop(struct key_set *set) {
    arena_drop(&set->arena);
    *set = (struct key_set){0};
}

bool key_set_add_secret(struct key_set *set, const char *secret, struct error *err) {
    const size_t size = strlen(secret);
    if (size < MIN_SECRET_BYTES)
        return error_set(err, "it has %zu bytes and needs at least %d; `openssl rand -hex 32` makes one", size,
                         MIN_SECRET_BYTES);
    LIST_ADD(&set->arena, set->keys, (struct key){NULL, HS256, hmac_new(&set->arena, BYTES(secret, size))});
    return true;
}

bool key_set_add_jwks(struct key_set *set, bytes jwks, bool may_hold_secrets, struct error *err) {
    json_error_t syntax;
    json_auto_t *document = json_loadb((const char *)jwks.data, jwks.len, 0, &syntax);
    const json_t *keys = json_object_get(document, "keys");
    if (!document) /* jansson's own message quotes the text, which may be a secret */
        return error_set(err, "it is not JSON (line %d, column %d)", syntax.line, syntax.column);
    if (!json_is_array(keys))
        return error_set(err, "it is not a JWKS, which has the form {\"keys\": [...]}");
    if (json_array_size(keys) > MAX_KEYS)
        return error_set(err, "it has more than %d keys", MAX_KEYS);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        struct key key;
        const char *reason = key_import(&set->arena, &key, json_array_get(keys, i), may_hold_secrets);
        if (reason)
            LIST_ADD(&set->arena, set->skipped, (struct skipped_key){key.id ? key.id : "", reason});
        else
            LIST_ADD(&set->arena, set->keys, key);
    }
    return true;
}
