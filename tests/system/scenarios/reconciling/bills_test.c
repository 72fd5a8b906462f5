/* Money is moved to days long past, which the sandbox's own bills know nothing of, and their bills are made up. */
#include "tests/system/scenarios/reconciling/reconcile.h"

#include "tests/support/scenario.h"

struct sale {
    struct attempt attempt;
    const char *id, *reference, *refund_id;
};

static void money_moves_to(struct sale sale, const char *begun_at, const char *booked_at) {
    sql(shop,
        "UPDATE payment.attempt SET created_at = '%2$s', due_at = NULL WHERE id = '%1$s';"
        "UPDATE payment.charge SET created_at = '%3$s' WHERE payment_id = '%1$s';"
        "UPDATE payment.refund SET created_at = '%2$s', settled_at = '%3$s' WHERE payment_id = '%1$s'",
        sale.id, begun_at, booked_at);
}

/* Of 1000, with a refund if `returned` is not 0. */
static struct sale given_sale(const char *at, const char *currency, int returned) {
    static int sales;
    const char *sku = text("kettle%d", ++sales);
    given_sku(shop, sku, 1, text("{'currency': '%s'}", currency));
    const struct attempt attempt = buyer_pays(shop, buyer_orders(shop, "ada", sku, 1));
    struct sale sale = {attempt, attempt.id,
                        text_at(expect_order(shop, attempt.order, "paid"), "payments.0.reference")};
    if (returned) {
        sale.refund_id = text_at(
            expect_status(refunding(shop, attempt.order, "{'reason': 'late', 'amount': %d}", returned), 201), "id");
        expect_order_like(shop, attempt.order, "{'refunded_total': %d}", returned);
    }
    money_moves_to(sale, at, at);
    return sale;
}

static void provider_becomes(struct sale sale, const char *provider) {
    sql(shop,
        "UPDATE payment.attempt SET provider = '%2$s' WHERE id = '%1$s';"
        "UPDATE payment.charge SET provider = '%2$s' WHERE payment_id = '%1$s';"
        "UPDATE payment.refund SET provider = '%2$s' WHERE payment_id = '%1$s'",
        sale.id, provider);
}

/* The options for a bill of that day with those rows, each without its currency and time. */
#define BILL_OF(date, ...) bill_of(date, (const char *const[]){__VA_OPT__(__VA_ARGS__, ) NULL})
static const char *bill_of(const char *date, const char *const *rows) {
    GString *bill =
        g_string_append(arena_string(story_arena), "type,payment_id,refund_id,reference,amount,currency,at\n");
    int count = 0;
    for (; rows[count]; count++)
        g_string_append_printf(bill, "%s,USD,%sT12:00:00Z\n", rows[count], date);
    g_string_append_printf(bill, "end,,,,%d,,\n", count);
    return text("--date %s %s", date, given_bill(shop, "sandbox", bill->str));
}

static const char *charge_row(struct sale sale, int amount) {
    return text("charge,%s,,%s,%d", sale.id, sale.reference, amount);
}

static const char *refund_row(const char *type, struct sale sale, const char *id, int amount) {
    return text("%s,%s,%s,%s,%d", type, sale.id, id, sale.reference, amount);
}

SCENARIO(each_difference_between_a_bill_and_the_records_is_found) {
    const char *day = "2026-02-01";
    const struct sale sale = given_sale("2026-02-01 12:00Z", "USD", 300);
    const char *charge = charge_row(sale, 1000), *refund = refund_row("refund", sale, sale.refund_id, 300);
    expect_like(reconciles(shop, 0, BILL_OF(day, refund, charge)),
                "{'bills': [{'date': '2026-02-01', 'source': 'file', 'rows': 2, 'whole_day': true}]}");

    expect_like(expect_findings(shop, BILL_OF(day), "charge_not_billed refund_not_billed"),
                "[{'order_id': '%s', 'payment_id': '%s', 'amount': 1000}, {'refund_id': '%s', 'amount': 300}]",
                sale.attempt.order.id, sale.id, sale.refund_id);
    expect_findings(shop, BILL_OF(day, charge_row(sale, 999), refund_row("refund", sale, sale.refund_id, 301)),
                    "bill_amount bill_amount");
    expect_findings(shop, BILL_OF(day, charge, refund, refund), "bill_duplicate");
    expect_findings(shop, BILL_OF(day, charge, refund, "charge,theirs,,ch_9,500"), "unknown_payment");
    expect_findings(shop, BILL_OF(day, charge, refund, refund_row("refund", sale, "by_hand", 50)), "refund_not_booked");
    expect_findings(shop, BILL_OF(day, charge, refund, refund_row("bounce", sale, sale.refund_id, 300)),
                    "bounce_not_booked");

    provider_has_faults(shop, "{'refunds': 'failed'}");
    const char *failed =
        text_at(expect_status(refunding(shop, sale.attempt.order, "{'reason': 'late', 'amount': 50}"), 201), "id");
    expect_order_like(shop, sale.attempt.order, "{'refunds': ['*', {'status': 'failed'}]}");
    expect_clean(shop, BILL_OF(day, charge, refund));
    expect_findings(shop, BILL_OF(day, charge, refund, refund_row("refund", sale, failed, 50)),
                    "refund_paid_after_failure");
    queue_is_emptied(shop);
}

