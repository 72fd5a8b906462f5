#include "common/domain/limits.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/wechat/api.h"

static bool is_ours(const struct wechat *wechat, const json_t *object, bool has_app, struct error *err) {
    return (json_says(object, "mchid", wechat->merchant_id) &&
            (!has_app ||
             g_strv_contains((const char *const *)wechat->app_ids, json_text(object, "appid", MAX_NAME_LENGTH)))) ||
           error_set(err, "it is not for ORDERLY_WECHAT_MERCHANT_ID and ORDERLY_WECHAT_APP_ID");
}

bool wechat_read_transaction(struct arena *arena, const struct wechat *wechat, const json_t *transaction,
                             struct attempt_update *update, struct error *err) {
    *update = (struct attempt_update){.status = ATTEMPT_OPEN, .pay_url = ""};
    const char *state = NULL;
    if (!json_read_name(transaction, "out_trade_no", &update->id, err) ||
        !json_read_name(transaction, "trade_state", &state, err))
        return false;
    if (strcmp(state, "CLOSED") == 0)
        update->status = ATTEMPT_CLOSED;
    if (strcmp(state, "SUCCESS") != 0 && strcmp(state, "REFUND") != 0) /* what is being refunded was paid */
        return true;

    const json_t *amount = json_object_get(transaction, "amount");
    struct charge charge = {.currency = "CNY"};
    if (json_object_get(amount, "currency") && !json_says(amount, "currency", "CNY"))
        return error_set(err, "currency must be CNY");
    /* Not payer_total, which a coupon lowers. */
    if (!is_ours(wechat, transaction, true, err) || !json_read_amount(amount, "total", &charge.amount, err) ||
        !json_read_name(transaction, "transaction_id", &charge.reference, err))
        return false;
    update->status = ATTEMPT_PAID;
    LIST_ADD(arena, update->charges, charge);
    return true;
}

bool wechat_read_refund(const json_t *refund, const char *status_key, struct refund_update *update, struct error *err) {
    static const struct status_name statuses[] = {{"PROCESSING", REFUND_PENDING},
                                                  {"ABNORMAL", REFUND_PENDING},
                                                  {"SUCCESS", REFUND_SUCCEEDED},
                                                  {"CLOSED", REFUND_FAILED},
                                                  {0}};
    *update = (struct refund_update){.needs_attention = json_says(refund, status_key, "ABNORMAL"),
                                     .reason = "",
                                     .charge = {json_text(refund, "transaction_id", MAX_NAME_LENGTH), ""}};
    return json_read_status(refund, status_key, statuses, &update->status, err) &&
           json_read_name(refund, "out_refund_no", &update->id, err) &&
           json_read_amount(json_object_get(refund, "amount"), "refund", &update->amount, err);
}

enum verdict wechat_read_event(struct arena *arena, const struct wechat *wechat, bytes body, struct callback *callback,
                               struct error *err) {
    const json_t *event = json_read_object(arena, body, err);
    const char *type = NULL;
    if (!event || !json_read_name(event, "id", &callback->id, err) || !json_read_name(event, "event_type", &type, err))
        return CALLBACK_MALFORMED;
    const bool is_payment = strcmp(type, "TRANSACTION.SUCCESS") == 0;
    if (!is_payment && !g_str_has_prefix(type, "REFUND."))
        return CALLBACK_VERIFIED;
    const bytes plain = wechat_decrypt(arena, wechat, json_object_get(event, "resource"), err);
    const json_t *resource = plain.data ? json_read_object(arena, plain, err) : NULL;
    if (!resource || !is_ours(wechat, resource, is_payment, err))
        return CALLBACK_UNVERIFIED;
    const bool is_read = is_payment ? wechat_read_transaction(arena, wechat, resource, &callback->attempt, err)
                                    : wechat_read_refund(resource, "refund_status", &callback->refund, err);
    return is_read ? CALLBACK_VERIFIED : CALLBACK_MALFORMED;
}
