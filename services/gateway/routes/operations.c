#include "common/base/json_writer.h"
#include "common/base/shadow.h"
#include "common/domain/addresses.h"
#include "services/gateway/http/input.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/acting.h"
#include "services/gateway/routes/routes.h"

void list_exceptions(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const ListExceptions *request =
        PB_NEW(exchange->arena, ListExceptions, .status = input_query(input, "status"),
               .source = input_query(input, "source"), .before = input_cursor(input), .limit = input_limit(input));
    if (!g_strv_contains((const char *[]){"", "open", "resolved", NULL}, request->status))
        input_complain(input, "status", "must be open or resolved");
    if (!g_strv_contains((const char *[]){"", "payments", "reconciliation", NULL}, request->source))
        input_complain(input, "source", "must be payments or reconciliation");
    if (input_is_accepted(input))
        exchange_call(exchange, PAYMENT_CALLS, request, respond_with_answer);
}

void resolve_exception(struct exchange *exchange) {
    struct input *input = input_body(exchange, OPTIONAL);
    ResolveException *request = PB_NEW(exchange->arena, ResolveException, .id = input_path_id(input));
    request->resolution = input_reason(input, OPTIONAL);
    if (!*request->resolution)
        request->resolution = input->reason = input_text(input, "resolution", OPTIONAL, MAX_REASON_LENGTH);
    act_on(input, PAYMENT_CALLS, request, respond_with_answer);
}

static void on_page_erased(struct exchange *exchange, const Answer *answer) {
    Erasure *total = exchange->state;
    if (!respond_unless(exchange, answer, ANSWER__BODY_ERASURE))
        return;
    total->orders_erased += answer->erasure->orders_erased;
    const uint64_t before = answer->erasure->continue_before;
    if (before)
        exchange_call(exchange, exchange_home_of_buyer(exchange, total->buyer)->lanes[ORDER_CHANGES],
                      PB_NEW(exchange->arena, EraseBuyer, .buyer = total->buyer, .before = before), on_page_erased);
    else
        respond_message(exchange, 200, total);
}

void erase_buyer(struct exchange *exchange) {
    const char *buyer = exchange->parameter;
    struct input *input = input_body(exchange, OPTIONAL);
    input_reason(input, OPTIONAL);
    exchange->state = PB_NEW(exchange->arena, Erasure, .buyer = buyer);
    act_on(input, exchange_home_of_buyer(exchange, buyer)->lanes[ORDER_CHANGES],
           PB_NEW(exchange->arena, EraseBuyer, .buyer = buyer), on_page_erased);
}

void list_audit(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const ListAudit *request =
        PB_NEW(exchange->arena, ListAudit, .order_id = *exchange->parameter ? input_path_id(input) : 0,
               .before = input_cursor(input), .limit = input_limit(input));
    if (input_is_accepted(input))
        exchange_call(exchange, STAFF_CALLS, request, respond_with_answer);
}

static void on_token(struct exchange *exchange, const Answer *answer) {
    if (!respond_unless(exchange, answer, ANSWER__BODY_STAFF_TOKEN))
        return;
    GString *out = respond_begin_json(exchange);
    json_write_open(out, '{');
    json_write_bool(json_write_key(out, "shadow"), shadow_is_on());
    json_write_text(json_write_key(out, "version"), ORDERLY_VERSION);
    pb_write_json(json_write_key(out, "token"), answer->staff_token, FOR_STAFF);
    json_write_close(out, '}');
    respond_json(exchange, 200);
}

void get_deployment(struct exchange *exchange) {
    exchange_call(exchange, STAFF_CALLS, PB_NEW(exchange->arena, GetStaffToken), on_token);
}
