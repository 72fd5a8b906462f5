#include "common/domain/limits.h"
#include "services/payment-callback/providers/alipay/gateway.h"
#include "services/payment-callback/providers/json_reading.h"

bool alipay_read_yuan(const json_t *object, const char *key, int64_t *fen, struct error *err) {
    const char *text = json_text(object, key, MAX_CODE_LENGTH);
    *fen = 0;
    if (g_regex_match_simple("^[0-9]{1,9}(\\.[0-9]{1,2})?\\z", text, G_REGEX_RAW, 0)) {
        char *point = NULL;
        *fen = 100 * g_ascii_strtoll(text, &point, 10);
        if (*point)
            *fen += g_ascii_strtoll(point + 1, NULL, 10) * (point[2] ? 1 : 10);
    }
    return *fen > 0 || error_set(err, "%s must be yuan, such as \"12.30\"", key);
}

bool alipay_read_trade(struct arena *arena, const json_t *trade, struct attempt_update *update, struct error *err) {
    /* A trade also closes once it is refunded in full, which unpays nothing here. */
    static const struct status_name statuses[] = {{"WAIT_BUYER_PAY", ATTEMPT_OPEN},
                                                  {"TRADE_CLOSED", ATTEMPT_CLOSED},
                                                  {"TRADE_SUCCESS", ATTEMPT_PAID},
                                                  {"TRADE_FINISHED", ATTEMPT_PAID},
                                                  {0}};
    *update = (struct attempt_update){.pay_url = ""};
    if (!json_read_name(trade, "out_trade_no", &update->id, err) ||
        !json_read_status(trade, "trade_status", statuses, &update->status, err))
        return false;
    if (update->status != ATTEMPT_PAID)
        return true;
    struct charge charge = {.currency = "CNY"};
    if (!json_read_name(trade, "trade_no", &charge.reference, err) ||
        !alipay_read_yuan(trade, "total_amount", &charge.amount, err))
        return false;
    LIST_ADD(arena, update->charges, charge);
    return true;
}

/* The notice of a refund comes to the same URL, and can have a paid status. */
static bool is_about_a_refund(const json_t *notice) {
    for (const char *const *key = (const char *const[]){"out_biz_no", "gmt_refund", "refund_fee", NULL}; *key; key++)
        if (json_string_length(json_object_get(notice, *key)) > 0)
            return true;
    return false;
}

/* It comes once the money has gone, and gives only the total so far. */
static void read_refund(const json_t *notice, struct refund_update *update) {
    struct refund_update read = {.status = REFUND_SUCCEEDED,
                                 .reason = "",
                                 .charge.payment_id = json_text(notice, "out_trade_no", MAX_NAME_LENGTH)};
    struct error ignored;
    if (json_read_name(notice, "out_biz_no", &read.id, &ignored) &&
        json_read_name(notice, "trade_no", &read.charge.reference, &ignored) &&
        alipay_read_yuan(notice, "refund_fee", &read.refunded_in_all, &ignored))
        *update = read;
}

enum verdict alipay_read_notice(struct arena *arena, const struct alipay *alipay, const json_t *notice,
                                struct callback *callback, struct error *err) {
    if (!json_says(notice, "app_id", alipay->app_id) || !json_says(notice, "seller_id", alipay->seller_id)) {
        error_set(err, "the notice is not for ORDERLY_ALIPAY_APP_ID and ORDERLY_ALIPAY_SELLER_ID");
        return CALLBACK_UNVERIFIED;
    }
    if (!json_read_name(notice, "notify_id", &callback->id, err))
        return CALLBACK_MALFORMED;
    if (is_about_a_refund(notice)) {
        read_refund(notice, &callback->refund);
        return CALLBACK_VERIFIED;
    }
    return alipay_read_trade(arena, notice, &callback->attempt, err) ? CALLBACK_VERIFIED : CALLBACK_MALFORMED;
}
