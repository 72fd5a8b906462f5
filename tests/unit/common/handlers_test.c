#include "common/messaging/handlers.h"
#include "tests/support/unit.h"

static void note(struct batch *batch, const char *what, const struct work *work) {
    g_string_append_printf(batch->context, "%s%.0u ", what, work ? (unsigned)work->item->call_id : 0);
}

static void begin(struct batch *batch) {
    note(batch, "begin", NULL);
}

static void lock(struct batch *batch, struct work *work) {
    note(batch, "lock", work);
}

static void load(struct batch *batch) {
    note(batch, "load", NULL);
}

static void apply(struct batch *batch, const struct work *work) {
    note(batch, "apply", work);
}

static void save(struct batch *batch) {
    note(batch, "save", NULL);
}

static const char *validate(const Item *item) {
    return item->set_timer->due_at ? NULL : "the timer has no time";
}

static const struct handler handlers[] = {
    {ITEM__KIND_SET_TIMER, .validate = validate, .lock = lock, .apply = apply},
    {ITEM__KIND_TIMER_DUE, .apply = apply},
    {0},
};

static void add_call(struct batch *batch, const void *message) {
    Item *item = pb_choose(PB_NEW(test_arena, Item, .call_id = batch->work.count + 1), message);
    LIST_ADD(test_arena, batch->work, (struct work){item, PB_NEW(test_arena, Envelope, .sender = "caller")});
}

UNIT(a_batch_locks_all_before_it_applies_any_and_refuses_what_is_invalid_or_unlisted) {
    GString *calls = arena_string(test_arena);
    struct batch batch = {.arena = test_arena, .context = calls, .log = arena_string(test_arena)};
    add_call(&batch, PB_NEW(test_arena, SetTimer, .due_at = 1));
    add_call(&batch, PB_NEW(test_arena, SetTimer));
    add_call(&batch, PB_NEW(test_arena, GetSku));
    add_call(&batch, PB_NEW(test_arena, TimerDue));
    add_call(&batch, PB_NEW(test_arena, SetTimer, .due_at = 2));
    handlers_run(&(struct handler_table){handlers, .begin = begin, .load = load, .save = save}, &batch);

    ck_assert_str_eq(calls->str, "begin lock1 lock5 load apply1 apply4 apply5 save ");
    ck_assert(strstr(batch.log->str, "the timer has no time") &&
              strstr(batch.log->str, "a GetSku is not handled here"));
    const Notice *refusals = PB_UNPACK(test_arena, Notice, ENVELOPE_BYTES(batch.outgoing.at[0].writer));
    ck_assert_uint_eq(refusals->n_answers, 2);
    for (size_t i = 0; i < refusals->n_answers; i++) {
        ck_assert_uint_eq(refusals->answers[i]->call_id, i + 2);
        ck_assert_int_eq(refusals->answers[i]->problem->code, PROBLEM__CODE__INTERNAL_ERROR);
    }
}
END_TEST
