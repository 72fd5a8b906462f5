#include "services/gateway/http/forward.h"

#include "common/domain/addresses.h"
#include "services/gateway/http/respond.h"

struct action {
    const char *address;
    const void *message;
    answer_handler *on_answer;
};

static void on_explained(struct request *request, const Answer *answer) {
    const struct action *action = request->action;
    if (answer->body_case == ANSWER__BODY_PROBLEM)
        respond_problem(request, answer->problem);
    else
        request_call(request, action->address, action->message, action->on_answer);
}

void act_on(struct input *input, const char *address, const void *message, answer_handler *on_answer) {
    struct request *request = input->request;
    const char *reason = input->top->reason;
    if (!input_is_accepted(input))
        return;
    if (request->audit_id && reason && *reason) {
        request->action = ARENA_NEW(request->arena, struct action, address, message, on_answer);
        request_call(request, STAFF_CALLS,
                     PB_NEW(request->arena, ExplainAudit, .audit_id = request->audit_id, .reason = reason),
                     on_explained);
    } else {
        request_call(request, address, message, on_answer);
    }
}
