#include "services/gateway/rules/claims.h"

#include "common/domain/limits.h"

#include <jansson.h>

static bool is_text(const json_t *value, const char *expected) {
    if (json_is_boolean(value))
        return strcmp(json_is_true(value) ? "true" : "false", expected) == 0;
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
    const json_t *audience = json_object_get(claims, "aud"); /* Cognito's access tokens have none */
    if (*rules->audience && !is_or_lists(audience ? audience : json_object_get(claims, "client_id"), rules->audience))
        return "The token's aud claim does not name this service.";
    if (!is_buyer_id(json_string_value(json_object_get(claims, "sub"))))
        return "The token's sub claim must be a string of 1 to 255 characters, without control characters.";
    return NULL;
}

bool claim_conditions_parse(struct arena *arena, const char *text, struct claim_rules *rules) {
    g_auto(GStrv) conditions = g_strsplit(text, ",", -1);
    for (char **each = conditions; *each; each++) {
        char *name = arena_text(arena, *each), *sign = strchr(name, '=');
        const bool is_negated = sign > name && sign[-1] == '!';
        const char *value = sign ? g_strstrip(sign + 1) : NULL;
        if (sign)
            sign[-is_negated] = '\0';
        if (!*g_strstrip(name))
            return false;
        LIST_ADD(arena, rules->conditions, (struct claim_condition){name, value, is_negated});
    }
    return true;
}

/* A name may hold dots itself, as a URL does. Otherwise they lead into objects. */
static const json_t *find_claim(const json_t *claims, const char *name) {
    for (const char *dot = NULL; !json_object_get(claims, name) && (dot = strchr(name, '.')); name = dot + 1)
        claims = json_object_getn(claims, name, (size_t)(dot - name));
    return json_object_get(claims, name);
}

static bool is_met(const struct claim_condition *condition, const json_t *claims) {
    const json_t *value = find_claim(claims, condition->name);
    if (!condition->value)
        return value && !json_is_null(value) && !json_is_false(value);
    return is_or_lists(value, condition->value) != condition->is_negated;
}

Problem *claims_check_token(struct arena *arena, const struct claim_rules *rules, const json_t *claims, int64_t now,
                            struct identity *identity) {
    const char *fault = find_fault(rules, claims, now);
    if (fault)
        return PROBLEM(arena, UNAUTHENTICATED, "%s", fault);
    EACH (condition, rules->conditions)
        if (!is_met(condition, claims))
            return PROBLEM(arena, UNAUTHENTICATED, "The token's %s claim is not as this shop requires.",
                           condition->name);

    const char *person = *rules->person_claim ? json_string_value(find_claim(claims, rules->person_claim)) : NULL;
    *identity = (struct identity){json_string_value(json_object_get(claims, "sub")), is_buyer_id(person) ? person : ""};
    const json_t *groups = find_claim(claims, rules->groups_claim);
    if (json_is_string(groups))
        LIST_ADD(arena, identity->groups, json_string_value(groups));
    for (size_t i = 0; i < json_array_size(groups); i++)
        if (json_is_string(json_array_get(groups, i)))
            LIST_ADD(arena, identity->groups, json_string_value(json_array_get(groups, i)));
    return NULL;
}

Problem *claims_check_quote(struct arena *arena, const struct claim_rules *rules, const json_t *claims,
                            const char *buyer, int64_t now, struct quote *quote) {
    const json_t *expiry = json_object_get(claims, "exp");
    *quote =
        (struct quote){json_string_value(json_object_get(claims, "jti")), .order = json_object_get(claims, "order")};
    if (g_strcmp0(json_string_value(json_object_get(claims, "sub")), buyer) != 0)
        return PROBLEM(arena, INVALID_QUOTE, "The quote's sub claim is not this buyer.");
    if (!json_is_number(expiry) || in_milliseconds(expiry) > (double)(now + MAX_QUOTE_LIFETIME + rules->leeway))
        return PROBLEM(arena, INVALID_QUOTE,
                       "The quote needs an exp claim, in seconds since 1970, at most 24 hours ahead.");
    if (in_milliseconds(json_object_get(claims, "nbf")) > (double)(now + rules->leeway))
        return PROBLEM(arena, INVALID_QUOTE, "The quote is not valid yet: its nbf claim is in the future.");
    if (!is_buyer_id(quote->id))
        return PROBLEM(arena, INVALID_QUOTE,
                       "The quote needs a jti claim of 1 to 255 characters, without control characters.");
    if (!json_is_object(quote->order))
        return PROBLEM(arena, INVALID_QUOTE, "The quote needs an order claim that is an object.");
    quote->expires_at = (int64_t)MAX(in_milliseconds(expiry), 1);
    return NULL;
}
