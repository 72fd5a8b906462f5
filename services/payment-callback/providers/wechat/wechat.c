/* WeChat Pay's API v3, for a direct merchant. A charge's reference is its transaction_id. */
#include "common/domain/limits.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/wechat/api.h"

#define REFUNDS "/v3/refund/domestic/refunds"

static const char *app_id, *merchant_id, *private_key, *serial, *api_keys, *public_keys, *public_key_ids, *api_urls;
static int64_t rate;

static const struct setting settings[] = {
    {"ORDERLY_WECHAT_APP_ID", SETTING_TEXT, &app_id, "",
     .help = "The `appid` that is bound to the merchant, or up to four separated by commas. The first is for requests "
             "that name none."},
    {"ORDERLY_WECHAT_MERCHANT_ID", SETTING_TEXT, &merchant_id, "", .help = "The `mchid`."},
    {"ORDERLY_WECHAT_PRIVATE_KEY", SETTING_SECRET, &private_key, "",
     .help = "Turns WeChat Pay on: the merchant's private key, `apiclient_key.pem`."},
    {"ORDERLY_WECHAT_CERT_SERIAL", SETTING_TEXT, &serial, "", .help = "The serial number of that key's certificate."},
    {"ORDERLY_WECHAT_API_V3_KEY", SETTING_SECRET, &api_keys, "",
     .help = "The APIv3 key, which decrypts callbacks, or up to four separated by commas."},
    {"ORDERLY_WECHAT_PUBLIC_KEY", SETTING_SECRET, &public_keys, "",
     .help = "WeChat Pay's public key. Several may follow each other. Without one, platform certificates are fetched."},
    {"ORDERLY_WECHAT_PUBLIC_KEY_ID", SETTING_TEXT, &public_key_ids, "",
     .help = "The `PUB_KEY_ID_…` of each public key, in order and separated by commas. Certificates need none."},
    {"ORDERLY_WECHAT_API_URL", SETTING_TEXT, &api_urls, "https://api.mch.weixin.qq.com,https://api2.mch.weixin.qq.com",
     .help = "Where WeChat Pay's API is. After a failure, the next in the list is tried."},
    {"ORDERLY_WECHAT_RATE", SETTING_NUMBER, &rate, "0", 0, MAX_RATE,
     .help = "The new payments a second that WeChat Pay takes from all replicas; 0 for no limit."},
    {0},
};

const struct http_call *wechat_call(struct call *call, const char *path, json_t *body) {
    const struct wechat *wechat = call->provider->settings;
    const int64_t failures = call->refund.id ? call->refund.schedule.failures : call->attempt.schedule.failures;
    const char *url = arena_printf(call->arena, "%s%s", wechat->urls.at[failures % wechat->urls.count], path);
    return wechat_request(call->arena, wechat, url, body ? json_dump_compact(call->arena, body) : NULL);
}

static bool has_code(struct wechat_reply answer, const char *code) {
    return strcmp(answer.code, code) == 0;
}

struct wechat_reply wechat_read_call_reply(struct call *call, const struct http_reply *reply) {
    const struct wechat_reply answer = wechat_read_reply(call->arena, call->provider->settings, reply);
    call->result.is_rate_limited = has_code(answer, "FREQUENCYLIMITED");
    return answer;
}

static const struct http_call *query_transaction(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return wechat_call(
            call,
            arena_printf(call->arena, WECHAT_TRANSACTIONS "/out-trade-no/%s?mchid=%s", call->attempt.id, merchant_id),
            NULL);
    const struct wechat_reply answer = wechat_read_call_reply(call, reply);
    if (!answer.has_worked)
        return call_end(call, has_code(answer, "ORDERNOTEXIST") ? OUTCOME_NOT_FOUND : OUTCOME_UNKNOWN, answer.cause);
    struct attempt_update *update = &call->result.attempt;
    struct error err;
    return call_end_if_read(
        call,
        wechat_read_transaction(call->arena, call->provider->settings, answer.content, update, &err) &&
            is_about(update->id, call->attempt.id, &err),
        &err);
}

static const struct http_call *close_transaction(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return wechat_call(call,
                           arena_printf(call->arena, WECHAT_TRANSACTIONS "/out-trade-no/%s/close", call->attempt.id),
                           json_pack("{ss}", "mchid", merchant_id));
    if (call->replies > 1)
        return query_transaction(call, reply);
    const struct wechat_reply answer = wechat_read_call_reply(call, reply);
    if (answer.has_worked)
        return call_end_with_attempt(call, ATTEMPT_CLOSED);
    return call->result.is_rate_limited ? call_end(call, OUTCOME_UNKNOWN, answer.cause) : query_transaction(call, NULL);
}

