#include "services/gateway/rules/claims.h"

#include "common/domain/limits.h"

#include <jansson.h>

static bool is_text(const json_t *value, const char *expected) {
    return g_strcmp0(json_string_value(value), expected) == 0;
}

static bool is_or_lists(const json_t *value, const char *expected) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (is_text(json_array_get(value, i), expected))
            return true;
    return is_text(value, expected);
}

bool is_buyer_id(const char *text) {
    size_t length = 0;
    for (; text && *text; text = g_utf8_next_char(text), length++)
        if (g_unichar_iscntrl(g_utf8_get_char(text)))
            return false;
    return length >= 1 && length <= MAX_NAME_LENGTH;
}

/* RFC 7519 allows fractions of a second. */
static double in_milliseconds(const json_t *seconds) {
    return json_number_value(seconds) * 1000;
}

static const char *find_fault(const struct claim_rules *rules, const json_t *claims, int64_t now) {
    const json_t *expiry = json_object_get(claims, "exp"), *not_before = json_object_get(claims, "nbf");
    if (!json_is_object(claims))
        return "The token's claims are not a JSON object with distinct names.";
    if (!json_is_number(expiry))
        return "The token needs an exp claim, in seconds since 1970.";
    if (in_milliseconds(expiry) <= (double)(now - rules->leeway))
        return "The token has expired.";
    if (not_before && !json_is_number(not_before))
        return "The token's nbf claim must be in seconds since 1970.";
    if (not_before && in_milliseconds(not_before) > (double)(now + rules->leeway))
        return "The token is not valid yet: its nbf claim is in the future.";
    if (*rules->issuer && !is_text(json_object_get(claims, "iss"), rules->issuer))
        return "The token's iss claim is not the expected issuer.";
    if (*rules->audience && !is_or_lists(json_object_get(claims, "aud"), rules->audience))
        return "The token's aud claim does not name this service.";
    if (!is_buyer_id(json_string_value(json_object_get(claims, "sub"))))
        return "The token's sub claim must be a string of 1 to 255 characters, without control characters.";
    return NULL;
}

Problem *claims_check(struct arena *arena, const struct claim_rules *rules, bytes payload, int64_t now,
                      const char **buyer) {
    json_auto_t *claims = json_loadb((const char *)payload.data, payload.len, JSON_REJECT_DUPLICATES, NULL);
    const char *fault = find_fault(rules, claims, now);
    if (fault)
        return PROBLEM(arena, UNAUTHENTICATED, "%s", fault);
    *buyer = arena_text(arena, json_string_value(json_object_get(claims, "sub")));
    return NULL;
}
