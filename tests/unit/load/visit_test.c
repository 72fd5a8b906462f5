#include "tests/support/unit.h"
#include "tools/development/load/visit.h"

#define PAYABLE "{\"id\":\"42\",\"status\":\"pending_payment\"}"
#define SOLD_OUT "{\"status\":409,\"code\":\"sold_out\"}"

static struct visit visit;

static enum verdict hears(enum scenario scenario, int status, const char *body) {
    return visit_judge(&visit, scenario, &(struct reply){status, "", body, "/v1/order-requests/x", "2"});
}

static enum verdict first_hears(enum scenario scenario, int status, const char *body) {
    visit = visit_begin(scenario, 0);
    return hears(scenario, status, body);
}

UNIT(only_a_payable_order_counts) {
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 201, PAYABLE), VERDICT_DONE);
    ck_assert_uint_eq(visit.order_id, 42);
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 201, "{\"id\":\"42\",\"status\":\"cancelled\"}"), VERDICT_FAILED);
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 201, "{\"status\":\""), VERDICT_FAILED);
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 409, SOLD_OUT), VERDICT_FAILED);
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 503, "{}"), VERDICT_REFUSED);
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 429, "{}"), VERDICT_REFUSED);
}

UNIT(of_a_sold_out_sku_only_that_refusal_counts) {
    ck_assert_int_eq(first_hears(SCENARIO_SOLD_OUT, 409, SOLD_OUT), VERDICT_DONE);
    ck_assert_int_eq(first_hears(SCENARIO_SOLD_OUT, 409, "{\"code\":\"request_expired\"}"), VERDICT_FAILED);
    ck_assert_int_eq(first_hears(SCENARIO_SOLD_OUT, 201, PAYABLE), VERDICT_FAILED);
}

UNIT(a_202_is_followed_to_its_outcome_through_any_trouble) {
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 202, "{}"), VERDICT_PENDING);
    ck_assert_str_eq(visit.address, "/v1/order-requests/x");
    ck_assert_int_eq(visit.pause, 2000);
    ck_assert_int_eq(hears(SCENARIO_HOT, 503, "{}"), VERDICT_PENDING);
    ck_assert_int_eq(hears(SCENARIO_HOT, 0, ""), VERDICT_PENDING);
    ck_assert_int_eq(hears(SCENARIO_HOT, 200, PAYABLE), VERDICT_DONE);
    ck_assert(!visit.is_unsure);
}

UNIT(a_placement_that_is_never_answered_ends_as_unknown) {
    ck_assert_int_eq(first_hears(SCENARIO_HOT, 0, ""), VERDICT_PENDING);
    ck_assert_int_eq(hears(SCENARIO_HOT, 0, ""), VERDICT_PENDING);
    ck_assert_int_eq(hears(SCENARIO_HOT, 0, ""), VERDICT_FAILED);
    ck_assert(visit.is_unsure);
}

UNIT(a_buyer_leaves_after_a_action_that_was_not_done) {
    visit_move_on(&visit, first_hears(SCENARIO_MIXED, 201, PAYABLE));
    ck_assert_int_eq(*visit.action, ACTION_READ);
    visit_move_on(&visit, hears(SCENARIO_MIXED, 404, "{}"));
    ck_assert_int_eq(*visit.action, ACTION_LEAVE);
}
