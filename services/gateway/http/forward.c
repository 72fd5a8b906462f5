#include "services/gateway/routes/acting.h"

#include "common/domain/addresses.h"
#include "services/gateway/http/respond.h"

struct action {
    const char *address;
    const void *message;
    answer_handler *on_answer;
};

static void on_explained(struct exchange *exchange, const Answer *answer) {
    const struct action *action = exchange->action;
    if (answer->body_case == ANSWER__BODY_PROBLEM)
        respond_problem(exchange, answer->problem);
    else
        exchange_call(exchange, action->address, action->message, action->on_answer);
}

void act_on(struct input *input, const char *address, const void *message, answer_handler *on_answer) {
    struct exchange *exchange = input->exchange;
    const char *reason = input->top->reason;
    if (!input_is_accepted(input))
        return;
    if (exchange->audit_id && reason && *reason) {
        exchange->action = ARENA_NEW(exchange->arena, struct action, address, message, on_answer);
        exchange_call(exchange, STAFF_CALLS,
                      PB_NEW(exchange->arena, ExplainAudit, .audit_id = exchange->audit_id, .reason = reason),
                      on_explained);
    } else {
        exchange_call(exchange, address, message, on_answer);
    }
}
