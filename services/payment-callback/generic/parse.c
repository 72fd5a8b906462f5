#include "services/payment-callback/generic/parse.h"

#include "common/domain/bounds.h"
#include "common/domain/money.h"

#include <jansson.h>

enum { MAX_CHARGES = 100, MAX_CODE_LENGTH = 64 };

static void release_json(void *json) {
    json_decref(json);
}

/* Jansson refuses text that is not UTF-8, and NULs. Its own message would quote the body. */
static json_t *load_object(struct arena *arena, bytes body, struct error *err) {
    json_t *json = json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES, NULL);
    arena_defer(arena, release_json, json);
    if (json_is_object(json))
        return json;
    error_set(err, "the body must be a JSON object in UTF-8, without repeated members");
    return NULL;
}

/* "" if the member is missing, is no string, or is longer. */
static const char *text_of(const json_t *object, const char *key, long max_length) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && g_utf8_strlen(text, -1) <= max_length ? text : "";
}

static bool read_name(const json_t *object, const char *key, const char **text, struct error *err) {
    *text = text_of(object, key, MAX_NAME_LENGTH);
    return **text || error_set(err, "%s must be a string of 1 to %d characters", key, MAX_NAME_LENGTH);
}

static bool has_status(const json_t *object, const char *status) {
    return strcmp(text_of(object, "status", MAX_CODE_LENGTH), status) == 0;
}

static bool read_charge(const json_t *object, struct charge *charge, struct error *err) {
    charge->amount = json_integer_value(json_object_get(object, "amount"));
    charge->currency = text_of(object, "currency", 3);
    if (charge->amount < 1 || charge->amount > MONEY_MAX)
        return error_set(err, "amount must be an integer from 1 to 2^53 - 1");
    if (strspn(charge->currency, G_CSET_A_2_Z) != 3) /* money in a currency unknown to us is still money */
        return error_set(err, "currency must be three capital letters");
    return read_name(object, "reference", &charge->reference, err);
}

static bool read_charges(struct arena *arena, const json_t *array, charge_list *charges, struct error *err) {
    if (array && !json_is_null(array) && (!json_is_array(array) || json_array_size(array) > MAX_CHARGES))
        return error_set(err, "charges must be an array of at most %d", MAX_CHARGES);
    for (size_t i = 0; i < json_array_size(array); i++) {
        struct charge charge;
        if (!read_charge(json_array_get(array, i), &charge, err))
            return error_wrap(err, "charges[%zu]", i);
        LIST_ADD(arena, *charges, charge);
    }
    return true;
}

static bool read_payment(struct arena *arena, const json_t *object, const char *action, struct attempt_news *news,
                         struct error *err) {
    *news = (struct attempt_news){.pay_url = text_of(object, "pay_url", MAX_URL_LENGTH)};
    if (strcmp(action, "redirect") == 0 && !web_is_url(news->pay_url))
        news->pay_url = "";
    if (!read_name(object, "id", &news->id, err) ||
        !read_charges(arena, json_object_get(object, "charges"), &news->charges, err))
        return false;
    if (has_status(object, "pending"))
        news->status = ATTEMPT_OPEN;
    else if (has_status(object, "failed"))
        news->status = ATTEMPT_FAILED;
    else if (has_status(object, "closed"))
        news->status = ATTEMPT_CLOSED;
    else if (!has_status(object, "succeeded"))
        return error_set(err, "status must be pending, succeeded, failed or closed");
    else if (news->charges.count == 0)
        return error_set(err, "charges must not be empty when the status is succeeded");
    if (news->charges.count > 0)
        news->status = ATTEMPT_PAID;
    return true;
}

static bool read_refund(const json_t *object, struct refund_news *news, struct error *err) {
    *news = (struct refund_news){.status = REFUND_PENDING,
                                 .needs_attention = has_status(object, "needs_attention"),
                                 .reason = text_of(object, "reason", MAX_REASON_LENGTH)};
    if (has_status(object, "succeeded"))
        news->status = REFUND_SUCCEEDED;
    else if (has_status(object, "failed"))
        news->status = REFUND_FAILED;
    else if (has_status(object, "bounced"))
        news->status = REFUND_BOUNCED;
    else if (!has_status(object, "pending") && !news->needs_attention)
        return error_set(err, "status must be pending, needs_attention, succeeded, failed or bounced");
    return read_name(object, "id", &news->id, err);
}

static bool is_about(const char *id, const char *wanted, struct error *err) {
    return strcmp(id, wanted) == 0 || error_set(err, "id is not the one that was asked about");
}

bool generic_parse_payment(struct arena *arena, bytes body, const char *id, const char *action,
                           struct attempt_news *news, struct error *err) {
    const json_t *object = load_object(arena, body, err);
    return object && read_payment(arena, object, action, news, err) && is_about(news->id, id, err);
}

bool generic_parse_refund(struct arena *arena, bytes body, const char *id, struct refund_news *news,
                          struct error *err) {
    const json_t *object = load_object(arena, body, err);
    return object && read_refund(object, news, err) && is_about(news->id, id, err);
}

bool generic_parse_event(struct arena *arena, bytes body, const char *action, struct callback *callback,
                         struct error *err) {
    const json_t *event = load_object(arena, body, err);
    const char *type = NULL;
    if (!event || !read_name(event, "type", &type, err))
        return false;
    if (strcmp(type, "payment.updated") == 0) {
        struct attempt_news *news = arena_alloc(arena, sizeof *news);
        callback->attempt = news;
        return read_payment(arena, json_object_get(event, "data"), action, news, err) || error_wrap(err, "data");
    }
    if (strcmp(type, "refund.updated") == 0) {
        struct refund_news *news = arena_alloc(arena, sizeof *news);
        callback->refund = news;
        return read_refund(json_object_get(event, "data"), news, err) || error_wrap(err, "data");
    }
    return true;
}

const char *generic_parse_error_code(struct arena *arena, bytes body) {
    struct error ignored;
    return text_of(load_object(arena, body, &ignored), "code", MAX_CODE_LENGTH);
}
