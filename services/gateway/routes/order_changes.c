#include "common/domain/postal_address.h"
#include "services/gateway/http/etags.h"
#include "services/gateway/routes/routes.h"

static bool respond_if_decided(struct request *request, const Order *order, bool is_last) {
    const bool is_decided = order->status != ORDER__STATUS__PAYING;
    if (order->paid_at)
        REFUSE(request, ILLEGAL_TRANSITION, "The order was paid before it could be cancelled.");
    else if (is_decided || is_last)
        respond_order(request, is_decided ? 200 : 202, order);
    return is_decided || is_last;
}

static void on_cancelled(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_ORDER) &&
        !respond_if_decided(request, answer->order, request_has_timed_out(request)))
        watch_order(request, respond_if_decided);
}

void cancel_order(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    CancelOrder *cancel = PB_NEW(request->arena, CancelOrder);
    if (request->is_staff) {
        cancel->reason = input_reason(input, REQUIRED);
        cancel->force = input_bool(input, "force");
        cancel->is_by_back_end = request->has_only_lesser_scope;
        if (cancel->force && cancel->is_by_back_end)
            input_refuse(input,
                         PROBLEM(request->arena, FORBIDDEN, "The token lacks the scope operate, which force needs."));
    }
    request_ask_to_wait(request, 0);
    change_order(input, cancel, on_cancelled);
}

void complete_order(struct request *request) {
    change_order(input_body(request, OPTIONAL), PB_NEW(request->arena, CompleteOrder), respond_with_answer);
}

void prepare_order(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(request->arena, PrepareOrder, .force = input_bool(input, "force")), respond_with_answer);
}

void ship_order(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    const units_list lines = input_lines(input, OPTIONAL);
    ShipOrder *ship = PB_NEW(request->arena, ShipOrder, .lines = lines.at, .n_lines = lines.count);
    ship->carrier = input_text(input, "carrier", REQUIRED, MAX_NAME_LENGTH);
    ship->tracking_number = input_text(input, "tracking_number", REQUIRED, MAX_NAME_LENGTH);
    ship->force = input_bool(input, "force");
    input_reason(input, OPTIONAL);
    change_order(input, ship, respond_with_answer);
}

static const char *read_correction(struct input *input, const char *name) {
    return input_text(input, name, input_has(input, name) ? REQUIRED : OPTIONAL, MAX_NAME_LENGTH);
}

static Address *read_address_change(struct input *input, const char *name, const char ***parts, size_t *count) {
    struct input *address = input_object(input, name);
    text_list named = {0};
    EACH_ADDRESS_PART (part)
        if (address && json_object_get(address->object, address_part_name(part))) /* a null clears that part */
            LIST_ADD(input->request->arena, named, address_part_name(part));
    *parts = named.at;
    *count = named.count;
    return input_address(address);
}

void correct_order(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    CorrectOrder *correct = PB_NEW(request->arena, CorrectOrder, .precondition = input_precondition(input));
    correct->shipping_address =
        read_address_change(input, "shipping_address", &correct->address_parts, &correct->n_address_parts);
    correct->billing_address = read_address_change(input, "billing_address", &correct->billing_address_parts,
                                                   &correct->n_billing_address_parts);
    if (request->is_staff) {
        correct->email = input_email(input);
        correct->shipment_id = read_correction(input, "shipment_id");
        correct->carrier = read_correction(input, "carrier");
        correct->tracking_number = read_correction(input, "tracking_number");
        input_reason(input, OPTIONAL);
    }
    if (!correct->shipping_address && !correct->billing_address && !*correct->email && !*correct->carrier &&
        !*correct->tracking_number)
        input_complain(input, "shipping_address", "or something else to correct is required");
    change_order(input, correct, respond_with_answer);
}

void ask_refund(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    const char *reason = input_reason(input, OPTIONAL);
    const units_list lines = input_refund_lines(input);
    change_order(input, PB_NEW(request->arena, AskRefund, .reason = reason, .lines = lines.at, .n_lines = lines.count),
                 respond_with_answer);
}

void deny_refund(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    const char *reason = input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(request->arena, DenyRefund, .reason = reason), respond_with_answer);
}

static IssueRefund *read_refund(struct input *input, enum need reason) {
    const units_list lines = input_refund_lines(input);
    IssueRefund *refund = PB_NEW(input->request->arena, IssueRefund, .lines = lines.at, .n_lines = lines.count);
    if (input_has(input, "amount"))
        refund->sum_case = ISSUE_REFUND__SUM_AMOUNT;
    refund->amount = input_money(input, "amount", OPTIONAL);
    if (input_has(input, "expected_amount"))
        refund->expectation_case = ISSUE_REFUND__EXPECTATION_EXPECTED_AMOUNT;
    refund->expected_amount = input_money(input, "expected_amount", OPTIONAL);
    refund->shipping = input_bool(input, "shipping");
    refund->restock = input_bool(input, "restock");
    refund->reason = input_reason(input, reason);
    return refund;
}

void issue_refund(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    IssueRefund *refund = read_refund(input, REQUIRED);
    refund->fingerprint = fingerprint_of(request->arena, refund);
    refund->key_digest = input_idempotency_key(input);
    change_order(input, refund, respond_with_answer);
}

void preview_refund(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    change_order(input, PB_NEW(request->arena, PreviewRefund, .request = read_refund(input, OPTIONAL)),
                 respond_with_answer);
}

void restock_order(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    const units_list lines = input_lines(input, REQUIRED);
    RestockUnits *restock = PB_NEW(request->arena, RestockUnits, .lines = lines.at, .n_lines = lines.count,
                                   .reason = input_reason(input, OPTIONAL));
    restock->fingerprint = fingerprint_of(request->arena, restock);
    if (http_header(request->http, "Idempotency-Key"))
        restock->key_digest = input_idempotency_key(input);
    change_order(input, restock, respond_with_answer);
}

void extend_order(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    if (!input_has(input, "expires_at"))
        input_complain(input, "expires_at", "is required");
    input_reason(input, OPTIONAL);
    change_order(input, PB_NEW(request->arena, ExtendOrder, .expires_at = input_time(input, "expires_at")),
                 respond_with_answer);
}

void instruct_refund(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    const char *verb = strrchr(request->route->http.pattern, '/') + 1;
    input_reason(input, OPTIONAL);
    change_order(input,
                 PB_NEW(request->arena, InstructRefund, .refund_id = request->second_parameter,
                        .instruction = pb_enum_value(&send_refund__instruction__descriptor, verb)),
                 respond_with_answer);
}

static void repair_order(struct request *request, const void *repair) {
    struct input *input = input_body(request, REQUIRED);
    input_reason(input, REQUIRED);
    change_order(input, repair, respond_with_answer);
}

void recheck_order(struct request *request) {
    repair_order(request, PB_NEW(request->arena, RecheckOrder));
}

void redrive_order(struct request *request) {
    repair_order(request, PB_NEW(request->arena, RedriveOrder));
}
