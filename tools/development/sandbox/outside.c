/* What happens to a payment's first charge without its merchant asking. */
#include "common/domain/money.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

/* NULL after a problem. */
static json_t *find_charge(struct sandbox *sandbox, struct request *request, const char *const *members) {
    if (request->http->body.len)
        read_body(request, members);
    json_t *charge = database_row(sandbox->database, &sql_charges_of_payment, "{ss}", "id", request->subject);
    if (!charge)
        reply_problem(request, 404, "not_found", "There is no such payment, or it has no charge.");
    json_object_set_new(charge, "payment_id", json_string(request->subject));
    return request->status ? NULL : charge;
}

/* A charge has one warning and one dispute, which later calls change. */
void play_bank(struct sandbox *sandbox, struct request *request) {
    json_t *dispute = find_charge(sandbox, request, TEXTS("status", "amount", "reason", "callbacks"));
    const char *status = read_choice(request, "status", TEXTS("open", "won", "lost", "warning"), "open");
    const char *reason = read_text(request, "reason", "fraudulent");
    const json_int_t amount = read_int(request, "amount", 1, int_at(dispute, "amount"), int_at(dispute, "amount"));
    const int64_t callbacks = read_int(request, "callbacks", 0, MAX_CALLBACK_COPIES, 1);
    if (request->status)
        return;
    const char *id =
        arena_printf(request->arena, "%s_%s", strcmp(status, "warning") == 0 ? "warning" : "dispute", request->subject);
    json_object_update_new(dispute, json_pack("{ss ss ss sI sI}", "id", id, "status", status, "reason", reason,
                                              "amount", amount, "now", (json_int_t)clock_now()));
    database_rows(sandbox->database, &sql_save_dispute, "O", dispute);
    json_object_del(dispute, "now");
    callback_sender_add(sandbox->callbacks, "dispute.updated", dispute, callbacks, 0);
    reply_json(request, 200, dispute);
}

void play_dashboard(struct sandbox *sandbox, struct request *request) {
    json_t *refund = find_charge(sandbox, request, TEXTS("amount", "callbacks"));
    if (!refund)
        return;
    const int64_t left = int_at(database_row(sandbox->database, &sql_get_refundable, "O", refund), "amount");
    const json_int_t amount = read_int(request, "amount", 1, MONEY_MAX, left);
    const int64_t callbacks = read_int(request, "callbacks", 0, MAX_CALLBACK_COPIES, 1);
    if (amount == 0 || amount > left)
        reply_problem(request, 409, "refund_exceeds_payment", "Less than that is left of the charge.");
    if (request->status)
        return;
    json_object_update_new(refund, json_pack("{sI sb}", "amount", amount, "outside", true));
    add_refund(sandbox, arena_printf(request->arena, "%.24s", random_name(request->arena, "re_")), refund);
    json_object_del(refund, "now");
    callback_sender_add(sandbox->callbacks, "refund.updated", refund, callbacks, 0);
    reply_json(request, 200, refund);
}
