#include "tests/support/unit.h"
#include "tools/operations/reconcile/compare/compare.h"

#define NOW DAYS(20000)

static struct order_record record;
static Order *order;

/* The kinds found, each followed by the type of its repair. */
static const char *found(void) {
    SCOPED(findings) findings = {0};
    compare_order(test_arena, &record, NOW, &findings);
    GString *kinds = arena_string(test_arena);
    EACH (finding, findings.list) {
        g_string_append_printf(kinds, "%s%s", kinds->len ? " " : "", finding_kind_name(finding->kind));
        if (finding->repair.len)
            g_string_append_printf(kinds, ":%s", pb_type_name(pb_chosen(PB_UNPACK(test_arena, Item, finding->repair))));
    }
    return kinds->str;
}

static void given_order(Order__Status status, int64_t total, const char *hold_state) {
    order = PB_NEW(test_arena, Order, .id = 7, .status = status, .total = total, .currency = "EUR", .expires_at = NOW);
    PB_ADD(test_arena, order, lines, PB_NEW(test_arena, Line, .sku = "kettle", .quantity = 2));
    record = (struct order_record){7, order};
    if (hold_state)
        LIST_ADD(test_arena, record.holds, (struct held_line){"kettle", "ada", hold_state, 2});
}

static Payment *given_charge(const char *reference, bool pays_order) {
    Payment *payment = PB_NEW(test_arena, Payment, .id = "P7_1", .provider = "acme", .reference = reference,
                              .amount = 500, .status = PAYMENT__STATUS__SUCCEEDED, .pays_order = pays_order);
    PB_ADD(test_arena, order, payments, payment);
    LIST_ADD(test_arena, record.charges, (struct money){{7, "acme", "P7_1", "", reference, 500, "EUR"}});
    return payment;
}

static void given_paid_order(void) {
    given_order(ORDER__STATUS__PAID, 500, "sold");
    given_charge("ch_1", true);
}

/* The payment service lacks it if `booked` is 0. */
static Refund *given_refund(const char *id, Refund__Status listed, Refund__Status booked) {
    Refund *refund = PB_NEW(test_arena, Refund, .id = id, .payment_id = "P7_1", .status = listed, .amount = 200,
                            .automatic = *id == 'A', .created_at = NOW);
    PB_ADD(test_arena, order, refunds, refund);
    order->refunded_total += listed == REFUND__STATUS__SUCCEEDED && !refund->automatic ? 200 : 0;
    if (booked)
        LIST_ADD(test_arena, record.refunds, (struct money){{7, "acme", "P7_1", id, "ch_1", 200, "EUR"}, booked});
    return refund;
}

UNIT(counts_must_match_both_the_ledger_and_the_holds) {
    SCOPED(findings) findings = {0};
    compare_stock(&(struct stock_sums){"even", 5, 3, 2, .stocked = 10, .held = 3, .kept = 2}, &findings);
    compare_stock(&(struct stock_sums){"short", 4, 3, 2, .stocked = 10, .held = 3, .kept = 2}, &findings);
    compare_stock(&(struct stock_sums){"stuck", 4, 4, 2, .stocked = 10, .held = 3, .kept = 2}, &findings);
    ck_assert_uint_eq(findings.list.count, 2);
    ck_assert(findings.list.at[0].kind == STOCK_LEDGER && findings.list.at[1].kind == STOCK_COUNT);
    ck_assert_str_eq(findings.list.at[0].about.reference, "short -1");
    ck_assert_str_eq(findings.list.at[1].about.reference, "stuck +1 +0");
}

UNIT(only_a_hold_that_is_still_held_can_be_settled) {
    const char *const states[] = {NULL, "held", "sold", "released"};
    const char *lags = "hold_unsettled:SettleStock", *wrong = "hold_mismatch";
    const struct {
        Order__Status first, last;
        const char *found[4];
    } rows[] = {
        {ORDER__STATUS__RESERVING, ORDER__STATUS__RESERVING, {"", "", "", ""}},
        {ORDER__STATUS__REJECTED, ORDER__STATUS__REJECTED, {"", lags, wrong, ""}},
        {ORDER__STATUS__PENDING_PAYMENT, ORDER__STATUS__PAYING, {wrong, "", wrong, wrong}},
        {ORDER__STATUS__CANCELLED, ORDER__STATUS__CANCELLED, {"", lags, wrong, ""}},
        {ORDER__STATUS__PAID, ORDER__STATUS__REFUNDED, {wrong, lags, "", wrong}},
    };
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        for (Order__Status status = rows[row].first; status <= rows[row].last; status++) {
            for (size_t state = 0; state < G_N_ELEMENTS(states); state++) {
                given_order(status, 0, states[state]);
                ck_assert_str_eq(found(), rows[row].found[state]);
            }
        }
    }
}

UNIT(one_line_that_contradicts_forbids_settling_the_others) {
    given_paid_order();
    order->lines[0]->restocked = 1;
    ck_assert_str_eq(found(), "hold_unsettled:SettleStock");
    LIST_ADD(test_arena, record.holds, (struct held_line){"mug", "ada", "sold", 1});
    ck_assert_str_eq(found(), "hold_mismatch");
    given_paid_order();
    record.holds.at[0].restocked = 1;
    ck_assert_str_eq(found(), "hold_mismatch");
    given_paid_order();
    record.holds.at[0].quantity = 3;
    ck_assert_str_eq(found(), "hold_mismatch");
}

