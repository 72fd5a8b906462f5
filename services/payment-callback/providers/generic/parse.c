#include "services/payment-callback/providers/generic/parse.h"

#include "common/base/clock.h"
#include "common/domain/limits.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/json_reading.h"

enum { MAX_CHARGES = 100 };

static const struct status_name payment_statuses[] = {{"pending", ATTEMPT_OPEN},
                                                      {"succeeded", ATTEMPT_PAID},
                                                      {"failed", ATTEMPT_FAILED},
                                                      {"closed", ATTEMPT_CLOSED},
                                                      {0}};
static const struct status_name refund_statuses[] = {
    {"pending", REFUND_PENDING}, {"needs_attention", REFUND_PENDING}, {"succeeded", REFUND_SUCCEEDED},
    {"failed", REFUND_FAILED},   {"bounced", REFUND_BOUNCED},         {0}};

static bool read_charge(const json_t *object, struct charge *charge, struct error *err) {
    charge->currency = json_text(object, "currency", 3);
    if (!json_read_amount(object, "amount", &charge->amount, err))
        return false;
    if (strspn(charge->currency, G_CSET_A_2_Z) != 3) /* money in a currency unknown to us is still money */
        return error_set(err, "currency must be three capital letters");
    return json_read_name(object, "reference", &charge->reference, err);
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

static bool read_payment(struct arena *arena, const json_t *object, const char *action, struct attempt_update *update,
                         struct error *err) {
    *update = (struct attempt_update){.pay_url = json_text(object, "pay_url", MAX_URL_LENGTH)};
    if (strcmp(action, "redirect") == 0 && !http_is_url(update->pay_url))
        update->pay_url = "";
    if (!json_read_name(object, "id", &update->id, err) ||
        !read_charges(arena, json_object_get(object, "charges"), &update->charges, err) ||
        !json_read_status(object, "status", payment_statuses, &update->status, err))
        return false;
    if (update->status == ATTEMPT_PAID && update->charges.count == 0)
        return error_set(err, "charges must not be empty when the status is succeeded");
    if (update->charges.count > 0)
        update->status = ATTEMPT_PAID;
    return true;
}

static bool read_refund(const json_t *object, struct refund_update *update, struct error *err) {
    *update = (struct refund_update){.needs_attention = json_says(object, "status", "needs_attention"),
                                     .reason = json_text(object, "reason", MAX_REASON_LENGTH)};
    return json_read_status(object, "status", refund_statuses, &update->status, err) &&
           json_read_name(object, "id", &update->id, err);
}

static bool read_charge_name(const json_t *object, struct charge_name *charge, struct error *err) {
    charge->payment_id = json_text(object, "payment_id", MAX_NAME_LENGTH);
    return json_read_name(object, "reference", &charge->reference, err);
}

static bool read_refund_event(const json_t *object, struct refund_update *update, struct error *err) {
    if (!read_refund(object, update, err))
        return false;
    update->is_outside = json_is_true(json_object_get(object, "outside"));
    return !update->is_outside ||
           (read_charge_name(object, &update->charge, err) && json_read_amount(object, "amount", &update->amount, err));
}

static bool read_dispute(const json_t *event, const json_t *object, struct dispute_update *update, struct error *err) {
    static const struct status_name statuses[] = {{"warning", DISPUTE__STATUS__WARNING},
                                                  {"open", DISPUTE__STATUS__OPEN},
                                                  {"won", DISPUTE__STATUS__WON},
                                                  {"lost", DISPUTE__STATUS__LOST},
                                                  {0}};
    *update = (struct dispute_update){.reason = json_text(object, "reason", MAX_NAME_LENGTH)};
    if (!time_parse(json_text(event, "timestamp", MAX_CODE_LENGTH), &update->at))
        update->at = 0;
    return json_read_status(object, "status", statuses, &update->status, err) &&
           read_charge_name(object, &update->charge, err) &&
           (!json_object_get(object, "amount") || json_read_amount(object, "amount", &update->amount, err)) &&
           json_read_name(object, "id", &update->id, err);
}

bool generic_parse_payment(struct arena *arena, bytes body, const char *id, const char *action,
                           struct attempt_update *update, struct error *err) {
    const json_t *object = json_read_object(arena, body, err);
    return object && read_payment(arena, object, action, update, err) && is_about(update->id, id, err);
}

bool generic_parse_refund(struct arena *arena, bytes body, const char *id, struct refund_update *update,
                          struct error *err) {
    const json_t *object = json_read_object(arena, body, err);
    return object && read_refund(object, update, err) && is_about(update->id, id, err);
}

bool generic_parse_event(struct arena *arena, bytes body, const char *action, struct callback *callback,
                         struct error *err) {
    const json_t *event = json_read_object(arena, body, err);
    const char *type = NULL;
    if (!event || !json_read_name(event, "type", &type, err))
        return false;
    const json_t *data = json_object_get(event, "data");
    if (strcmp(type, "payment.updated") == 0)
        return read_payment(arena, data, action, &callback->attempt, err) || error_wrap(err, "data");
    if (strcmp(type, "refund.updated") == 0)
        return read_refund_event(data, &callback->refund, err) || error_wrap(err, "data");
    if (strcmp(type, "dispute.updated") == 0)
        return read_dispute(event, data, &callback->dispute, err) || error_wrap(err, "data");
    return true;
}

const char *generic_parse_error_code(struct arena *arena, bytes body) {
    struct error ignored;
    return json_text(json_read_object(arena, body, &ignored), "code", MAX_CODE_LENGTH);
}
