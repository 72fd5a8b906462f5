#include "services/gateway/http/forward.h"

struct postponed_call {
    const struct order_database *database;
    const void *message;
    answer_handler *on_answer;
    void *route_state;
};

static void on_explained(struct request *request, const Answer *answer) {
    const struct postponed_call *call = request->state;
    request->state = call->route_state;
    if (answer->body_case == ANSWER__BODY_PROBLEM)
        respond_problem(request, answer->problem);
    else
        request_call_at(request, call->database, call->message, call->on_answer);
}

void forward_to(struct input *input, const struct order_database *database, const void *message,
                answer_handler *on_answer) {
    struct request *request = input->request;
    const char *reason = input->top->reason;
    if (!input_is_accepted(input))
        return;
    if (request->audit_id && reason && *reason) {
        request->state = ARENA_NEW(request->arena, struct postponed_call, database, message, on_answer, request->state);
        request_call(request, PB_NEW(request->arena, ExplainAudit, .audit_id = request->audit_id, .reason = reason),
                     on_explained);
    } else {
        request_call_at(request, database, message, on_answer);
    }
}