UNIT(a_hold_without_an_order_is_released_only_if_nobody_paid) {
    given_paid_order();
    record.order = NULL;
    record.holds.at[0].state = "held";
    ck_assert_str_eq(found(), "hold_without_order charge_without_order");
    record.charges.count = 0;
    ck_assert_str_eq(found(), "hold_without_order:SettleStock");
    record.holds.at[0].state = "sold";
    ck_assert_str_eq(found(), "hold_without_order");
    record.holds.at[0].state = "released";
    ck_assert_str_eq(found(), "");
}

UNIT(an_overdue_order_is_not_woken_while_its_money_is_astray) {
    given_order(ORDER__STATUS__PAYING, 500, "held");
    order->expires_at = NOW - MINUTES(59);
    ck_assert_str_eq(found(), "");
    order->expires_at = NOW - MINUTES(61);
    ck_assert_str_eq(found(), "order_overdue:TimerDue");
    order->cancellation = PB_NEW(test_arena, Cancellation, .give_up_at = NOW);
    ck_assert_str_eq(found(), "");
    order->cancellation = NULL;
    given_charge("ch_1", false)->reference = "";
    ck_assert_str_eq(found(), "charge_not_applied:AttemptReport");
    order->n_payments = 0;
    ck_assert_str_eq(found(), "charge_not_applied");
}

UNIT(every_charge_pays_is_returned_or_is_queued) {
    given_paid_order();
    ck_assert_str_eq(found(), "");
    given_charge("ch_2", false);
    ck_assert_str_eq(found(), "charge_not_returned");
    record.charges.at[1].is_queued = true;
    ck_assert_str_eq(found(), "");
    record.charges.at[1].is_queued = false;
    given_refund("A1", REFUND__STATUS__PENDING, REFUND__STATUS__PENDING);
    ck_assert_str_eq(found(), "");
    given_charge("ch_3", false);
    ck_assert_str_eq(found(), "charge_not_returned");

    given_paid_order();
    record.charges.at[0].about.currency = "USD";
    ck_assert_str_eq(found(), "charge_mismatch");
    record.charges.count = 0;
    ck_assert_str_eq(found(), "paid_without_charge");
    given_order(ORDER__STATUS__CANCELLED, 500, "released");
    given_charge("ch_1", true);
    ck_assert_str_eq(found(), "charge_not_returned");
}

UNIT(a_refunds_status_is_repaired_only_forwards) {
    const char *lags = "refund_not_applied:RefundReport", *wrong = "refund_mismatch";
    const char *const by_listed_and_booked[][5] = {
        [REFUND__STATUS__PENDING] = {"refund_not_sent:SendRefund", "", lags, lags, lags},
        [REFUND__STATUS__SUCCEEDED] = {wrong, wrong, "", wrong, lags},
        [REFUND__STATUS__FAILED] = {wrong, wrong, wrong, "", wrong},
        [REFUND__STATUS__BOUNCED] = {wrong, wrong, wrong, wrong, ""},
    };
    for (Refund__Status listed = REFUND__STATUS__PENDING; listed <= REFUND__STATUS__BOUNCED; listed++) {
        for (Refund__Status booked = 0; booked <= REFUND__STATUS__BOUNCED; booked++) {
            given_paid_order();
            given_refund("R7_1", listed, booked);
            ck_assert_str_eq(found(), by_listed_and_booked[listed][booked]);
        }
    }
}

UNIT(a_lost_refund_is_sent_for_its_own_charge_and_only_while_its_id_is_remembered) {
    given_paid_order();
    given_charge("ch_2", false);
    given_charge("ch_3", false);
    given_refund("A1", REFUND__STATUS__PENDING, REFUND__STATUS__PENDING);
    Refund *lost = given_refund("A2", REFUND__STATUS__PENDING, 0);
    SCOPED(findings) findings = {0};
    compare_order(test_arena, &record, NOW, &findings);
    const SendRefund *repair = PB_UNPACK(test_arena, Item, findings.list.at[0].repair)->send_refund;
    ck_assert_str_eq(repair->refund_id, "A2");
    ck_assert_str_eq(repair->reference, "ch_3");
    lost->created_at = NOW - DAYS(1);
    ck_assert_str_eq(found(), "refund_not_sent");
}

UNIT(refunds_must_add_up) {
    given_paid_order();
    given_refund("R7_1", REFUND__STATUS__SUCCEEDED, 0)->amount = 0; /* only units came back */
    order->refunded_total = 0;
    given_refund("R7_2", REFUND__STATUS__SUCCEEDED, REFUND__STATUS__SUCCEEDED);
    given_refund("R7_3", REFUND__STATUS__SUCCEEDED, REFUND__STATUS__SUCCEEDED);
    ck_assert_str_eq(found(), "");
    order->n_refunds--;
    ck_assert_str_eq(found(), "refund_mismatch refund_total");
    order->n_refunds++;
    given_refund("R7_4", REFUND__STATUS__SUCCEEDED, REFUND__STATUS__SUCCEEDED);
    ck_assert_str_eq(found(), "refund_total");
}

UNIT(a_charge_is_not_applied_once_it_was_returned_or_the_units_are_gone) {
    given_order(ORDER__STATUS__PAYING, 500, "held");
    given_charge("ch_1", false)->reference = "";
    ck_assert_str_eq(found(), "charge_not_applied:AttemptReport");
    record.holds.at[0].state = "released";
    ck_assert_str_eq(found(), "hold_mismatch charge_not_applied");
    record.holds.at[0].state = "held";
    LIST_ADD(test_arena, record.refunds,
             (struct money){{7, "acme", "P7_1", "A7_1", "ch_1", 500, "EUR"}, REFUND__STATUS__SUCCEEDED});
    ck_assert_str_eq(found(), "charge_not_applied refund_mismatch");
}
