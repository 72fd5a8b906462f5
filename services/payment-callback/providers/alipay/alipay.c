/* Alipay's classic gateway, for a page, a QR code, a phone's browser and an app. A charge's reference is its trade_no.
 */
#include "common/domain/limits.h"
#include "common/domain/money.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/alipay/gateway.h"
#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/json_reading.h"

#define PRECREATE "alipay.trade.precreate"
#define QUERY "alipay.trade.query"
#define CLOSE "alipay.trade.close"
#define REFUND "alipay.trade.refund"
#define QUERY_REFUND "alipay.trade.fastpay.refund.query"
#define QUERY_BILL "alipay.data.dataservice.bill.downloadurl.query"

#define MAX_FEN INT64_C(10000000000)
#define SHORTEST_TRADE SECONDS(90) /* Alipay wants a minute to be left when the buyer arrives */
#define CLOCK_MARGIN SECONDS(30)
#define LONGEST_GAP_BETWEEN_CLOSES SECONDS(10)

static const char *const actions[] = {"redirect", "qr", NULL};
static const char *app_id, *seller_id, *private_key, *public_keys, *app_cert, *root_cert, *api_url;
static const char *const qr_products[] = {"QR_CODE_OFFLINE", "FACE_TO_FACE_PAYMENT", NULL};
static int64_t action, qr_product, rate;

static const struct setting settings[] = {
    {"ORDERLY_ALIPAY_APP_ID", SETTING_TEXT, &app_id, "", .help = "The application's APPID."},
    {"ORDERLY_ALIPAY_SELLER_ID", SETTING_TEXT, &seller_id, "", .help = "The PID of the account that is paid, `2088…`."},
    {"ORDERLY_ALIPAY_PRIVATE_KEY", SETTING_SECRET, &private_key, "",
     .help = "Turns Alipay on: the application's RSA2 private key."},
    {"ORDERLY_ALIPAY_PUBLIC_KEY", SETTING_SECRET, &public_keys, "",
     .help = "Alipay's public key or, in certificate mode, its certificate. Several may follow each other."},
    {"ORDERLY_ALIPAY_APP_CERT", SETTING_SECRET, &app_cert, "",
     .help = "For certificate mode: the application's certificate."},
    {"ORDERLY_ALIPAY_ROOT_CERT", SETTING_SECRET, &root_cert, "",
     .help = "For certificate mode: Alipay's root certificates."},
    {"ORDERLY_ALIPAY_ACTION", SETTING_CHOICE, &action, "redirect", .choices = actions,
     .help = "Whether buyers who name no method pay on Alipay's page or scan a QR code."},
    {"ORDERLY_ALIPAY_QR_PRODUCT", SETTING_CHOICE, &qr_product, "QR_CODE_OFFLINE", .choices = qr_products,
     .help = "The product that your contract has for QR codes. Older ones have the second."},
    {"ORDERLY_ALIPAY_RATE", SETTING_NUMBER, &rate, "0", 0, MAX_RATE,
     .help = "The new payments a second that Alipay takes from all replicas; 0 for no limit."},
    {"ORDERLY_ALIPAY_API_URL", SETTING_TEXT, &api_url, "https://openapi.alipay.com/gateway.do",
     .help = "Where Alipay's gateway is."},
    {0},
};

static const struct http_call *request_for(struct call *call, const char *method, json_t *content) {
    return alipay_request(call->arena, call->provider->settings, (struct alipay_message){method, content});
}

static const struct http_call *request_about_trade(struct call *call, const char *method) {
    return request_for(call, method, json_pack("{ss}", "out_trade_no", call->attempt.id));
}

static struct alipay_reply read_reply(struct call *call, const char *method, const struct http_reply *reply) {
    const struct alipay_reply answer = alipay_read_reply(call->arena, call->provider->settings, method, reply);
    call->result.is_rate_limited = answer.is_rate_limit;
    return answer;
}

static bool has_worked(struct alipay_reply answer) {
    return json_says(answer.content, "code", "10000");
}

/* A signature does not tie an answer to its request, so the id has to. */
static bool has_worked_on(struct alipay_reply answer, const char *payment_id) {
    return has_worked(answer) && json_says(answer.content, "out_trade_no", payment_id);
}

static bool is_refused_as(struct alipay_reply answer, const char *sub_code) {
    return json_says(answer.content, "sub_code", sub_code);
}

