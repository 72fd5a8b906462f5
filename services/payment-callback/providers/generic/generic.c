/* Providers that speak Orderly's own protocol, which docs/payments.md defines. */
#include "common/domain/ids.h"
#include "common/http/signature.h"
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/generic/parse.h"

struct generic {
    const char *url, *authorization;
    struct webhook_keys keys;
};

static const struct http_call *request_for(struct call *call, const char *method, const char *collection,
                                           const char *id, const char *suffix, const char *body) {
    const struct generic *generic = call->provider->settings;
    return ARENA_NEW(
        call->arena, struct http_call, .method = method,
        .url = arena_printf(call->arena, "%s/v1/%s/%s%s", generic->url, collection, id, suffix),
        .headers = {generic->authorization, "Accept: application/json", body ? "Content-Type: application/json" : NULL},
        .body = body);
}

static const struct http_call *end_as(struct call *call, enum outcome outcome, const struct http_reply *reply) {
    const char *code = generic_parse_error_code(call->arena, reply->body);
    return call_end(call, outcome, arena_printf(call->arena, "HTTP %ld%s%s", reply->status, *code ? " " : "", code));
}

/* Reads the payment or the refund that the call is about. */
static const struct http_call *end_with_update(struct call *call, const struct http_reply *reply) {
    if (reply->status != 200 && reply->status != 201)
        return end_as(call, OUTCOME_UNKNOWN, reply);
    struct result *result = &call->result;
    struct error err;
    const bool is_usable =
        call->refund.id ? generic_parse_refund(call->arena, reply->body, call->refund.id, &result->refund, &err)
                        : generic_parse_payment(call->arena, reply->body, call->attempt.id,
                                                action_of(call->provider->methods[0].method), &result->attempt, &err);
    return call_end_if_read(call, is_usable, &err);
}

/* A bare 404 could come from a proxy, or from a wrong base URL. */
static const struct http_call *end_query(struct call *call, const struct http_reply *reply, const char *missing) {
    if (reply->status == 404 && strcmp(generic_parse_error_code(call->arena, reply->body), missing) == 0)
        return end_as(call, OUTCOME_NOT_FOUND, reply);
    return end_with_update(call, reply);
}

static const char *describe_attempt(struct arena *arena, const struct attempt *attempt) {
    return json_dump_compact(arena, json_pack("{ss sI ss ss ss* ss}", "order_id", id_format(arena, attempt->order_id),
                                              "amount", (json_int_t)attempt->amount, "currency", attempt->currency,
                                              "description", attempt->description, "return_url",
                                              *attempt->return_url ? attempt->return_url : NULL, "expires_at",
                                              time_format(attempt->expires_at).text));
}

static const char *describe_refund(struct arena *arena, const struct refund *refund) {
    return json_dump_compact(arena, json_pack("{ss ss sI ss}", "payment_id", refund->payment_id, "reference",
                                              refund->reference, "amount", (json_int_t)refund->amount, "currency",
                                              refund->currency));
}

static const struct http_call *create_payment(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_for(call, "PUT", "payments", call->attempt.id, "",
                           describe_attempt(call->arena, &call->attempt));
    if (reply->status / 100 == 4 && reply->status != 408 && reply->status != 429)
        return end_as(call, OUTCOME_REFUSED, reply);
    end_with_update(call, reply);
    struct result *result = &call->result;
    if (result->outcome == OUTCOME_ANSWERED && result->attempt.status == ATTEMPT_OPEN && !*result->attempt.pay_url)
        return call_end(call, OUTCOME_REFUSED, "the reply has no usable pay_url");
    return NULL;
}

static const struct http_call *query_payment(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_for(call, "GET", "payments", call->attempt.id, "", NULL);
    return end_query(call, reply, "unknown_payment");
}

static const struct http_call *close_payment(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_for(call, "POST", "payments", call->attempt.id, "/close", "{}");
    return end_with_update(call, reply);
}

static const struct http_call *send_refund(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_for(call, "PUT", "refunds", call->refund.id, "", describe_refund(call->arena, &call->refund));
    return reply->status == 422 ? end_as(call, OUTCOME_REFUSED, reply) : end_with_update(call, reply);
}

static const struct http_call *query_refund(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return request_for(call, "GET", "refunds", call->refund.id, "", NULL);
    return end_query(call, reply, "unknown_refund");
}

