#include "services/payment-callback/providers/stripe/parse.h"

#include "common/domain/limits.h"
#include "common/domain/money.h"
#include "services/payment-callback/providers/json_reading.h"

static const struct status_name session_statuses[] = {
    {"open", ATTEMPT_OPEN}, {"complete", ATTEMPT_OPEN}, {"expired", ATTEMPT_CLOSED}, {0}};
/* A failure after a success is a bounce. */
static const struct status_name refund_statuses[] = {
    {"pending", REFUND_PENDING}, {"requires_action", REFUND_PENDING}, {"succeeded", REFUND_SUCCEEDED},
    {"failed", REFUND_FAILED},   {"canceled", REFUND_FAILED},         {0}};

/* Not client_reference_id, which a buyer can choose on a Payment Link. */
const char *stripe_attempt_id(const json_t *session) {
    return json_text(json_object_get(session, "metadata"), "attempt", MAX_NAME_LENGTH);
}

const char *stripe_refund_id(const json_t *refund) {
    return json_text(json_object_get(refund, "metadata"), "refund", MAX_NAME_LENGTH);
}

/* Ids go into URLs. */
static bool read_id(const json_t *object, const char *key, const char **id, struct error *err) {
    if (!json_read_name(object, key, id, err))
        return false;
    return !(*id)[strspn(*id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")] ||
           error_set(err, "%s must be of letters, digits and _", key);
}

static bool read_money(const json_t *object, const char *key, int64_t *amount, char currency[4], struct error *err) {
    const char *code = json_text(object, "currency", 3);
    if (strspn(code, G_CSET_a_2_z) != 3)
        return error_set(err, "currency must be three small letters");
    for (size_t i = 0; i < 4; i++)
        currency[i] = g_ascii_toupper(code[i]);
    if (!json_read_amount(object, key, amount, err))
        return false;
    *amount = stripe_amount_to_ours(*amount, currency);
    return *amount <= MONEY_MAX || error_set(err, "%s is too large", key);
}

bool stripe_read_session(struct arena *arena, const json_t *session, struct attempt_update *update, struct error *err) {
    const char *url = json_text(session, "url", 2 * MAX_URL_LENGTH);
    *update = (struct attempt_update){.id = stripe_attempt_id(session), .pay_url = http_is_url(url) ? url : ""};
    if (!read_id(session, "id", &update->remote_id, err) ||
        !json_read_status(session, "status", session_statuses, &update->status, err))
        return false;
    if (!json_says(session, "payment_status", "paid")) /* a complete one may be waiting for a bank */
        return true;

    char *currency = arena_alloc(arena, 4);
    struct charge charge = {.currency = currency};
    if (!read_id(session, "payment_intent", &charge.reference, err) ||
        !read_money(session, "amount_total", &charge.amount, currency, err))
        return false;
    update->status = ATTEMPT_PAID;
    LIST_ADD(arena, update->charges, charge);
    return true;
}

bool stripe_read_refund(const json_t *refund, struct refund_update *update, struct error *err) {
    const bool lacks_funds =
        json_says(refund, "status", "pending") && json_says(refund, "pending_reason", "insufficient_funds");
    *update = (struct refund_update){
        .id = stripe_refund_id(refund),
        .needs_attention = lacks_funds || json_says(refund, "status", "requires_action"),
        .reason = json_text(refund, lacks_funds ? "pending_reason" : "failure_reason", MAX_REASON_LENGTH),
        .is_outside = !*stripe_refund_id(refund)};
    if (update->is_outside)
        update->charge = (struct charge_name){json_text(refund, "payment_intent", MAX_NAME_LENGTH), ""};
    char currency[4];
    return json_read_status(refund, "status", refund_statuses, &update->status, err) &&
           read_money(refund, "amount", &update->amount, currency, err) &&
           (!update->is_outside || read_id(refund, "id", &update->id, err));
}

/* An inquiry, whose statuses begin with warning_, can become a chargeback. So it holds the order too. */
static Dispute__Status status_of_dispute(const json_t *dispute) {
    if (json_says(dispute, "status", "won") || json_says(dispute, "status", "warning_closed"))
        return DISPUTE__STATUS__WON;
    return json_says(dispute, "status", "lost") || json_says(dispute, "status", "prevented") ? DISPUTE__STATUS__LOST
                                                                                             : DISPUTE__STATUS__OPEN;
}

static bool read_dispute(const json_t *event, const json_t *object, bool is_warning, struct dispute_update *update,
                         struct error *err) {
    *update = (struct dispute_update){
        .charge = {json_text(object, "payment_intent", MAX_NAME_LENGTH), ""},
        .status = is_warning ? DISPUTE__STATUS__WARNING : status_of_dispute(object),
        .reason = json_text(object, is_warning ? "fraud_type" : "reason", MAX_NAME_LENGTH),
        .at = SECONDS(CLAMP(json_integer_value(json_object_get(event, "created")), 0, UINT32_MAX))};
    char currency[4];
    return (is_warning || read_money(object, "amount", &update->amount, currency, err)) &&
           read_id(object, "id", &update->id, err);
}

bool stripe_read_next_page(const json_t *list, const char **after, struct error *err) {
    const json_t *data = json_object_get(list, "data"), *has_more = json_object_get(list, "has_more");
    *after = "";
    if (!json_is_array(data) || !json_is_boolean(has_more))
        return error_set(err, "a list must have data and has_more");
    return json_is_false(has_more) || read_id(json_array_get(data, json_array_size(data) - 1), "id", after, err);
}

static bool read_update(struct arena *arena, const json_t *event, struct callback *callback, struct error *err) {
    const json_t *object = json_object_get(json_object_get(event, "data"), "object");
    const char *type = NULL;
    if (!json_read_name(event, "id", &callback->id, err) || !json_read_name(event, "type", &type, err))
        return false;
    if (g_str_has_prefix(type, "refund."))
        return stripe_read_refund(object, &callback->refund, err);
    const bool is_warning = g_str_has_prefix(type, "radar.early_fraud_warning.");
    if (is_warning || g_str_has_prefix(type, "charge.dispute."))
        return read_dispute(event, object, is_warning, &callback->dispute, err);
    if (!g_str_has_prefix(type, "checkout.session.") || !*stripe_attempt_id(object))
        return true;
    if (!stripe_read_session(arena, object, &callback->attempt, err))
        return false;
    if (callback->attempt.status == ATTEMPT_OPEN && strcmp(type, "checkout.session.async_payment_failed") == 0)
        callback->attempt.status = ATTEMPT_FAILED;
    return true;
}

enum verdict stripe_read_event(struct arena *arena, bytes body, bool is_live, struct callback *callback,
                               struct error *err) {
    const json_t *event = json_read_object(arena, body, err);
    if (!event)
        return CALLBACK_MALFORMED;
    if (json_is_true(json_object_get(event, "livemode")) != is_live ||
        json_is_string(json_object_get(event, "account"))) {
        error_set(err, "the event is from a connected account, or from another mode than ORDERLY_STRIPE_SECRET_KEY");
        return CALLBACK_UNVERIFIED;
    }
    return read_update(arena, event, callback, err) ? CALLBACK_VERIFIED : CALLBACK_MALFORMED;
}
