#include "tools/operations/reconcile/bill/layout.h"

#include <string.h>

static const struct layout generic = {
    .columns = {[FIELD_TYPE] = {"type"},
                [FIELD_TIME] = {"at"},
                [FIELD_PAYMENT_ID] = {"payment_id"},
                [FIELD_REFUND_ID] = {"refund_id"},
                [FIELD_REFERENCE] = {"reference"},
                [FIELD_AMOUNT] = {"amount"},
                [FIELD_CURRENCY] = {"currency"}},
    .types = {{"charge", MOVEMENT_CHARGE}, {"refund", MOVEMENT_REFUND}, {"bounce", MOVEMENT_BOUNCE}},
    .counts_minor_units = true,
    .ending = ENDING_END_ROW,
};

/* `gross` and `currency` are what the shop is paid in, which need not be what the buyer paid. */
static const struct layout stripe = {
    .columns = {[FIELD_TYPE] = {"reporting_category"},
                [FIELD_TIME] = {"created", "created_utc"},
                [FIELD_REFERENCE] = {"payment_intent_id"},
                [FIELD_AMOUNT] = {"customer_facing_amount"},
                [FIELD_CURRENCY] = {"customer_facing_currency"},
                [FIELD_SOURCE] = {"source_id"}},
    .types = {{"charge", MOVEMENT_CHARGE}, {"refund", MOVEMENT_REFUND}, {"refund_failure", MOVEMENT_BOUNCE}},
    .has_further_types = true,
};

static const struct layout alipay = {
    .columns = {[FIELD_TYPE] = {"业务类型"},
                [FIELD_TIME] = {"完成时间"},
                [FIELD_PAYMENT_ID] = {"商户订单号"},
                [FIELD_REFUND_ID] = {"退款批次号/请求号"},
                [FIELD_REFERENCE] = {"支付宝交易号"},
                [FIELD_AMOUNT] = {"订单金额（元）", "订单金额"}},
    .types = {{"交易", MOVEMENT_CHARGE}, {"退款", MOVEMENT_REFUND}},
    .currency = "CNY",
    .ending = ENDING_COMMENTS,
};

/* 应结订单金额 and 退款金额 leave out coupons. */
static const struct layout wechat = {
    .columns = {[FIELD_TYPE] = {"交易状态"},
                [FIELD_TIME] = {"交易时间"},
                [FIELD_PAYMENT_ID] = {"商户订单号"},
                [FIELD_REFUND_ID] = {"商户退款单号"},
                [FIELD_REFERENCE] = {"微信订单号"},
                [FIELD_AMOUNT] = {"订单金额"},
                [FIELD_REFUND_AMOUNT] = {"申请退款金额"},
                [FIELD_CURRENCY] = {"货币种类"}},
    .types = {{"SUCCESS", MOVEMENT_CHARGE}, {"REFUND", MOVEMENT_REFUND}, {"REVOKED", MOVEMENT_OTHER}},
    .ending = ENDING_SUMMARY,
};

static const struct bill_kind kinds[] = {
    {"generic", 0, .layout = &generic},
    {"stripe", 0, .lacks_our_ids = true, .lists_failed_refunds = true, .layout = &stripe},
    {"alipay", 8, .layout = &alipay},
    {"wechat", 8, .lists_failed_refunds = true, .layout = &wechat},
};

const struct bill_kind *bill_kind_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return &kinds[0];
}

int64_t bill_day_of(const struct bill_kind *kind, int64_t time) {
    return time - (time + HOURS(kind->utc_offset_hours)) % DAYS(1);
}

struct short_text bill_date_of(const struct bill_kind *kind, int64_t time) {
    struct short_text date = time_format(time + HOURS(kind->utc_offset_hours));
    date.text[strlen("YYYY-MM-DD")] = '\0';
    return date;
}