static int64_t payable_until(const struct attempt *attempt) {
    return MAX(attempt->expires_at, attempt->called_at + SHORTEST_TRADE);
}

static const struct http_call *begin_trade(struct call *call) {
    const struct attempt *attempt = &call->attempt;
    if (strcmp(attempt->currency, "CNY") != 0 || attempt->amount > MAX_FEN)
        return call_end(call, OUTCOME_REFUSED, "Alipay takes only CNY, up to 100,000,000");
    struct alipay_message message = {.content = json_pack("{ss ss ss ss}", "out_trade_no", attempt->id, "total_amount",
                                                          money_format(attempt->amount, "CNY").text, "subject",
                                                          plain_title(call->arena, attempt), "time_expire",
                                                          china_time(call->arena, payable_until(attempt), ALIPAY_TIME)),
                                     .notify_url = call->provider->callback_url};
    const struct {
        const char *method, *product;
    } ways[] = {
        [METHOD(PAGE)] = {"alipay.trade.page.pay", "FAST_INSTANT_TRADE_PAY"},
        [METHOD(QR)] = {PRECREATE, qr_products[qr_product]},
        [METHOD(MOBILE_WEB)] = {"alipay.trade.wap.pay", "QUICK_WAP_WAY"},
        [METHOD(APP)] = {"alipay.trade.app.pay", "QUICK_MSECURITY_PAY"},
    };
    const struct alipay *alipay = call->provider->settings;
    const PaymentOptions__Method method = call_method(call);
    message.method = ways[method].method;
    json_object_set_new(message.content, "product_code", json_string(ways[method].product));
    if (method == METHOD(QR))
        return alipay_request(call->arena, alipay, message);
    if (method == METHOD(APP))
        return call_end_with_pay_url(
            call, json_dump_compact(call->arena, json_pack("{ss}", "order_string",
                                                           alipay_signed_query(call->arena, alipay, message))));
    message.return_url = attempt->return_url;
    if (method == METHOD(MOBILE_WEB) && *attempt->return_url)
        json_object_set_new(message.content, "quit_url", json_string(attempt->return_url));
    return call_end_with_pay_url(
        call, arena_printf(call->arena, "%s?%s", alipay->url, alipay_signed_query(call->arena, alipay, message)));
}

static const struct http_call *create_trade(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return begin_trade(call);
    const struct alipay_reply answer = read_reply(call, PRECREATE, reply);
    const char *qr_code = json_text(answer.content, "qr_code", MAX_URL_LENGTH);
    if (has_worked_on(answer, call->attempt.id) && *qr_code)
        return call_end_with_pay_url(call, qr_code);
    const bool is_refused = json_text(answer.content, "code", MAX_CODE_LENGTH)[0] == '4' && !answer.is_rate_limit &&
                            !is_refused_as(answer, "ACQ.SYSTEM_ERROR");
    return call_end(call, is_refused ? OUTCOME_REFUSED : OUTCOME_UNKNOWN, answer.cause);
}

/* A trade exists only once the buyer has logged in or scanned. Until its deadline, a link without one can be paid. */
static const struct http_call *end_without_trade(struct call *call, struct alipay_reply answer) {
    const int64_t left = payable_until(&call->attempt) + CLOCK_MARGIN - call->now;
    if (left <= 0)
        return call_end_with_attempt(call, ATTEMPT_CLOSED);
    if (call->result.operation == OPERATION_CLOSE)
        call->result.wait = MIN(left, LONGEST_GAP_BETWEEN_CLOSES);
    return call_end(call, OUTCOME_NOT_FOUND, answer.cause);
}

static const struct http_call *query_trade(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_about_trade(call, QUERY);
    const struct alipay_reply answer = read_reply(call, QUERY, reply);
    struct error err;
    if (is_refused_as(answer, "ACQ.TRADE_NOT_EXIST"))
        return end_without_trade(call, answer);
    if (!has_worked_on(answer, call->attempt.id))
        return call_end(call, OUTCOME_UNKNOWN, answer.cause);
    return call_end_if_read(call, alipay_read_trade(call->arena, answer.content, &call->result.attempt, &err), &err);
}

