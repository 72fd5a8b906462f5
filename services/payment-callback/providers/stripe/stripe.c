/* Stripe, through hosted Checkout Sessions. A charge's reference is its PaymentIntent. */
#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/stripe/api.h"
#include "services/payment-callback/providers/stripe/parse.h"

#include <inttypes.h>

/* A session must last from 30 minutes to 24 hours, also when its create is repeated late. */
#define SHORTEST_SESSION HOURS(1)
#define LONGEST_SESSION HOURS(23)

enum { MAX_REPLAYS_OF_A_500 = 3 };

static const char *secret_key, *webhook_secrets, *api_url, *method_types;
static int64_t rate;

static const struct setting settings[] = {
    {"ORDERLY_STRIPE_SECRET_KEY", SETTING_SECRET, &secret_key, "", .help = "Turns Stripe on: `sk_…` or `rk_…`."},
    {"ORDERLY_STRIPE_WEBHOOK_SECRET", SETTING_SECRET, &webhook_secrets, "",
     .help = "The webhook endpoint's `whsec_…`, or up to four separated by commas."},
    {"ORDERLY_STRIPE_API_URL", SETTING_TEXT, &api_url, "https://api.stripe.com", .help = "Where Stripe's API is."},
    {"ORDERLY_STRIPE_RATE", SETTING_NUMBER, &rate, "25", 0, MAX_RATE,
     .help = "The new payments a second that Stripe takes from all replicas; 0 for no limit."},
    {"ORDERLY_STRIPE_METHODS", SETTING_TEXT, &method_types,
     "card,link,paypal,amazon_pay,cashapp,revolut_pay,alipay,ideal,bancontact,eps,p24,blik,twint,mobilepay,swish,"
     "klarna,affirm,afterpay_clearpay,grabpay,paynow,promptpay",
     .help = "The types of payment method that Stripe's page may offer, if the account has them. These settle at once; "
             "`card` includes Apple Pay and Google Pay."},
    {0},
};

static const struct http_call *get(struct call *call, const char *path) {
    return stripe_request(call->arena, call->provider->settings, path, NULL, NULL);
}

static const struct http_call *end_as(struct call *call, enum outcome outcome, struct stripe_error error) {
    call->result.is_rate_limited = error.is_rate_limit;
    if (error.will_persist && outcome == OUTCOME_UNKNOWN)
        call->result.wait = SECONDS(5);
    return call_end(call, outcome, error.cause);
}

static const struct http_call *end_as_unknown(struct call *call, const struct http_reply *reply) {
    return end_as(call, OUTCOME_UNKNOWN, stripe_read_error(call->arena, reply));
}

static const struct http_call *end_with_session(struct call *call, const struct http_reply *reply) {
    if (reply->status != 200)
        return end_as_unknown(call, reply);
    struct attempt_update *update = &call->result.attempt;
    struct error err;
    const json_t *session = json_read_object(call->arena, reply->body, &err);
    return call_end_if_read(call,
                            session && stripe_read_session(call->arena, session, update, &err) &&
                                is_about(update->id, call->attempt.id, &err),
                            &err);
}

/* Stripe refuses a locale that it lacks, and without one follows the browser. */
static const char *locale_for(const char *tag) {
    static const char *const locales[] = {
        "en-GB", "es-419", "fr-CA", "pt-BR", "zh-HK", "zh-TW", "bg", "cs", "da", "de", "el", "en", "es", "et",
        "fi",    "fil",    "fr",    "hr",    "hu",    "id",    "it", "ja", "ko", "lt", "lv", "ms", "mt", "nb",
        "nl",    "pl",     "pt",    "ro",    "ru",    "sk",    "sl", "sv", "th", "tr", "vi", "zh", NULL};
    for (const char *const *locale = locales; *locale; locale++)
        if (g_ascii_strncasecmp(tag, *locale, strlen(*locale)) == 0 && strchr("-_", tag[strlen(*locale)]))
            return *locale;
    return "";
}

