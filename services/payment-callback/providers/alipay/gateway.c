#include "services/payment-callback/providers/alipay/gateway.h"

#include "common/domain/limits.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/json_reading.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Sorted by name, and not escaped. */
static bytes text_to_sign(struct arena *arena, GHashTable *fields, bool keeps_empty) {
    GString *text = arena_string(arena);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(fields), compare_names);
    for (const GList *name = names; name; name = name->next) {
        const char *value = g_hash_table_lookup(fields, name->data);
        if (*value || keeps_empty)
            g_string_append_printf(text, "%s%s=%s", text->len ? "&" : "", (const char *)name->data, value);
    }
    return BYTES(text->str, text->len);
}

/* Puts the signed parameters into `query`, except for biz_content, which goes into `form`. */
static void sign(struct arena *arena, const struct alipay *alipay, struct alipay_message message, GString *query,
                 GString *form) {
    const char *const parameters[][2] = {
        {"app_id", alipay->app_id},
        {"method", message.method},
        {"charset", "utf-8"},
        {"sign_type", "RSA2"},
        {"timestamp", china_time(arena, clock_now(), ALIPAY_TIME)},
        {"version", "1.0"},
        {"notify_url", message.notify_url ? message.notify_url : ""},
        {"return_url", message.return_url ? message.return_url : ""},
        {"app_cert_sn", alipay->app_cert_sn},
        {"alipay_root_cert_sn", alipay->root_cert_sn},
        {"biz_content", json_dump_compact(arena, message.content)},
    };
    GHashTable *fields = arena_table_by_text(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        g_hash_table_insert(fields, (char *)parameters[i][0], (char *)parameters[i][1]);
        form_add(strcmp(parameters[i][0], "biz_content") == 0 ? form : query, parameters[i][0], parameters[i][1]);
    }
    form_add(query, "sign",
             rsa_sign(arena, alipay->private_key, (const char *)text_to_sign(arena, fields, false).data));
}

const struct http_call *alipay_request(struct arena *arena, const struct alipay *alipay,
                                       struct alipay_message message) {
    GString *query = arena_string(arena), *form = arena_string(arena);
    sign(arena, alipay, message, query, form);
    return ARENA_NEW(arena, struct http_call, "POST", arena_printf(arena, "%s?%s", alipay->url, query->str),
                     .headers = {"Content-Type: application/x-www-form-urlencoded;charset=utf-8"}, .body = form->str);
}

const char *alipay_signed_query(struct arena *arena, const struct alipay *alipay, struct alipay_message message) {
    GString *query = arena_string(arena);
    sign(arena, alipay, message, query, query);
    return query->str;
}

static bool is_signed(const struct alipay *alipay, bytes text, const char *signature) {
    EACH (trusted, alipay->trusted)
        if (rsa_verify(trusted->key, text, signature))
            return true;
    return false;
}

/* The bytes of the object that is the member `name` of `json`, which is valid and followed by a NUL. */
static bytes cut_member(const char *json, const char *name) {
    const char *last_string = "", *start = NULL;
    int depth = 0;
    for (const char *at = json; *at; at++) {
        if (*at == '"') {
            last_string = ++at;
            while (*at != '"')
                at += *at == '\\' ? 2 : 1;
        } else if (*at == '{' || *at == '[') {
            if (++depth == 2 && g_str_has_prefix(last_string, name) && last_string[strlen(name)] == '"')
                start = at;
        } else if ((*at == '}' || *at == ']') && --depth == 1 && start) {
            return BYTES(start, (size_t)(at + 1 - start));
        }
    }
    return BYTES("", 0);
}

static const char *describe(struct arena *arena, const json_t *content, const char *signature, bool is_verified) {
    const char *code = json_text(content, "code", MAX_CODE_LENGTH),
               *sub_code = json_text(content, "sub_code", MAX_CODE_LENGTH);
    const char *advice = "";
    if (strcmp(code, "40001") == 0 || strcmp(code, "40002") == 0)
        advice = "; check ORDERLY_ALIPAY_APP_ID, ORDERLY_ALIPAY_PRIVATE_KEY and any certificates";
    else if (!is_verified)
        advice = *signature ? ", but the signature does not match ORDERLY_ALIPAY_PUBLIC_KEY" : ", without a signature";
    return arena_printf(arena, "code %s%s%s%s", code, *sub_code ? " " : "", sub_code, advice);
}

/* The signature is over the member's bytes as they came, so those same bytes are what is parsed. */
struct alipay_reply alipay_read_reply(struct arena *arena, const struct alipay *alipay, const char *method,
                                      const struct http_reply *reply) {
    struct error ignored;
    const char *name = g_strdelimit(arena_printf(arena, "%s_response", method), ".", '_');
    const json_t *whole = reply->status == 200 ? json_read_object(arena, reply->body, &ignored) : NULL;
    if (!json_object_get(whole, name))
        name = "error_response";
    const bytes member = cut_member(whole ? (const char *)reply->body.data : "", name);
    const json_t *content = json_read_object(arena, member, &ignored);
    if (!content)
        return (struct alipay_reply){.cause =
                                         arena_printf(arena, "HTTP %ld without an answer from Alipay", reply->status)};
    const char *signature = json_text(whole, "sign", MAX_URL_LENGTH);
    const bool is_verified = is_signed(alipay, member, signature);
    return (struct alipay_reply){is_verified ? content : NULL, describe(arena, content, signature, is_verified),
                                 json_says(content, "code", "40005")};
}

/* The values stay bytes, since the signature is over those. NULL if it is no form. */
static GHashTable *read_form(struct arena *arena, bytes body) {
    GHashTable *fields = arena_table_by_text(arena);
    char **pairs = arena_defer(arena, release_texts, g_strsplit((const char *)body.data, "&", -1));
    for (char **pair = pairs; *pair; pair++) {
        char *equals = strchr(g_strdelimit(*pair, "+", ' '), '=');
        char *value = equals ? arena_defer(arena, g_free, g_uri_unescape_string(equals + 1, NULL)) : NULL;
        if (!value)
            return NULL;
        *equals = '\0';
        g_hash_table_insert(fields, *pair, value);
    }
    return fields;
}

static json_t *decode_fields(GHashTable *fields) {
    const char *charset = g_hash_table_lookup(fields, "charset");
    const bool is_gbk = charset && g_ascii_strncasecmp(charset, "gb", 2) == 0;
    json_t *notice = json_object();
    GHashTableIter each;
    g_hash_table_iter_init(&each, fields);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        g_autofree char *text = g_convert(value, -1, "UTF-8", is_gbk ? "GB18030" : "UTF-8", NULL, NULL, NULL);
        json_object_set_new(notice, name, json_string(text));
    }
    return notice;
}

const json_t *alipay_verify_notice(struct arena *arena, const struct alipay *alipay, bytes body, struct error *err) {
    GHashTable *fields = read_form(arena, body);
    if (!fields || !g_hash_table_contains(fields, "sign")) {
        error_set(err, "the body must be a form, with a sign");
        return NULL;
    }
    const char *signature = arena_text(arena, g_hash_table_lookup(fields, "sign"));
    g_hash_table_remove(fields, "sign");
    g_hash_table_remove(fields, "sign_type");
    /* Alipay's own libraries disagree on whether empty values are signed. */
    if (!is_signed(alipay, text_to_sign(arena, fields, false), signature) &&
        !is_signed(alipay, text_to_sign(arena, fields, true), signature)) {
        error_set(err, "sign does not match ORDERLY_ALIPAY_PUBLIC_KEY");
        return NULL;
    }
    return json_keep(arena, decode_fields(fields));
}
