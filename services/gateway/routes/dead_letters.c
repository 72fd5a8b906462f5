#include "common/domain/dead_letters.h"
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
    forward(input, call);
}

static void take_dead_letter(struct request *request, DeadLetterCall__Action action) {
    struct input *input = input_body(request, OPTIONAL);
    struct dead_letter_table table = {0};
    int64_t number = 0;
    if (!dead_letter_id_parse(request->parameter, &table, &number))
        input_refuse(input, PROBLEM(request->arena, NOT_FOUND, "That is no id of a dead letter, such as orders:7."));
    input_reason(input, OPTIONAL);
    forward(input, PB_NEW(request->arena, DeadLetterCall, .action = action, .service = table.name, .number = number));
}

void replay_dead_letter(struct request *request) {
    take_dead_letter(request, DEAD_LETTER_CALL__ACTION__REPLAY);
}

void discard_dead_letter(struct request *request) {
    take_dead_letter(request, DEAD_LETTER_CALL__ACTION__DISCARD);
}