SCENARIO(money_that_crossed_midnight_may_be_on_either_bill_but_must_be_on_one) {
    const struct sale early = given_sale("2026-02-11 00:00Z", "USD", 0),
                      late = given_sale("2026-02-11 00:00Z", "USD", 0),
                      lost = given_sale("2026-02-11 00:00Z", "USD", 0);
    money_moves_to(early, "2026-02-10 23:50Z", "2026-02-11 06:00Z");
    money_moves_to(late, "2026-02-10 23:50Z", "2026-02-10 23:59:59Z"); /* the provider's clock is ahead */
    money_moves_to(lost, "2026-02-10 23:50Z", "2026-02-11 00:10Z");
    expect_like(reconciles(shop, 0, BILL_OF("2026-02-11", charge_row(late, 1000))), "{'bills': [{'undecided': 2}]}");
    expect_clean(shop, BILL_OF("2026-02-10", charge_row(early, 1000)));
    expect_like(expect_findings(shop, BILL_OF("2026-02-11", charge_row(late, 1000)), "charge_not_billed"),
                "[{'payment_id': '%s'}]", lost.id);
    queue_is_emptied(shop);
}

SCENARIO(a_charge_whose_callback_was_lost_for_good_is_found_on_the_bill_and_returned) {
    const struct sale sale = given_sale("2026-02-15 12:00Z", "USD", 0);
    expect_status(at_the_provider(sale.attempt, "{'outcome': 'succeeded', 'force': true, 'callbacks': 0}"), 200);
    struct sale second = sale;
    second.reference = text_at(expect_status(to_sandbox(shop, "GET /charges?order_id=%s", sale.attempt.order.id), 200),
                               "data.1.reference");
    const char *bill = BILL_OF("2026-02-15", charge_row(sale, 1000), charge_row(second, 1000));
    expect_like(expect_findings(shop, bill, "charge_not_booked"), "[{'order_id': '%s', 'reference': '%s'}]",
                sale.attempt.order.id, second.reference);
    expect_repairs(shop, bill, 1);
    expect_money(shop, sale.attempt.order, 2000, 1000);
}

SCENARIO(a_downloaded_bill_is_compared_too) {
    const struct sale sale = given_sale("2026-02-17 12:00Z", "USD", 0);
    expect_like(expect_findings(shop, "--date 2026-02-17", "charge_not_billed"), "[{'payment_id': '%s'}]", sale.id);
    queue_is_emptied(shop);
}

SCENARIO(a_file_that_was_saved_during_its_day_is_trusted_up_to_its_last_row) {
    const struct sale missing = given_sale("2026-02-18 10:00Z", "USD", 0),
                      last = given_sale("2026-02-18 12:00Z", "USD", 0);
    given_sale("2026-02-18 12:00:01Z", "USD", 0);
    given_sale("2026-02-18 15:00Z", "USD", 0);
    const char *bill = BILL_OF("2026-02-18", charge_row(last, 1000));
    expect_success(program_runs("touch -d 2026-02-18T12:00:02Z '%s/sandbox.csv'", shop->stack->folder));
    expect_like(reconciles(shop, 1, bill), "{'findings': [{'payment_id': '%s'}], 'bills': [{'whole_day': false}]}",
                missing.id);
    queue_is_emptied(shop);
}