/* Built only from what is stored, because a repeat under the same idempotency key must not differ. */
static const char *describe_session(struct arena *arena, const struct stripe *stripe, const struct attempt *attempt,
                                    int64_t amount) {
    g_autofree char *currency = g_ascii_strdown(attempt->currency, -1);
    const int64_t expires_at = MAX(attempt->expires_at, attempt->called_at + SHORTEST_SESSION);
    GString *form = arena_string(arena);
    form_add(form, "mode", "payment");
    form_add(form, "success_url", attempt->return_url);
    form_add(form, "cancel_url", attempt->return_url);
    form_add(form, "line_items[0][quantity]", "1");
    form_add(form, "line_items[0][price_data][currency]", currency);
    form_add(form, "line_items[0][price_data][unit_amount]", arena_printf(arena, "%" PRId64, amount));
    form_add(form, "line_items[0][price_data][product_data][name]", attempt->description);
    form_add(form, "client_reference_id", attempt->id);
    form_add(form, "metadata[attempt]", attempt->id);
    form_add(form, "payment_intent_data[metadata][attempt]", attempt->id);
    form_add(form, "expires_at", arena_printf(arena, "%" PRId64, expires_at / 1000));
    form_add(form, "customer_email", attempt->options->email);
    form_add(form, "locale", locale_for(attempt->options->locale));
    for (size_t i = 0; stripe->method_types[i]; i++)
        form_add(form, arena_printf(arena, "allowed_payment_method_types[%zu]", i), stripe->method_types[i]);
    form_add(form, "adaptive_pricing[enabled]", "false");
    return form->str;
}

static const struct http_call *create_session(struct call *call, const struct http_reply *reply) {
    const struct attempt *attempt = &call->attempt;
    if (!reply) {
        int64_t amount = 0;
        struct error err;
        if (!stripe_amount_from_ours(attempt->amount, attempt->currency, &amount, &err))
            return call_end(call, OUTCOME_REFUSED, err.message);
        return stripe_request(call->arena, call->provider->settings, "/v1/checkout/sessions",
                              describe_session(call->arena, call->provider->settings, attempt, amount), attempt->id);
    }
    if (reply->status == 200)
        return end_with_session(call, reply);
    /* Stripe replays a 500 for a day. Nobody has the URL of whatever it made, so the buyer may safely start again. */
    const struct stripe_error error = stripe_read_error(call->arena, reply);
    const bool is_stuck = reply->status == 500 && attempt->schedule.failures >= MAX_REPLAYS_OF_A_500;
    return end_as(call, error.will_persist || is_stuck ? OUTCOME_REFUSED : OUTCOME_UNKNOWN, error);
}

static const char *session_path(struct call *call, const char *suffix) {
    return arena_printf(call->arena, "/v1/checkout/sessions/%s%s", call->attempt.remote_id, suffix);
}

static const struct http_call *query_session(struct call *call, const struct http_reply *reply) {
    if (!*call->attempt.remote_id)
        return call_end(call, OUTCOME_NOT_FOUND, "no session is known");
    return reply ? end_with_session(call, reply) : get(call, session_path(call, ""));
}

/* Without an idempotency key, so that no error is replayed. */
static const struct http_call *expire(struct call *call) {
    return stripe_request(call->arena, call->provider->settings, session_path(call, "/expire"), "", NULL);
}

/* There is no look-up by our id, so a session whose create went unanswered is found by repeating that. */
static const struct http_call *find_and_expire(struct call *call, const struct http_reply *reply) {
    const struct http_call *request = create_session(call, reply);
    if (call->result.outcome == OUTCOME_REFUSED)
        call->result.outcome = OUTCOME_NOT_FOUND;
    if (call->result.outcome != OUTCOME_ANSWERED)
        return request;
    call->attempt.remote_id = call->result.attempt.remote_id;
    call->is_past_look_up = true;
    return expire(call);
}

static const struct http_call *close_session(struct call *call, const struct http_reply *reply) {
    if (!*call->attempt.remote_id)
        return find_and_expire(call, reply);
    if (!reply)
        return expire(call);
    if (reply->status != 200 && call->replies == 1 + call->is_past_look_up) /* it may be paid, or expired already */
        return query_session(call, NULL);
    return end_with_session(call, reply);
}