static const struct http_call *end_with_refund(struct call *call, struct wechat_reply answer) {
    if (!answer.has_worked)
        return call_end(call, OUTCOME_UNKNOWN, answer.cause);
    struct refund_update *update = &call->result.refund;
    struct error err;
    return call_end_if_read(
        call, wechat_read_refund(answer.content, "status", update, &err) && is_about(update->id, call->refund.id, &err),
        &err);
}

/* From services/refunddomestic/api_refunds.go in github.com/wechatpay-apiv3/wechatpay-go, without underscores. */
static const struct refund_code refund_codes[] = {
    {"SYSTEMERROR", REPEAT},          {"FREQUENCYLIMITED", REPEAT},
    {"NOTENOUGH", NEEDS_A_PERSON},    {"SIGNERROR", NEEDS_A_PERSON},
    {"MCHNOTEXISTS", NEEDS_A_PERSON}, {"NOAUTH", NEEDS_A_PERSON},
    {"USERACCOUNTABNORMAL", FINAL},   {"PARAMERROR", FINAL},
    {"RESOURCENOTEXISTS", FINAL},     {"INVALIDREQUEST", FINAL},
    {NULL, NEEDS_A_PERSON},
};

static const struct http_call *send_refund(struct call *call, const struct http_reply *reply) {
    const struct refund *refund = &call->refund;
    if (!reply)
        return wechat_call(call, REFUNDS,
                           json_pack("{ss ss ss s{sI sI ss}}", "out_trade_no", refund->payment_id, "out_refund_no",
                                     refund->id, "notify_url", call->provider->callback_url, "amount", "refund",
                                     (json_int_t)refund->amount, "total", (json_int_t)refund->charged, "currency",
                                     "CNY"));
    const struct wechat_reply answer = wechat_read_call_reply(call, reply);
    if (answer.is_signed && *answer.code)
        return call_end_as_refused(call, refund_codes, answer.code, answer.cause);
    return end_with_refund(call, answer);
}

static const struct http_call *query_refund(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return wechat_call(call, arena_printf(call->arena, REFUNDS "/%s", call->refund.id), NULL);
    const struct wechat_reply answer = wechat_read_call_reply(call, reply);
    return has_code(answer, "RESOURCENOTEXISTS") ? call_end(call, OUTCOME_NOT_FOUND, answer.cause)
                                                 : end_with_refund(call, answer);
}

/* 应结订单金额 and 退款金额 leave out coupons, but the older layout has no better than 总金额 and 退款金额. */
static const struct bill_format bill_format = {
    .name = "wechat",
    .utc_offset_hours = 8,
    .lists_failed_refunds = true,
    .columns = {[FIELD_TYPE] = {"交易状态"},
                [FIELD_TIME] = {"交易时间"},
                [FIELD_PAYMENT_ID] = {"商户订单号"},
                [FIELD_REFUND_ID] = {"商户退款单号"},
                [FIELD_REFERENCE] = {"微信订单号"},
                [FIELD_AMOUNT] = {"总金额", "订单金额"},
                [FIELD_REFUND_AMOUNT] = {"退款金额", "申请退款金额"},
                [FIELD_CURRENCY] = {"货币种类"},
                [FIELD_FEE] = {"手续费"}},
    .types = {{"SUCCESS", MOVEMENT_CHARGE}, {"REFUND", MOVEMENT_REFUND}, {"REVOKED", MOVEMENT_OTHER}},
    .ending = ENDING_SUMMARY,
    .count_names = {"总交易单数"},
    .has_loose_quotes = true,
};

static bool has_sha1(FILE *file, const char *expected) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    uint8_t block[BUFSIZ];
    rewind(file);
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        g_checksum_update(checksum, block, (gssize)size);
    return g_ascii_strcasecmp(g_checksum_get_string(checksum), expected) == 0;
}