/* Not alipay.trade.cancel, which would refund a paid trade. */
static const struct http_call *close_trade(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_about_trade(call, CLOSE);
    if (call->replies > 1)
        return query_trade(call, reply);
    const struct alipay_reply answer = read_reply(call, CLOSE, reply);
    if (has_worked_on(answer, call->attempt.id))
        return call_end_with_attempt(call, ATTEMPT_CLOSED);
    if (is_refused_as(answer, "ACQ.TRADE_NOT_EXIST"))
        return end_without_trade(call, answer);
    return answer.is_rate_limit ? call_end(call, OUTCOME_UNKNOWN, answer.cause) : query_trade(call, NULL);
}

static const struct http_call *send_refund(struct call *call, const struct http_reply *reply) {
    const struct refund *refund = &call->refund;
    if (!reply)
        return request_for(call, REFUND,
                           json_pack("{ss ss ss}", "out_trade_no", refund->payment_id, "out_request_no", refund->id,
                                     "refund_amount", money_format(refund->amount, "CNY").text));
    const struct alipay_reply answer = read_reply(call, REFUND, reply);
    if (has_worked_on(answer, refund->payment_id))
        return call_end_with_refund(call,
                                    json_says(answer.content, "fund_change", "Y") ? REFUND_SUCCEEDED : REFUND_PENDING);
    const char *code = json_text(answer.content, "sub_code", MAX_CODE_LENGTH);
    if (json_text(answer.content, "code", MAX_CODE_LENGTH)[0] != '4' || answer.is_rate_limit)
        return call_end(call, OUTCOME_UNKNOWN, answer.cause);
    return call_end_as_refused(call, alipay_refund_codes, code, answer.cause);
}

static const struct http_call *query_refund(struct call *call, const struct http_reply *reply) {
    const struct refund *refund = &call->refund;
    if (!reply)
        return request_for(call, QUERY_REFUND,
                           json_pack("{ss ss}", "out_trade_no", refund->payment_id, "out_request_no", refund->id));
    const struct alipay_reply answer = read_reply(call, QUERY_REFUND, reply);
    if (!has_worked(answer))
        return call_end(call, OUTCOME_UNKNOWN, answer.cause);
    if (!json_says(answer.content, "refund_status", "REFUND_SUCCESS"))
        return call_end(call, OUTCOME_NOT_FOUND, answer.cause);
    struct refund_update *update = &call->result.refund;
    struct error err;
    *update = (struct refund_update){json_text(answer.content, "out_request_no", MAX_NAME_LENGTH), REFUND_SUCCEEDED,
                                     .reason = ""};
    const bool has_amount = json_object_get(answer.content, "refund_amount") != NULL;
    return call_end_if_read(
        call,
        is_about(update->id, refund->id, &err) &&
            (!has_amount || alipay_read_yuan(answer.content, "refund_amount", &update->amount, &err)),
        &err);
}

static const struct bill_format bill_format = {
    .name = "alipay",
    .example_file = "bill.zip",
    .utc_offset_hours = 8,
    .columns = {[FIELD_TYPE] = {"业务类型"},
                [FIELD_TIME] = {"完成时间"},
                [FIELD_PAYMENT_ID] = {"商户订单号"},
                [FIELD_REFUND_ID] = {"退款批次号/请求号"},
                [FIELD_REFERENCE] = {"支付宝交易号"},
                [FIELD_AMOUNT] = {"订单金额（元）", "订单金额"},
                [FIELD_FEE] = {"服务费（元）", "服务费"}},
    .types = {{"交易", MOVEMENT_CHARGE}, {"退款", MOVEMENT_REFUND}},
    .currency = "CNY",
    .ending = ENDING_COMMENTS,
    .count_names = {"#交易合计", "#退款合计"},
    .count_unit = "笔",
    .has_loose_quotes = true,
};

static bool says_of_bill(struct alipay_reply answer, const char *code) {
    const char *sub_code = json_text(answer.content, "sub_code", MAX_CODE_LENGTH), *dot = strchr(sub_code, '.');
    return json_says(answer.content, "bill_file_code", code) || g_ascii_strcasecmp(dot ? dot + 1 : sub_code, code) == 0;
}

/* The link lasts only 30 seconds, so even a refusal is worth another try with a new one. */
static bool download(struct arena *arena, struct bill_download *bill, const char *url, struct error *err) {
    if (!http_is_secure_url(url)) /* Alipay writes http, and serves both */
        url = arena_printf(arena, "https%s", strchr(url, ':'));
    const bool is_fetched = bill_fetch_file(arena, bill, (struct http_call){"GET", url}, err);
    err->kind = ERROR_OUTAGE;
    return is_fetched;
}

