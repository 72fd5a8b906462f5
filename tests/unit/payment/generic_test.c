#include "common/base/clock.h"
#include "services/payment-callback/providers/generic/parse.h"
#include "services/payment-callback/providers/registry.h"
#include "tests/support/unit.h"

static struct error err;
static struct attempt_update update;

/* JSON is written here with single quotes. */
static bytes json(const char *text) {
    return BYTES(g_strdelimit(arena_text(test_arena, text), "'", '"'), strlen(text));
}

static bool reads_payment(const char *text) {
    return generic_parse_payment(test_arena, json(text), "p1", "redirect", &update, &err);
}

static bool reads_charge(const char *members) {
    return reads_payment(arena_printf(test_arena, "{'id':'p1','status':'succeeded','charges':[{%s}]}", members));
}

UNIT(a_payment_is_read_with_all_its_charges) {
    ck_assert(reads_payment("{'id':'p1','status':'closed','pay_url':'https://pay.example/1','new':1,'charges':["
                            "{'reference':'c1','amount':500,'currency':'JPY'},"
                            "{'reference':'c2','amount':9007199254740991,'currency':'XBT'}]}"));
    ck_assert_int_eq(update.status, ATTEMPT_PAID);
    ck_assert_str_eq(update.pay_url, "https://pay.example/1");
    ck_assert_uint_eq(update.charges.count, 2);
    ck_assert_int_eq(update.charges.at[0].amount, 500);
    ck_assert_str_eq(update.charges.at[0].currency, "JPY");
    ck_assert_str_eq(update.charges.at[1].reference, "c2");
}
END_TEST