static const struct http_call *end_with_refund(struct call *call, const json_t *refund) {
    struct refund_update *update = &call->result.refund;
    struct error err;
    return call_end_if_read(
        call, stripe_read_refund(refund, update, &err) && is_about(update->id, call->refund.id, &err), &err);
}

static const struct http_call *request_refund(struct call *call) {
    const struct refund *refund = &call->refund;
    int64_t amount = 0;
    struct error err;
    if (!stripe_amount_from_ours(refund->amount, refund->currency, &amount, &err))
        return call_end(call, OUTCOME_REFUSED, err.message);
    GString *form = arena_string(call->arena);
    form_add(form, "payment_intent", refund->reference);
    form_add(form, "amount", arena_printf(call->arena, "%" PRId64, amount));
    form_add(form, "metadata[refund]", refund->id);
    return stripe_request(call->arena, call->provider->settings, "/v1/refunds", form->str, refund->id);
}

static const struct http_call *list_refunds(struct call *call, const char *after) {
    GString *query = arena_string(call->arena);
    form_add(query, "payment_intent", call->refund.reference);
    form_add(query, "limit", "100");
    form_add(query, "starting_after", after);
    return get(call, arena_printf(call->arena, "/v1/refunds?%s", query->str));
}

static const struct http_call *query_refund(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return list_refunds(call, "");
    if (reply->status != 200)
        return end_as_unknown(call, reply);
    struct error err;
    const char *after = NULL;
    const json_t *list = json_read_object(call->arena, reply->body, &err), *refunds = json_object_get(list, "data");
    if (!list || !stripe_read_next_page(list, &after, &err))
        return call_end_if_read(call, false, &err);
    for (size_t i = 0; i < json_array_size(refunds); i++)
        if (strcmp(stripe_refund_id(json_array_get(refunds, i)), call->refund.id) == 0)
            return end_with_refund(call, json_array_get(refunds, i));
    return *after ? list_refunds(call, after) : call_end(call, OUTCOME_NOT_FOUND, "no refund has this id");
}

/* From docs.stripe.com/error-codes. Any other refusal of the request is final too; a bad key is repeated. */
static const struct refund_code refund_codes[] = {
    {"amount_too_large", FINAL},
    {"amount_too_small", FINAL},
    {"charge_already_refunded", FINAL},
    {"charge_disputed", FINAL},
    {"charge_not_refundable", FINAL},
    {"refund_disputed_payment", FINAL},
    {"resource_missing", FINAL},
    {"balance_insufficient", NEEDS_A_PERSON},
    {"insufficient_funds", NEEDS_A_PERSON},
    {"lock_timeout", REPEAT},
    {NULL, FINAL},
};

/* Stripe forgets an idempotency key after a day, and a restored database may repeat an older refund. So look first. */
static const struct http_call *send_refund(struct call *call, const struct http_reply *reply) {
    if (!call->is_past_look_up) {
        const struct http_call *request = query_refund(call, reply);
        call->is_past_look_up = call->result.outcome == OUTCOME_NOT_FOUND;
        return call->is_past_look_up ? request_refund(call) : request;
    }
    struct error ignored;
    if (reply->status == 200)
        return end_with_refund(call, json_read_object(call->arena, reply->body, &ignored));
    const struct stripe_error error = stripe_read_error(call->arena, reply);
    /* Stripe may yet finish what ended in a 500, so a fresh key could pay twice. */
    if (reply->status / 100 == 5 && error.will_persist)
        return call_end_needing_attention(call,
                                          "Stripe failed, and repeats that failure for a day. Then it is sent again.");
    return error.is_refusal ? call_end_as_refused(call, refund_codes, error.code, error.cause)
                            : end_as(call, OUTCOME_UNKNOWN, error);
}

/* An empty request for a session is refused as such only if the key may make one. */
static const struct http_call *check(struct call *call, const struct http_reply *reply) {
    if (!reply)
        return get(call, "/v1/refunds?limit=1");
    if (call->replies > 1)
        return reply->status == 400 ? call_end(call, OUTCOME_ANSWERED, "")
                                    : call_end(call, OUTCOME_UNKNOWN,
                                               arena_printf(call->arena, "it may not create Checkout Sessions: %s",
                                                            stripe_read_error(call->arena, reply).cause));
    if (reply->status != 200)
        return end_as_unknown(call, reply);
    struct error err;
    const char *after = NULL;
    const json_t *list = json_read_object(call->arena, reply->body, &err);
    if (!list || !stripe_read_next_page(list, &after, &err))
        return call_end_if_read(call, false, &err);
    return stripe_request(call->arena, call->provider->settings, "/v1/checkout/sessions", "", NULL);
}