static const struct bill_format bill_format = {
    .name = "generic",
    .columns = {[FIELD_TYPE] = {"type"},
                [FIELD_TIME] = {"at"},
                [FIELD_PAYMENT_ID] = {"payment_id"},
                [FIELD_REFUND_ID] = {"refund_id"},
                [FIELD_REFERENCE] = {"reference"},
                [FIELD_AMOUNT] = {"amount"},
                [FIELD_CURRENCY] = {"currency"},
                [FIELD_FEE] = {"fee"}},
    .types = {{"charge", MOVEMENT_CHARGE},
              {"refund", MOVEMENT_REFUND},
              {"bounce", MOVEMENT_BOUNCE},
              {"dispute", MOVEMENT_DISPUTE},
              {"dispute_reversal", MOVEMENT_REVERSAL}},
    .counts_minor_units = true,
    .ending = ENDING_END_ROW,
    .count_names = {"end"},
};

static bool fetch_bill(struct arena *arena, struct bill_download *bill, struct error *err) {
    const struct generic *generic = bill->provider->settings;
    const struct http_call request = {"GET", arena_printf(arena, "%s/v1/bills/%s", generic->url, bill->date),
                                      .headers = {generic->authorization, "Accept: text/csv"}};
    return bill_fetch_file(arena, bill, request, err);
}

static enum verdict verify_callback(const struct provider *provider, struct http_request *request, int64_t now,
                                    struct callback *callback, struct error *err) {
    const struct generic *generic = provider->settings;
    const struct webhook webhook = {http_header(request, "webhook-id"), http_header(request, "webhook-timestamp"),
                                    http_header(request, "webhook-signature"), request->body};
    if (!webhook_verify(&generic->keys, &webhook, now, err))
        return CALLBACK_UNVERIFIED;
    callback->id = arena_text(&request->arena, webhook.id);
    return generic_parse_event(&request->arena, request->body, action_of(provider->methods[0].method), callback, err)
               ? CALLBACK_VERIFIED
               : CALLBACK_MALFORMED;
}

/* Its settings are ORDERLY_PROVIDER_<NAME>_*, so it loads them itself. */
static bool configure(struct arena *arena, struct provider *provider, struct error *err) {
    static const char *const actions[] = {"redirect", "qr", NULL};
    g_autofree char *name = g_ascii_strup(provider->name, -1);
    const char *prefix = arena_printf(arena, "ORDERLY_PROVIDER_%s", name);
    const char *url = NULL, *api_key = NULL, *secrets = NULL;
    int64_t action = 0;
    const struct setting settings[] = {
        {arena_printf(arena, "%s_URL", prefix), SETTING_TEXT, &url,
         .help = "It is the base URL of the provider's API."},
        {arena_printf(arena, "%s_API_KEY", prefix), SETTING_SECRET, &api_key, .help = "It is the API's bearer token."},
        {arena_printf(arena, "%s_WEBHOOK_SECRET", prefix), SETTING_SECRET, &secrets, .help = "It signs callbacks."},
        {arena_printf(arena, "%s_ACTION", prefix), SETTING_CHOICE, &action, "redirect", .choices = actions},
        {arena_printf(arena, "%s_RATE", prefix), SETTING_NUMBER, &provider->rate, "0", 0, MAX_RATE},
        {0},
    };
    struct generic *generic = arena_alloc(arena, sizeof *generic);
    if (!settings_load(settings, err))
        return false;
    if (!http_is_url(url) || strpbrk(url, "?#"))
        return error_set(err, "%s_URL must be an http or https URL without a query", prefix);
    if (!g_regex_match_simple("^[!-~]+\\z", api_key, G_REGEX_RAW, 0))
        return error_set(err, "%s_API_KEY must be visible ASCII characters, without spaces", prefix);
    if (!webhook_keys_parse(&generic->keys, secrets, err))
        return error_wrap(err, "%s_WEBHOOK_SECRET", prefix);
    generic->url = arena_copy(arena, url, strlen(url) - g_str_has_suffix(url, "/"));
    generic->authorization = arena_printf(arena, "Authorization: Bearer %s", api_key);
    /* A page can be shown on any device, or scanned. A code need not be a page. */
    static const struct payment_method of_a_page[] = {{METHOD(PAGE)}, {METHOD(MOBILE_WEB)}, {METHOD(QR)}};
    memcpy(provider->methods, of_a_page, sizeof of_a_page);
    if (strcmp(actions[action], "qr") == 0) {
        provider->methods[0].method = METHOD(QR);
        provider->methods[1].method = provider->methods[2].method = METHOD(NO_METHOD);
    }
    provider->settings = generic;
    return true;
}

const struct provider_kind generic_kind = {
    .name = "generic",
    .configure = configure,
    .create = create_payment,
    .query = query_payment,
    .close = close_payment,
    .refund = send_refund,
    .query_refund = query_refund,
    .check = query_payment,
    .bill_format = &bill_format,
    .fetch_bill = fetch_bill,
    .verify_callback = verify_callback,
    .acknowledge_callback = acknowledge_with_no_content,
};
