#include "common/domain/problem.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/watching.h"

static bool respond_if_decided(struct exchange *exchange, const Order *order, bool is_last) {
    const bool is_decided = order->status != ORDER__STATUS__PAYING;
    if (order->paid_at)
        respond_problem(
            exchange, PROBLEM(exchange->arena, ILLEGAL_TRANSITION, "The order was paid before it could be cancelled."));
    else if (is_decided || is_last)
        respond_order(exchange, is_decided ? 200 : 202, order);
    return is_decided || is_last;
}

static void on_cancelled(struct exchange *exchange, const Answer *answer) {
    if (respond_unless(exchange, answer, ANSWER__BODY_ORDER) &&
        !respond_if_decided(exchange, answer->order, exchange_patience_is_over(exchange)))
        watch_order(exchange, respond_if_decided);
}

void cancel_order(struct exchange *exchange) {
    struct input *input = input_body(exchange, OPTIONAL);
    CancelOrder *cancel = PB_NEW(exchange->arena, CancelOrder);
    if (*exchange->actor) {
        cancel->reason = input_reason(input, REQUIRED);
        cancel->force = input_bool(input, "force");
    }
    exchange_ask_to_wait(exchange, 0);
    change_order(input, cancel, on_cancelled);
}

void complete_order(struct exchange *exchange) {
    change_order(input_body(exchange, OPTIONAL), PB_NEW(exchange->arena, CompleteOrder), respond_with_answer);
}

void prepare_order(struct exchange *exchange) {
    struct input *input = input_body(exchange, OPTIONAL);
    input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(exchange->arena, PrepareOrder), respond_with_answer);
}

void ship_order(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    const units_list lines = input_lines(input, OPTIONAL);
    ShipOrder *ship = PB_NEW(exchange->arena, ShipOrder, .lines = lines.at, .n_lines = lines.count);
    ship->carrier = input_text(input, "carrier", REQUIRED, MAX_NAME_LENGTH);
    ship->tracking_number = input_text(input, "tracking_number", REQUIRED, MAX_NAME_LENGTH);
    input_reason(input, OPTIONAL);
    change_order(input, ship, respond_with_answer);
}

static const char *read_correction(struct input *input, const char *name) {
    return input_text(input, name, input_has(input, name) ? REQUIRED : OPTIONAL, MAX_NAME_LENGTH);
}

void correct_order(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    CorrectOrder *correct = PB_NEW(exchange->arena, CorrectOrder);
    struct input *address = input_object(input, "shipping_address");
    for (unsigned i = 0; address && i < address__descriptor.n_fields; i++)
        if (json_object_get(address->object, address__descriptor.fields[i].name)) /* a null clears that part */
            PB_ADD(exchange->arena, correct, address_parts, address__descriptor.fields[i].name);
    correct->shipping_address = input_address(address);
    correct->shipment_id = read_correction(input, "shipment_id");
    correct->carrier = read_correction(input, "carrier");
    correct->tracking_number = read_correction(input, "tracking_number");
    input_reason(input, OPTIONAL);
    if (!address && !*correct->carrier && !*correct->tracking_number)
        input_complain(input, "shipping_address", "or carrier or tracking_number is required");
    change_order(input, correct, respond_with_answer);
}

void ask_refund(struct exchange *exchange) {
    struct input *input = input_body(exchange, OPTIONAL);
    const char *reason = input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(exchange->arena, AskRefund, .reason = reason), respond_with_answer);
}

void deny_refund(struct exchange *exchange) {
    struct input *input = input_body(exchange, OPTIONAL);
    const char *reason = input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(exchange->arena, DenyRefund, .reason = reason), respond_with_answer);
}

void issue_refund(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    const units_list lines = input_lines(input, OPTIONAL);
    IssueRefund *refund = PB_NEW(exchange->arena, IssueRefund, .lines = lines.at, .n_lines = lines.count);
    if (input_has(input, "amount"))
        refund->sum_case = ISSUE_REFUND__SUM_AMOUNT;
    refund->amount = input_money(input, "amount", OPTIONAL);
    refund->restock = input_bool(input, "restock");
    refund->reason = input_reason(input, REQUIRED);
    refund->fingerprint = fingerprint_of(exchange->arena, refund);
    refund->key_digest = input_idempotency_key(input);
    change_order(input, refund, respond_with_answer);
}

static void mend_order(struct exchange *exchange, const void *remedy) {
    struct input *input = input_body(exchange, REQUIRED);
    input_reason(input, REQUIRED);
    change_order(input, remedy, respond_with_answer);
}

void recheck_order(struct exchange *exchange) {
    mend_order(exchange, PB_NEW(exchange->arena, RecheckOrder));
}

void redrive_order(struct exchange *exchange) {
    mend_order(exchange, PB_NEW(exchange->arena, RedriveOrder));
}
