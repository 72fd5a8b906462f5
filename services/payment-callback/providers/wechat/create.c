/* Opens a transaction for a QR code (Native), a phone's browser (H5), WeChat's own browser and mini-programs (JSAPI),
 * or an app. */
#include "common/domain/limits.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/wechat/api.h"

static const struct {
    const char *path, *answer;
} ways[] = {
    [METHOD(QR)] = {WECHAT_TRANSACTIONS "/native", "code_url"},
    [METHOD(MOBILE_WEB)] = {WECHAT_TRANSACTIONS "/h5", "h5_url"},
    [METHOD(IN_APP)] = {WECHAT_TRANSACTIONS "/jsapi", "prepay_id"},
    [METHOD(APP)] = {WECHAT_TRANSACTIONS "/app", "prepay_id"},
};

static json_t *describe_transaction(const struct call *call, const char *app_id) {
    const struct wechat *wechat = call->provider->settings;
    const struct attempt *attempt = &call->attempt;
    json_t *body =
        json_pack("{ss ss ss ss ss ss s{sI ss}}", "appid", app_id, "mchid", wechat->merchant_id, "description",
                  plain_title(call->arena, attempt), "out_trade_no", attempt->id, "time_expire",
                  china_time(call->arena, attempt->expires_at, "%Y-%m-%dT%H:%M:%S+08:00"), "notify_url",
                  call->provider->callback_url, "amount", "total", (json_int_t)attempt->amount, "currency", "CNY");
    if (attempt->method == METHOD(MOBILE_WEB))
        json_object_set_new(
            body, "scene_info",
            json_pack("{ss s{ss}}", "payer_client_ip", attempt->options->client_ip, "h5_info", "type", "Wap"));
    if (attempt->method == METHOD(IN_APP))
        json_object_set_new(body, "payer", json_pack("{ss}", "openid", attempt->options->openid));
    return body;
}

/* Under the names that WeChat's own functions take. */
static json_t *sign_invocation(const struct call *call, const char *app_id, const char *prepay_id) {
    const struct wechat *wechat = call->provider->settings;
    const struct wechat_stamp stamp = wechat_new_stamp(call->arena);
    const bool is_app = call->attempt.method == METHOD(APP);
    const char *package = is_app ? prepay_id : arena_printf(call->arena, "prepay_id=%s", prepay_id);
    const char *signature =
        rsa_sign(call->arena, wechat->private_key,
                 arena_printf(call->arena, "%s\n%s\n%s\n%s\n", app_id, stamp.timestamp, stamp.nonce, package));
    if (is_app)
        return json_pack("{ss ss ss ss ss ss ss}", "appid", app_id, "partnerid", wechat->merchant_id, "prepayid",
                         prepay_id, "package", "Sign=WXPay", "noncestr", stamp.nonce, "timestamp", stamp.timestamp,
                         "sign", signature);
    return json_pack("{ss ss ss ss ss ss}", "appId", app_id, "timeStamp", stamp.timestamp, "nonceStr", stamp.nonce,
                     "package", package, "signType", "RSA", "paySign", signature);
}

static const char *means_to_pay(const struct call *call, const char *app_id, const char *given) {
    if (strcmp(action_of(call_method(call)), "invoke") == 0)
        return json_dump_compact(call->arena, sign_invocation(call, app_id, given));
    GString *url = g_string_append(arena_string(call->arena), given);
    if (call->attempt.method == METHOD(MOBILE_WEB))
        form_add(url, "redirect_url", call->attempt.return_url);
    return url->str;
}

/* Repeating it kills the earlier code_url, which is safe because it is repeated only while none is known. */
const struct http_call *wechat_create(struct call *call, const struct http_reply *reply) {
    const struct wechat *wechat = call->provider->settings;
    const char *app_id = *call->attempt.options->app_id ? call->attempt.options->app_id : wechat->app_ids[0];
    if (strcmp(call->attempt.currency, "CNY") != 0)
        return call_end(call, OUTCOME_REFUSED, "WeChat Pay takes only CNY");
    if (!g_strv_contains((const char *const *)wechat->app_ids, app_id))
        return call_end(call, OUTCOME_REFUSED, "the app_id is not in ORDERLY_WECHAT_APP_ID");
    if (!reply)
        return wechat_call(call, ways[call_method(call)].path, describe_transaction(call, app_id));
    const struct wechat_reply answer = wechat_read_call_reply(call, reply);
    const char *given = json_text(answer.content, ways[call_method(call)].answer, MAX_URL_LENGTH);
    if (*given && (call->attempt.method != METHOD(MOBILE_WEB) || http_is_url(given)))
        return call_end_with_pay_url(call, means_to_pay(call, app_id, given));
    const bool is_refused = reply->status / 100 == 4 && *answer.code && !call->result.is_rate_limited &&
                            strcmp(answer.code, "SYSTEMERROR") != 0;
    return call_end(call, is_refused ? OUTCOME_REFUSED : OUTCOME_UNKNOWN, answer.cause);
}