SCENARIO(a_truncated_bill_is_refused_and_queues_nothing) {
    const char *bill = given_bill(shop, "sandbox",
                                  "type,payment_id,refund_id,reference,amount,currency,at\n"
                                  "charge,theirs,,ch_1,500,USD,2026-02-19T12:00:00Z\n");
    expect_could_not_check(shop, bill, "sandbox.csv: The bill is truncated");
    expect_text(sql(shop, "SELECT count(*) FROM payment.exception WHERE payment_id = 'theirs'"), "0");
}

SCENARIO(another_merchants_bill_does_not_bury_the_queue) {
    LIST(const char *) rows = {0};
    for (int i = 0; i < 10100; i++)
        LIST_ADD(story_arena, rows, text("charge,theirs_%d,,ch_%d,500", i, i));
    LIST_ADD(story_arena, rows, NULL);
    const char *options = bill_of("2026-02-20", rows.at);
    EXPECT(strstr(operator_runs(shop, "reconcile %s", options).output,
                  "\n10100 findings, 10000 new in the operators' queue, 100 not queued yet.\n"));
    EXPECT(strstr(operator_runs(shop, "reconcile %s", options).output,
                  "\n10100 findings, 100 new in the operators' queue.\n"));
    queue_is_emptied(shop);
}

SCENARIO(the_chinese_providers_day_turns_eight_hours_before_utc) {
    const struct sale sale = given_sale("2026-02-21 17:00Z", "CNY", 300);
    provider_becomes(sale, "alipay");
    expect_could_not_check(shop, "--date 2026-02-21", "money moved through alipay that day");
    const char *header = "支付宝交易号,商户订单号,业务类型,完成时间,订单金额（元）,退款批次号/请求号\n";
    const char *empty = given_bill(shop, "alipay", text("%s#交易合计：0笔\n", header));
    expect_clean(shop, text("--date 2026-02-21 %s", empty));
    expect_findings(shop, text("--date 2026-02-22 %s", empty), "charge_not_billed refund_not_billed");
    const char *alipay = text("%1$s%2$s\t,%3$s\t,交易\t,2026-02-22 01:00:00,10.00,\t\n"
                              "%2$s\t,%3$s\t,退款\t,2026-02-22 01:00:00,-3.00,%4$s\t\n#交易合计：1笔\n#退款合计：1笔\n",
                              header, sale.reference, sale.id, sale.refund_id);
    expect_like(reconciles(shop, 0, given_bill(shop, "alipay", alipay)),
                "{'bills': [{'date': '2026-02-22', 'rows': 2}, '*']}");

    provider_becomes(sale, "wechat");
    const char *wechat = text("交易时间,微信订单号,商户订单号,交易状态,货币种类,商户退款单号,订单金额,申请退款金额\n"
                              "`2026-02-22 01:00:00,`%s,`%s,`SUCCESS,`CNY,`0,`10.00,`0.00\n总交易单数\n`1\n",
                              sale.reference, sale.id);
    expect_findings(shop, given_bill(shop, "wechat", wechat), "refund_not_billed");
    provider_becomes(sale, "sandbox");
    queue_is_emptied(shop);
}

SCENARIO(stripes_report_is_matched_without_our_ids) {
    const struct sale sale = given_sale("2026-02-25 12:00Z", "USD", 300);
    provider_becomes(sale, "stripe");
    const char *rows =
        text("created,reporting_category,source_id,payment_intent_id,customer_facing_amount,customer_facing_currency\n"
             "2026-02-25 12:00:00,charge,ch_1,%1$s,10.00,usd\n"
             "2026-02-25 12:00:00,refund,re_1,%1$s,-3.00,usd\n",
             sale.reference);
    expect_clean(shop, given_bill(shop, "stripe", rows));
    rows = text("%s2026-02-25 13:00:00,refund,re_2,%s,-3.00,usd\n", rows, sale.reference);
    expect_like(expect_findings(shop, given_bill(shop, "stripe", rows), "refund_not_booked"),
                "[{'order_id': '%s', 'refund_id': 're_2'}]", sale.attempt.order.id);
    provider_becomes(sale, "sandbox");
    queue_is_emptied(shop);
}
