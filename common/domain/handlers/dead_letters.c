#include "common/domain/handlers/dead_letters.h"

#include "common/domain/dead_letters.h"
#include "common/domain/problem.h"
#include "common/domain/routing.h"
#include "common/messaging/dead_letter.h"
#include "common/messaging/sql.h"
#include "common/postgres/page.h"

#include <string.h>

/* An answer must fit a NATS message. */
enum { MAX_PAYLOAD_BYTES = 128 * 1024, FULL_PAGE_BYTES = 128 * 1024 };

static bytes payload_of(struct arena *arena, const struct dead_letter *letter) {
    json_auto_t *whole = dead_letter_as_json(arena, letter);
    json_t *item = json_object_get(whole, "item");
    json_auto_t *payload = item ? json_incref(item) : json_pack("{sO}", "bytes", json_object_get(whole, "bytes"));
    const char *text = arena_defer(arena, free, json_dumps(payload, JSON_COMPACT));
    return text && strlen(text) <= MAX_PAYLOAD_BYTES ? BYTES(text, strlen(text)) : BYTES(NULL, 0);
}

static DeadLetter *shown(struct batch *batch, const char *service, const struct dead_letter *letter) {
    struct arena *arena = batch->arena;
    const Item *item = dead_letter_item(arena, letter);
    return PB_NEW(arena, DeadLetter, .id = letter->id, .service = service, .queue = letter->queue,
                  .kind = dead_letter_kind(arena, letter), .reason = letter->reason,
                  .order_id = item ? item_order_id(item) : 0, .payload = payload_of(arena, letter),
                  .replayable = !dead_letter_replay_refusal(item), .created_at = letter->created_at);
}

static DeadLetterList *list(struct batch *batch, const DeadLetterCall *call) {
    struct page page = page_start(batch->arena, call->before, call->limit);
    DeadLetterList *found = PB_NEW(batch->arena, DeadLetterList);
    size_t size = 0;
    for (struct db_rows *ids = db_query(batch->db, &sql_list_dead_letters, PAGE_BOUNDS(page)); page_next(&page, ids);) {
        const struct dead_letter *letter =
            dead_letters_find(batch->db, call->service, page.last_id, page.last_id, 1).at;
        if (!letter)
            continue;
        DeadLetter *entry = shown(batch, call->service, letter);
        PB_ADD(batch->arena, found, data, entry);
        size += letter->body.len + dead_letter__get_packed_size(entry);
        if (size >= FULL_PAGE_BYTES)
            page.limit = page.taken;
    }
    found->next_cursor = page.next_cursor;
    return found;
}

static void replay_or_discard(struct batch *batch, const struct work *work) {
    const DeadLetterCall *call = work->item->dead_letter_call;
    const bool is_replay = call->action == DEAD_LETTER_CALL__ACTION__REPLAY;
    struct arena *arena = batch->arena;
    const struct dead_letter *letter = dead_letters_find(batch->db, call->service, call->number, call->number, 1).at;
    const char *refusal = letter && is_replay ? dead_letter_replay_refusal(dead_letter_item(arena, letter)) : NULL;
    if (refusal) {
        batch_answer(batch, work,
                     PROBLEM(arena, INVALID_REQUEST, "This dead letter can only be discarded: %s.", refusal));
        return;
    }
    if (!letter || !db_next(is_replay ? dead_letter_replay(batch->db, arena, letter, batch->sender)
                                      : dead_letter_discard(batch->db, letter))) {
        batch_answer(
            batch, work,
            PROBLEM(arena, NOT_FOUND, "There is no such dead letter. It may have been replayed or discarded already."));
        return;
    }
    const DeadLetter *taken = shown(batch, call->service, letter);
    batch_log(batch, is_replay ? "dead letter replayed" : "dead letter discarded", LOG_TEXT("letter_id", taken->id),
              LOG_TEXT("kind", taken->kind), LOG_ID("order_id", taken->order_id));
    batch_answer(batch, work, taken);
}

void answer_dead_letter_call(struct batch *batch, const struct work *work) {
    const DeadLetterCall *call = work->item->dead_letter_call;
    if (call->action == DEAD_LETTER_CALL__ACTION__LIST)
        batch_answer(batch, work, list(batch, call));
    else if (call->action == DEAD_LETTER_CALL__ACTION__REPLAY || call->action == DEAD_LETTER_CALL__ACTION__DISCARD)
        replay_or_discard(batch, work);
    else
        batch_answer_too_new(batch, work);
}
