#include "common/domain/letter_calls.h"

#include "common/domain/letter.h"
#include "common/domain/page.h"
#include "common/domain/problem.h"
#include "messaging_statements.h"

#include <string.h>

/* An answer must fit a NATS message. */
enum { MAX_PAYLOAD_BYTES = 128 * 1024, FULL_PAGE_BYTES = 128 * 1024 };

static bytes payload_of(struct arena *arena, const struct letter *letter) {
    json_auto_t *whole = letter_as_json(arena, letter);
    json_t *item = json_object_get(whole, "item");
    json_auto_t *payload = item ? json_incref(item) : json_pack("{sO}", "bytes", json_object_get(whole, "bytes"));
    const char *text = arena_defer(arena, free, json_dumps(payload, JSON_COMPACT));
    return text && strlen(text) <= MAX_PAYLOAD_BYTES ? BYTES(text, strlen(text)) : BYTES(NULL, 0);
}

static DeadLetter *shown(struct batch *batch, const char *service, const struct letter *letter) {
    struct arena *arena = batch->arena;
    struct envelope_writer unused;
    return PB_NEW(arena, DeadLetter, .id = letter->id, .service = service, .queue = letter->queue,
                  .kind = letter_kind(arena, letter), .reason = letter->reason,
                  .order_id = letter_order_id(arena, letter), .payload = payload_of(arena, letter),
                  .replayable = letter_readdress(arena, letter, batch->sender, &unused, &(struct error){0}),
                  .created_at = letter->created_at);
}

static bool find(struct batch *batch, const char *service, int64_t number, struct letter *letter) {
    struct db_rows *row = db_query(batch->db, &sql_find_letters, DB_INT(number), DB_INT(number), DB_INT(1));
    if (!db_next(row))
        return false;
    *letter = letter_from_row(batch->arena, service, row);
    return true;
}

static DeadLetterList *list(struct batch *batch, const DeadLetterCall *call) {
    struct page page = page_start(batch->arena, call->before, call->limit);
    DeadLetterList *found = PB_NEW(batch->arena, DeadLetterList);
    size_t size = 0;
    for (struct db_rows *ids = db_query(batch->db, &sql_list_letters, PAGE_BOUNDS(page)); page_next(&page, ids);) {
        struct letter letter;
        if (!find(batch, call->service, page.last_id, &letter))
            continue;
        DeadLetter *entry = shown(batch, call->service, &letter);
        PB_ADD(batch->arena, found, data, entry);
        size += letter.body.len + dead_letter__get_packed_size(entry);
        if (size >= FULL_PAGE_BYTES)
            page.limit = page.taken;
    }
    found->next_cursor = page.next_cursor;
    return found;
}

static Problem *no_such_letter(struct arena *arena) {
    return PROBLEM(arena, NOT_FOUND, "There is no such dead letter. It may have been replayed or discarded already.");
}

static const void *take(struct batch *batch, const DeadLetterCall *call) {
    struct letter letter;
    if (!find(batch, call->service, call->number, &letter))
        return no_such_letter(batch->arena);
    const bool is_replay = call->action == DEAD_LETTER_CALL__ACTION__REPLAY;
    struct envelope_writer envelope;
    struct error err;
    if (is_replay && !letter_readdress(batch->arena, &letter, batch->sender, &envelope, &err))
        return PROBLEM(batch->arena, INVALID_REQUEST, "This dead letter can only be discarded: %s.", err.message);
    if (!db_next(is_replay ? letter_replay(batch->db, &letter, &envelope)
                           : db_query(batch->db, &sql_discard_letter, DB_INT(letter.number))))
        return no_such_letter(batch->arena);
    const DeadLetter *taken = shown(batch, call->service, &letter);
    batch_log(batch, is_replay ? "dead letter replayed" : "dead letter discarded", LOG_TEXT("letter_id", taken->id),
              LOG_TEXT("kind", taken->kind), LOG_ID("order_id", taken->order_id));
    return taken;
}

const void *letter_calls_answer(struct batch *batch, const DeadLetterCall *call) {
    switch (call->action) {
    case DEAD_LETTER_CALL__ACTION__LIST:
        return list(batch, call);
    case DEAD_LETTER_CALL__ACTION__REPLAY:
    case DEAD_LETTER_CALL__ACTION__DISCARD:
        return take(batch, call);
    default:
        return problem_too_new(batch->arena);
    }
}