static bool fetch_bill(struct arena *arena, struct bill_download *bill, struct error *err) {
    const struct alipay *alipay = bill->provider->settings;
    const struct alipay_message message = {QUERY_BILL,
                                           json_pack("{ss ss}", "bill_type", "trade", "bill_date", bill->date)};
    const struct http_reply reply = http_client_fetch(bill->client, arena, alipay_request(arena, alipay, message));
    const struct alipay_reply answer = alipay_read_reply(arena, alipay, QUERY_BILL, &reply);
    const char *url = json_text(answer.content, "bill_download_url", MAX_URL_LENGTH);
    if (says_of_bill(answer, "EMPTY_DATA_WITH_BILL_FILE") || says_of_bill(answer, "NO_BILL_DATA"))
        bill->state = BILL_EMPTY;
    else if (says_of_bill(answer, "BILL_NOT_EXIST"))
        bill->state = BILL_ABSENT;
    else if (has_worked(answer) && http_is_url(url))
        return download(arena, bill, url, err);
    else
        return bill_refused(&reply, answer.cause, err);
    return true;
}

/* Notices have no age limit, so only their id stops a replay. */
static enum verdict verify_callback(const struct provider *provider, struct http_request *request,
                                    G_GNUC_UNUSED int64_t now, struct callback *callback, struct error *err) {
    const json_t *notice = alipay_verify_notice(&request->arena, provider->settings, request->body, err);
    return notice ? alipay_read_notice(&request->arena, provider->settings, notice, callback, err)
                  : CALLBACK_UNVERIFIED;
}

static void acknowledge_callback(struct http_request *request) {
    http_respond(request, 200, "text/plain", HTTP_TEXT("success"));
}

static bool configure(struct arena *arena, struct provider *provider, struct error *err) {
    struct alipay *alipay = ARENA_NEW(arena, struct alipay, .app_id = app_id, .seller_id = seller_id);
    const struct payment_method page = {METHOD(PAGE), .lifetime = DAYS(14)}, qr = {METHOD(QR), .lifetime = HOURS(2)};
    const bool prefers_qr = strcmp(actions[action], "qr") == 0;
    provider->methods[prefers_qr] = page;
    provider->methods[!prefers_qr] = qr;
    provider->methods[2] = (struct payment_method){METHOD(MOBILE_WEB), .lifetime = DAYS(14)};
    provider->methods[3] = (struct payment_method){METHOD(APP), .lifetime = DAYS(14)};
    provider->rate = rate;
    provider->settings = alipay;
    alipay->private_key = rsa_read_private_key(arena, "ORDERLY_ALIPAY_PRIVATE_KEY", private_key, err);
    const bool is_read =
        alipay->private_key &&
        rsa_read_trusted_keys(arena, "ORDERLY_ALIPAY_PUBLIC_KEY", public_keys, alipay->private_key, &alipay->trusted,
                              err) &&
        alipay_name_certificates(arena, alipay, app_cert, root_cert, err) &&
        setting_matches("ORDERLY_ALIPAY_APP_ID", app_id, "\\d{1,32}", "the application's APPID, in digits", err) &&
        setting_matches("ORDERLY_ALIPAY_SELLER_ID", seller_id, "2088\\d{12}",
                        "the account's PID, 16 digits that begin with 2088", err) &&
        setting_read_url(arena, "ORDERLY_ALIPAY_API_URL", api_url, &alipay->url, err);
    provider_note_expiry(provider, "ORDERLY_ALIPAY_PUBLIC_KEY", rsa_keys_expire_at(alipay->trusted));
    if (alipay->app_cert_expires_at)
        provider_note_expiry(provider, "ORDERLY_ALIPAY_APP_CERT", alipay->app_cert_expires_at);
    return is_read;
}

const struct provider_kind alipay_kind = {
    .name = "alipay",
    .title = "Alipay",
    .settings = settings,
    .configure = configure,
    .needs_callback_url = true,
    .refund_query_delay = SECONDS(10),
    .create = create_trade,
    .query = query_trade,
    .close = close_trade,
    .refund = send_refund,
    .query_refund = query_refund,
    .check = query_trade,
    .bill_format = &bill_format,
    .fetch_bill = fetch_bill,
    .verify_callback = verify_callback,
    .acknowledge_callback = acknowledge_callback,
};