/* The file comes unsigned, but the answer that gives its hash is signed. */
static bool fetch_bill(struct arena *arena, struct bill_download *bill, struct error *err) {
    const struct wechat *wechat = bill->provider->settings;
    const char *url =
        arena_printf(arena, "%s/v3/bill/tradebill?bill_date=%s&bill_type=ALL", wechat->urls.at[0], bill->date);
    const struct http_reply reply = http_client_fetch(bill->client, arena, wechat_request(arena, wechat, url, NULL));
    const struct wechat_reply answer = wechat_read_reply(arena, wechat, &reply);
    if (has_code(answer, "NOSTATEMENTEXIST")) {
        bill->state = BILL_EMPTY;
        return true;
    }
    if (has_code(answer, "STATEMENTCREATING"))
        return bill_refused(&reply, "it is not ready; WeChat Pay has it by 10:00 (UTC+8) on the next day", err);
    url = json_text(answer.content, "download_url", MAX_URL_LENGTH);
    if (!http_is_url(url))
        return bill_refused(&reply, answer.cause, err);
    return bill_fetch_file(arena, bill, *wechat_request(arena, wechat, url, NULL), err) &&
           (has_sha1(bill->file, json_text(answer.content, "hash_value", MAX_CODE_LENGTH)) ||
            error_set(err, "the file does not have the SHA-1 that WeChat Pay gave"));
}

static enum verdict verify_callback(const struct provider *provider, struct http_request *request, int64_t now,
                                    struct callback *callback, struct error *err) {
    const struct wechat_message message = {
        http_header(request, "Wechatpay-Serial"), http_header(request, "Wechatpay-Timestamp"),
        http_header(request, "Wechatpay-Nonce"), http_header(request, "Wechatpay-Signature"), request->body};
    if (!wechat_verify(&request->arena, provider->settings, message, now, err))
        return CALLBACK_UNVERIFIED;
    return wechat_read_event(&request->arena, provider->settings, request->body, callback, err);
}

static void refuse_callback(struct http_request *request, unsigned status, const char *detail) {
    const char *body = json_dump_compact(&request->arena, json_pack("{ss ss}", "code", "FAIL", "message", detail));
    http_respond(request, status, "application/json", HTTP_TEXT(body));
}

static bool read_urls(struct arena *arena, struct wechat *wechat, struct error *err) {
    char **texts = setting_read_list(arena, "ORDERLY_WECHAT_API_URL", api_urls, ".+", "a URL", err);
    for (char **text = texts; text && *text; text++) {
        const char *url = NULL;
        if (!setting_read_url(arena, "ORDERLY_WECHAT_API_URL", *text, &url, err))
            return false;
        LIST_ADD(arena, wechat->urls, url);
    }
    return texts != NULL;
}

static bool configure(struct arena *arena, struct provider *provider, struct error *err) {
    struct wechat *wechat = ARENA_NEW(arena, struct wechat, .merchant_id = merchant_id, .serial = serial,
                                      .trusted = arena_alloc(arena, sizeof(struct wechat_keys)));
    static const struct payment_method methods[] = {{METHOD(QR), NULL, HOURS(2)},
                                                    {METHOD(MOBILE_WEB), "client_ip", MINUTES(5)},
                                                    {METHOD(IN_APP), "openid", HOURS(2)},
                                                    {METHOD(APP), NULL, HOURS(2)}};
    memcpy(provider->methods, methods, sizeof methods);
    provider->rate = rate;
    provider->settings = wechat;
    wechat->private_key = rsa_read_private_key(arena, "ORDERLY_WECHAT_PRIVATE_KEY", private_key, err);
    if (!wechat->private_key || !wechat_read_keys(arena, provider, public_keys, public_key_ids, err) ||
        !read_urls(arena, wechat, err) ||
        !(wechat->app_ids = setting_read_list(arena, "ORDERLY_WECHAT_APP_ID", app_id, "\\w{1,32}",
                                              "the appid, such as wx1234567890abcdef", err)) ||
        !setting_matches("ORDERLY_WECHAT_MERCHANT_ID", merchant_id, "\\d{1,32}", "the mchid, in digits", err) ||
        !setting_matches("ORDERLY_WECHAT_CERT_SERIAL", serial, "[0-9A-Fa-f]{1,64}",
                         "the serial number of the merchant's certificate, in hexadecimal", err))
        return false;
    wechat->api_keys = setting_read_list(arena, "ORDERLY_WECHAT_API_V3_KEY", api_keys, "[!-~]{32}",
                                         "the APIv3 key, of 32 characters", err);
    return wechat->api_keys != NULL;
}

const struct provider_kind wechat_kind = {
    .name = "wechat",
    .title = "WeChat Pay",
    .settings = settings,
    .configure = configure,
    .needs_callback_url = true,
    .refund_query_delay = MINUTES(1),
    .gap_between_refunds = MINUTES(1),
    .create = wechat_create,
    .query = query_transaction,
    .close = close_transaction,
    .refund = send_refund,
    .query_refund = query_refund,
    .check = query_transaction,
    .bill_format = &bill_format,
    .fetch_bill = fetch_bill,
    .verify_callback = verify_callback,
    .acknowledge_callback = acknowledge_with_no_content,
    .refuse_callback = refuse_callback,
};
