#include "common/base/json_writer.h"
#include "common/base/shadow.h"
#include "services/gateway/http/upgrade.h"
#include "services/gateway/routes/routes.h"

void list_exceptions(struct request *request) {
    struct input *input = input_none(request);
    ListExceptions *message =
        PB_NEW(request->arena, ListExceptions, .status = input_query(input, "status"),
               .source = input_query(input, "source"), .before = input_cursor(input), .limit = input_limit(input));
    message->order_id = input_query_id(input, "order_id");
    if (!g_strv_contains((const char *[]){"", "open", "resolved", NULL}, message->status))
        input_complain(input, "status", "must be open or resolved");
    if (!g_strv_contains((const char *[]){"", "payments", "reconciliation", NULL}, message->source))
        input_complain(input, "source", "must be payments or reconciliation");
    forward(input, message);
}

void resolve_exception(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    ResolveException *message = PB_NEW(request->arena, ResolveException, .id = input_path_id(input));
    message->resolution = input_reason(input, OPTIONAL);
    if (!*message->resolution)
        message->resolution = input->reason = input_text(input, "resolution", OPTIONAL, MAX_REASON_LENGTH);
    forward(input, message);
}

static void on_entries_erased(struct request *request, const Answer *answer) {
    Erasure *total = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_ERASURE))
        return;
    total->entries_erased = answer->erasure->entries_erased;
    respond_message(request, 200, total);
}

static void on_page_erased(struct request *request, const Answer *answer) {
    Erasure *total = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_ERASURE))
        return;
    total->orders_erased += answer->erasure->orders_erased;
    const uint64_t before = answer->erasure->continue_before;
    if (before)
        request_call_at(request, request_home_of_buyer(request, total->buyer),
                        PB_NEW(request->arena, EraseBuyer, .buyer = total->buyer, .before = before), on_page_erased);
    else if (is_upgrading(request->gateway)) /* no sale exists yet */
        respond_message(request, 200, total);
    else
        request_call(request, PB_NEW(request->arena, EraseEntries, .buyer = total->buyer), on_entries_erased);
}

void erase_buyer(struct request *request) {
    const char *buyer = request->parameter;
    struct input *input = input_body(request, OPTIONAL);
    input_reason(input, OPTIONAL);
    request->state = PB_NEW(request->arena, Erasure, .buyer = buyer);
    forward_to(input, request_home_of_buyer(request, buyer), PB_NEW(request->arena, EraseBuyer, .buyer = buyer),
               on_page_erased);
}

void list_audit(struct request *request) {
    struct input *input = input_none(request);
    const ListAudit *message =
        PB_NEW(request->arena, ListAudit, .order_id = *request->parameter ? input_path_id(input) : 0,
               .before = input_cursor(input), .limit = input_limit(input));
    forward(input, message);
}

static void on_token(struct request *request, const Answer *answer) {
    if (!respond_unless(request, answer, ANSWER__BODY_STAFF_TOKEN))
        return;
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_bool(json_write_key(out, "shadow"), shadow_is_on());
    json_write_text(json_write_key(out, "version"), ORDERLY_VERSION);
    pb_write_json(json_write_key(out, "token"), answer->staff_token, FOR_STAFF);
    json_write_close(out, '}');
    respond_json(request, 200);
}

void get_deployment(struct request *request) {
    request_call(request, PB_NEW(request->arena, GetStaffToken), on_token);
}