static bool fetch_bill(struct arena *arena, struct bill_download *bill, struct error *err) {
    GString *query = arena_string(arena);
    form_add(query, "created[gte]", arena_printf(arena, "%" PRId64, bill->utc_midnight / 1000));
    form_add(query, "created[lt]", arena_printf(arena, "%" PRId64, (bill->utc_midnight + DAYS(1)) / 1000));
    form_add(query, "limit", "100");
    form_add(query, "expand[]", "data.source");
    form_add(query, "starting_after", bill->next_part);
    const char *path = arena_printf(arena, "/v1/balance_transactions?%s", query->str);
    const struct http_reply reply =
        http_client_fetch(bill->client, arena, stripe_request(arena, bill->provider->settings, path, NULL, NULL));
    if (reply.failure || reply.status != 200)
        return bill_refused(&reply, stripe_read_error(arena, &reply).cause, err);
    const char *after = NULL;
    const json_t *page = json_read_object(arena, reply.body, err);
    if (!page || !stripe_read_next_page(page, &after, err))
        return false;
    if (*after && strcmp(after, bill->next_part) == 0)
        return error_set(err, "a page was repeated");
    g_strlcpy(bill->next_part, after, sizeof bill->next_part);
    stripe_write_page(bill->file, page);
    return true;
}

static enum verdict verify_callback(const struct provider *provider, struct http_request *request, int64_t now,
                                    struct callback *callback, struct error *err) {
    const struct stripe *stripe = provider->settings;
    if (!stripe_verify(stripe->webhook_secrets, http_header(request, "Stripe-Signature"), request->body, now, err))
        return CALLBACK_UNVERIFIED;
    return stripe_read_event(&request->arena, request->body, stripe->is_live, callback, err);
}

static bool configure(struct arena *arena, struct provider *provider, struct error *err) {
    struct stripe *stripe = arena_alloc(arena, sizeof *stripe);
    if (!setting_matches("ORDERLY_STRIPE_SECRET_KEY", secret_key, "[sr]k_(live|test)_[!-~]+",
                         "a secret or restricted key, which begins with sk_live_, sk_test_, rk_live_ or rk_test_",
                         err) ||
        !setting_matches("ORDERLY_STRIPE_METHODS", method_types, "\\w+( *, *\\w+)*",
                         "types such as card, separated by commas", err) ||
        !setting_read_url(arena, "ORDERLY_STRIPE_API_URL", api_url, &stripe->url, err))
        return false;
    stripe->webhook_secrets = setting_read_list(arena, "ORDERLY_STRIPE_WEBHOOK_SECRET", webhook_secrets, "whsec_[!-~]+",
                                                "the webhook endpoint's signing secret, which begins with whsec_", err);
    stripe->authorization = arena_printf(arena, "Authorization: Bearer %s", secret_key);
    stripe->is_live = g_str_has_prefix(secret_key + strlen("sk_"), "live");
    provider->methods[0] = provider->methods[1] = (struct payment_method){METHOD(PAGE), "return_url", LONGEST_SESSION};
    provider->methods[1].method = METHOD(MOBILE_WEB);
    provider->rate = rate;
    stripe->method_types = arena_defer(arena, release_texts, g_regex_split_simple(" *, *", method_types, 0, 0));
    provider->settings = stripe;
    return stripe->webhook_secrets != NULL;
}

const struct provider_kind stripe_kind = {
    .name = "stripe",
    .title = "Stripe",
    .settings = settings,
    .configure = configure,
    .create = create_session,
    .query = query_session,
    .close = close_session,
    .refund = send_refund,
    .query_refund = query_refund,
    .check = check,
    .bill_format = &stripe_bill_format,
    .fetch_bill = fetch_bill,
    .verify_callback = verify_callback,
    .acknowledge_callback = acknowledge_with_no_content,
};
