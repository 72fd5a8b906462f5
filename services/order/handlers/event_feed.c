#include "services/order/handlers/handlers.h"
#include "services/order/store/progress.h"
#include "services/order/store/sql.h"

#include <inttypes.h>

enum { MAX_NUMBERED = 2000, MAX_PAGE_BYTES = 512 * 1024 };

void events_number(struct db *db) {
    job_wait_for(db, JOB_NUMBERING);
    db_query(db, &sql_number_events, DB_TEXT(JOB_NUMBERING), DB_INT(MAX_NUMBERED));
}

static void fill_page(struct batch *batch, EventPage *page, struct db_rows *rows, const ListEvents *request,
                      int64_t limit) {
    static const EventBatch no_events = ORDERLY__EVENTS__V1__EVENT_BATCH__INIT;
    GString *packed = arena_string(batch->arena);
    do {
        const EventBatch *stored = events_unpack(batch->arena, db_bytes(rows, "body"));
        if (!stored) { /* it must not keep the reader from all later ones */
            log_later(batch->log, LEVEL_ERROR, "the feed leaves out a damaged batch of events",
                      LOG_INT("number", db_int(rows, "number")));
            stored = &no_events;
        }
        page->next_batch = db_int(rows, "number");
        for (; (size_t)page->next_position < stored->n_events && limit > 0 && packed->len < MAX_PAGE_BYTES;
             page->next_position++) {
            if (!event_is_wanted(stored->events[page->next_position], request->types, request->n_types))
                continue;
            PB_ADD(batch->arena, page, batches, page->next_batch);
            PB_ADD(batch->arena, page, positions, page->next_position);
            event_append(packed, stored->events[page->next_position]);
            limit--;
        }
        if ((size_t)page->next_position < stored->n_events)
            break;
        page->next_batch++;
        page->next_position = 0;
    } while (db_next(rows));
    page->events = BYTES(packed->str, packed->len);
}

void events_list(struct batch *batch, const struct work *work) {
    const ListEvents *request = work->item->list_events;
    events_number(batch->db); /* so that a caller sees what it has just done */
    const int64_t newest = job_progress(batch->db, JOB_NUMBERING), limit = CLAMP(request->limit, 1, MAX_EVENTS_A_PAGE);
    if (request->batch > newest + 1 || request->position < 0 || request->position > ENVELOPE_FULL_ITEMS) {
        batch_answer(batch, work, problem_in_field(batch->arena, "after", "is not a cursor that this feed has given"));
        return;
    }
    struct db_rows *rows =
        db_query(batch->db, &sql_read_events, DB_INT(request->batch == FEED_NOW ? newest + 1 : request->batch),
                 DB_INT(request->position + (request->n_types ? MAX_EVENTS_A_PAGE : limit)));
    const bool has_rows = db_next(rows);
    const int64_t first = has_rows ? db_int(rows, "number") : newest + 1;
    if (request->batch > 0 && first > request->batch) {
        batch_answer(
            batch, work,
            PROBLEM(batch->arena, CURSOR_EXPIRED, "Events after this cursor are no longer kept. Start without one."));
        return;
    }
    EventPage *page = PB_NEW(batch->arena, EventPage, .next_batch = first, .next_position = request->position);
    if (has_rows)
        fill_page(batch, page, rows, request, limit);
    const struct database_links links = fence_read_links(batch->db);
    page->databases = links.linked;
    page->retired_databases = links.retired;
    page->has_more = page->next_batch <= newest;
    batch_answer(batch, work, page);
}
