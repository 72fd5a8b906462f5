#include "common/domain/dead_letters.h"
#include "common/domain/problem.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/acting.h"
#include "services/gateway/routes/routes.h"

void list_dead_letters(struct exchange *exchange) {
    struct input *input = input_none(exchange);
    const struct dead_letter_table box = dead_letter_table_named(input_query(input, "service"));
    if (!box.name)
        input_complain(input, "service",
                       "must be inventory, payment, timeout, or an order database: orders, orders1, ...");
    const DeadLetterCall *call =
        PB_NEW(exchange->arena, DeadLetterCall, .action = DEAD_LETTER_CALL__ACTION__LIST, .service = box.name,
               .before = input_cursor(input), .limit = input_limit(input));
    if (input_is_accepted(input))
        exchange_call(exchange, box.calls, call, respond_with_answer);
}

static void take_letter(struct exchange *exchange, DeadLetterCall__Action action) {
    struct input *input = input_body(exchange, OPTIONAL);
    struct dead_letter_table box = {0};
    int64_t number = 0;
    if (!dead_letter_id_parse(exchange->parameter, &box, &number))
        input_refuse(input, PROBLEM(exchange->arena, NOT_FOUND, "That is no id of a dead letter, such as orders:7."));
    input_reason(input, OPTIONAL);
    act_on(input, box.calls,
           PB_NEW(exchange->arena, DeadLetterCall, .action = action, .service = box.name, .number = number),
           respond_with_answer);
}

void replay_letter(struct exchange *exchange) {
    take_letter(exchange, DEAD_LETTER_CALL__ACTION__REPLAY);
}

void discard_letter(struct exchange *exchange) {
    take_letter(exchange, DEAD_LETTER_CALL__ACTION__DISCARD);
}
