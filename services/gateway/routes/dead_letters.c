#include "common/domain/dead_letters.h"
#include "common/domain/problem.h"
#include "services/gateway/http/forward.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/routes.h"

void list_dead_letters(struct request *request) {
    struct input *input = input_none(request);
    const struct dead_letter_table table = dead_letter_table_named(input_query(input, "service"));
    if (!table.name)
        input_complain(input, "service",
                       "must be inventory, payment, timeout, or an order database: orders, orders1, ...");
    const DeadLetterCall *call =
        PB_NEW(request->arena, DeadLetterCall, .action = DEAD_LETTER_CALL__ACTION__LIST, .service = table.name,
               .before = input_cursor(input), .limit = input_limit(input));
    if (input_is_accepted(input))
        request_call(request, table.calls, call, respond_with_answer);
}

static void take_dead_letter(struct request *request, DeadLetterCall__Action action) {
    struct input *input = input_body(request, OPTIONAL);
    struct dead_letter_table table = {0};
    int64_t number = 0;
    if (!dead_letter_id_parse(request->parameter, &table, &number))
        input_refuse(input, PROBLEM(request->arena, NOT_FOUND, "That is no id of a dead letter, such as orders:7."));
    input_reason(input, OPTIONAL);
    act_on(input, table.calls,
           PB_NEW(request->arena, DeadLetterCall, .action = action, .service = table.name, .number = number),
           respond_with_answer);
}

void replay_dead_letter(struct request *request) {
    take_dead_letter(request, DEAD_LETTER_CALL__ACTION__REPLAY);
}

void discard_dead_letter(struct request *request) {
    take_dead_letter(request, DEAD_LETTER_CALL__ACTION__DISCARD);
}