UNIT(a_payment_that_makes_no_sense_is_refused_by_name) {
    const char *const cases[][2] = {
        {"", "body"},
        {"[]", "body"},
        {"{'id':'p1','status':'pending'", "body"},
        {"{'id':'p1','status':'pending','status':'closed'}", "body"},
        {"{'id':'p1','status':'pending','pay_url':'https://a/\xff'}", "body"},
        {"{'id':'p1\\u0000','status':'pending'}", "body"},
        {"{'status':'pending'}", "id"},
        {"{'id':'p2','status':'closed'}", "id"},
        {"{'id':'p1','status':'paid'}", "status"},
        {"{'id':'p1','status':'succeeded','charges':[]}", "charges"},
        {"{'id':'p1','status':'closed','charges':{}}", "charges"},
        {"{'id':'p1','status':'closed','charges':[1]}", "charges[0]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ck_assert_msg(!reads_payment(cases[i][0]), "accepted %s", cases[i][0]);
        ck_assert_msg(strstr(err.message, cases[i][1]), "%s: %s", cases[i][0], err.message);
    }
}
END_TEST

UNIT(a_charge_needs_whole_money_a_currency_and_a_reference) {
    const char *const amounts[] = {"0", "-1", "10.0", "'10'", "null", "9007199254740992", "99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        ck_assert(!reads_charge(arena_printf(test_arena, "'reference':'c','currency':'EUR','amount':%s", amounts[i])));
    ck_assert(!reads_charge("'reference':'c','amount':1,'currency':'eur'"));
    ck_assert(!reads_charge("'reference':'c','amount':1,'currency':'EURO'"));
    ck_assert(!reads_charge("'reference':'','amount':1,'currency':'EUR'"));
    ck_assert(!reads_charge(arena_printf(test_arena, "'reference':'%0256d','amount':1,'currency':'EUR'", 0)));
    ck_assert(reads_charge(arena_printf(test_arena, "'reference':'%0255d','amount':1,'currency':'EUR'", 0)));
}
END_TEST

UNIT(a_buyer_is_only_redirected_to_a_web_address) {
    const char *const urls[] = {"javascript:alert(1)",
                                "//pay.example",
                                "https://",
                                "https:///a",
                                "https://a/\\r\\nb:c",
                                "https://a/\\n",
                                arena_printf(test_arena, "https://a/%01991d", 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        ck_assert(reads_payment(arena_printf(test_arena, "{'id':'p1','status':'pending','pay_url':'%s'}", urls[i])));
        ck_assert_str_eq(update.pay_url, "");
    }
    const bytes scanned = json("{'id':'p1','status':'pending','pay_url':'weixin://wxpay/1'}");
    ck_assert(generic_parse_payment(test_arena, scanned, "p1", "qr", &update, &err));
    ck_assert_str_eq(update.pay_url, "weixin://wxpay/1");
}
END_TEST

UNIT(an_event_has_news_of_its_type_or_none) {
    struct callback refund = {0}, unknown = {0}, broken = {0};
    const bytes held = json("{'type':'refund.updated','data':{'id':'r1','status':'needs_attention','reason':'why'}}");
    ck_assert(generic_parse_event(test_arena, held, "redirect", &refund, &err));
    ck_assert(!refund.attempt.id && refund.refund.id && refund.refund.status == REFUND_PENDING &&
              refund.refund.needs_attention);
    ck_assert_str_eq(refund.refund.reason, "why");
    ck_assert(generic_parse_event(test_arena, json("{'type':'payout.sent','data':7}"), "redirect", &unknown, &err));
    ck_assert(!unknown.attempt.id && !unknown.refund.id);
    ck_assert(!generic_parse_event(test_arena, json("{'type':'payment.updated'}"), "redirect", &broken, &err));
    ck_assert(!generic_parse_event(test_arena, json("{'data':{}}"), "redirect", &broken, &err));
}
END_TEST

static const struct provider *acme(void) {
    g_setenv("ORDERLY_PROVIDER_ACME_URL", "http://127.0.0.1/base/", TRUE);
    g_setenv("ORDERLY_PROVIDER_ACME_API_KEY", "key", TRUE);
    g_setenv("ORDERLY_PROVIDER_ACME_WEBHOOK_SECRET", "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt", TRUE);
    struct provider *provider = ARENA_NEW(test_arena, struct provider, "acme", .kind = &generic_kind);
    ck_assert_msg(generic_kind.configure(test_arena, provider, &err), "%s", err.message);
    return provider;
}

UNIT(a_create_sends_the_amount_in_minor_units_and_text_as_text) {
    struct call call = {.arena = test_arena,
                        .provider = acme(),
                        .attempt = {"p1", 7, "acme", 1230, "KWD", "a \"b\"", "", .expires_at = SECONDS(60)}};
    const struct http_call *request = call.provider->kind->create(&call, NULL);
    ck_assert_str_eq(request->method, "PUT");
    ck_assert_str_eq(request->url, "http://127.0.0.1/base/v1/payments/p1");
    ck_assert_str_eq(request->headers[0], "Authorization: Bearer key");
    ck_assert_str_eq(request->body, (char *)json("{'order_id':'7','amount':1230,'currency':'KWD','description':"
                                                 "'a \\'b\\'','expires_at':'1970-01-01T00:01:00.000Z'}")
                                        .data);
}
END_TEST

static enum outcome outcome_of(provider_operation *operation, struct call call, long status, const char *body) {
    ck_assert_ptr_null(operation(&call, &(struct http_reply){status, json(body)}));
    return call.result.outcome;
}

UNIT(only_a_clear_reply_settles_an_attempt) {
    const struct call call = {.arena = test_arena, .provider = acme(), .attempt.id = "p1"};
    const struct provider_kind *kind = call.provider->kind;
    const char *open = "{'id':'p1','status':'pending','pay_url':'https://a'}";
    ck_assert_int_eq(outcome_of(kind->create, call, 201, open), OUTCOME_ANSWERED);
    ck_assert_int_eq(outcome_of(kind->create, call, 200, "{'id':'p1','status':'pending'}"), OUTCOME_REFUSED);
    ck_assert_int_eq(outcome_of(kind->create, call, 422, ""), OUTCOME_REFUSED);
    ck_assert_int_eq(outcome_of(kind->create, call, 429, ""), OUTCOME_UNKNOWN);
    ck_assert_int_eq(outcome_of(kind->create, call, 302, open), OUTCOME_UNKNOWN);
    ck_assert_int_eq(outcome_of(kind->create, call, 200, "<html>"), OUTCOME_UNKNOWN);
    ck_assert_int_eq(outcome_of(kind->query, call, 404, "{'code':'unknown_payment'}"), OUTCOME_NOT_FOUND);
    ck_assert_int_eq(outcome_of(kind->close, call, 404, "{'code':'unknown_payment'}"), OUTCOME_UNKNOWN);
}
END_TEST

UNIT(only_a_clear_reply_settles_a_refund) {
    const struct call call = {.arena = test_arena, .provider = acme(), .refund.id = "r1"};
    const struct provider_kind *kind = call.provider->kind;
    ck_assert_int_eq(outcome_of(kind->refund, call, 200, "{'id':'r1','status':'failed'}"), OUTCOME_ANSWERED);
    ck_assert_int_eq(outcome_of(kind->refund, call, 200, "{'id':'r2','status':'failed'}"), OUTCOME_UNKNOWN);
    ck_assert_int_eq(outcome_of(kind->refund, call, 422, ""), OUTCOME_REFUSED);
    ck_assert_int_eq(outcome_of(kind->refund, call, 401, ""), OUTCOME_UNKNOWN);
    ck_assert_int_eq(outcome_of(kind->query_refund, call, 404, "{'code':'unknown_refund'}"), OUTCOME_NOT_FOUND);
    ck_assert_int_eq(outcome_of(kind->query_refund, call, 404, "Not Found"), OUTCOME_UNKNOWN);
}
END_TEST
