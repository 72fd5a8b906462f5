#include "common/domain/addresses.h"
#include "common/messaging/envelope.h"
#include "common/messaging/sql.h"
#include "services/payment-callback/store/sql.h"
#include "tools/operations/reconcile/audit.h"
#include "tools/operations/sql/reconcile/payment.h"

#include <string.h>

#define ACTOR "cli:reconcile"

/* Another merchant's bill must not bury the queue. */
enum { MAX_NEW_ENTRIES = 10000 };

#define KEY_OF(finding)                                                                                                \
    DB_TEXT(finding_kind_name((finding)->kind)), DB_TEXT((finding)->about.payment_id),                                 \
        DB_TEXT((finding)->about.refund_id), DB_TEXT((finding)->about.provider), DB_TEXT((finding)->about.reference)

/* An operator's word settles a finding, unless wrong counts go on deciding what is sold. */
static bool is_accepted(const struct finding *finding, const struct db_rows *entry) {
    return !db_is_null(entry, "resolved_by") && strcmp(db_text(entry, "resolved_by"), ACTOR) != 0 &&
           finding->kind != STOCK_LEDGER && finding->kind != STOCK_COUNT;
}

static void find_entries(struct db *db, const struct findings *findings) {
    struct db_columns keys = {0};
    EACH (finding, findings->list)
        db_add_row(db, &keys, KEY_OF(finding));
    for (struct db_rows *rows = db_query_columns(db, &sql_find_entries, &keys); db_next(rows);) {
        struct finding *finding = &findings->list.at[db_int(rows, "position") - 1];
        finding->entry = db_int(rows, "id");
        finding->is_accepted = is_accepted(finding, rows);
    }
}

static bool queue(struct audit *audit, const struct findings *findings, struct error *err) {
    const struct book *book = &audit->books.all[PAYMENT_BOOK];
    find_entries(book->db, findings);
    struct db_columns entries = {0};
    EACH (it, findings->list)
        if (!it->entry && audit->report.queued + (int64_t)entries.rows < MAX_NEW_ENTRIES)
            db_add_row(book->db, &entries, KEY_OF(it), DB_TEXT(it->detail), DB_INT(it->about.order_id),
                       DB_INT(it->about.amount), DB_TEXT(it->about.currency));
    struct db_rows *added = db_query_columns(book->db, &sql_add_exceptions, &entries, DB_TEXT("reconciliation"));
    if (!book_commit(book, err))
        return false;
    if (entries.rows > 0)
        find_entries(book->db, findings);
    GHashTable *new_ids = arena_table_by_id(&audit->books.page);
    for (; db_next(added); audit->report.queued++)
        g_hash_table_add(new_ids, ID_KEY(db_int(added, "id")));
    EACH (finding, findings->list)
        finding->is_new = g_hash_table_remove(new_ids, ID_KEY(finding->entry));
    return book_commit(book, err);
}

/* A repair leaves from the outbox that the lost message would have left from, and its keeper publishes it. */
struct route {
    const struct book *from;
    const char *to;
    struct envelope_writer envelope;
};

static struct route route_of(struct books *books, const Item *item, uint64_t order_id) {
    const char *saga = books_of_order(books, order_id)->orders->lanes[ORDER_SAGA];
    switch (item->kind_case) {
    case ITEM__KIND_SETTLE_STOCK:
        return (struct route){books_of_order(books, order_id), INVENTORY_QUEUE};
    case ITEM__KIND_ATTEMPT_REPORT:
    case ITEM__KIND_REFUND_REPORT:
        return (struct route){&books->all[PAYMENT_BOOK], saga};
    case ITEM__KIND_TIMER_DUE:
        return (struct route){books_of_order(books, order_id), saga};
    default:
        return (struct route){books_of_order(books, order_id), PAYMENT_QUEUE};
    }
}

static bool send_repairs(struct books *books, struct finding *const *findings, size_t count, struct error *err) {
    LIST(struct route) routes = {0};
    for (size_t i = 0; i < count; i++) {
        const Item *item = PB_UNPACK(&books->page, Item, findings[i]->repair);
        struct route route = route_of(books, item, findings[i]->about.order_id), *open = NULL;
        EACH (other, routes)
            if (other->from == route.from && strcmp(other->to, route.to) == 0 && !envelope_is_full(&other->envelope))
                open = other;
        if (!open) {
            route.envelope = envelope_start(arena_string(&books->page), route.from->sender, db_now(route.from->db));
            LIST_ADD(&books->page, routes, route);
            open = &routes.at[routes.count - 1];
        }
        envelope_add(&open->envelope, item);
    }
    EACH (route, routes) {
        struct db_columns row = {0};
        db_add_row(route->from->db, &row, DB_BYTES(ENVELOPE_ID(route->envelope.id)), DB_TEXT(route->to),
                   DB_BYTES(BYTES(route->envelope.packed->str, route->envelope.packed->len)),
                   DB_INT(route->envelope.item_count));
        db_query_columns(route->from->db, &sql_add_to_outbox, &row);
    }
    return books_commit(books, err);
}

static bool repair(struct audit *audit, struct findings *findings, repair_verifier *verify, struct error *err) {
    LIST(struct finding *) safe = {0};
    EACH (finding, findings->list)
        if (finding->repair.len > 0 && !finding->is_accepted)
            LIST_ADD(&findings->arena, safe, finding);
    if (safe.count == 0)
        return true;
    if (!send_repairs(&audit->books, safe.at, safe.count, err))
        return false;
    if (!books_await_messages(&audit->books, err) || !verify(audit, safe.at, safe.count, err))
        return error_wrap(err, "repairs were sent, but their effect is not known");

    const struct book *book = &audit->books.all[PAYMENT_BOOK];
    struct db_columns entries = {0};
    EACH (finding, safe)
        if ((*finding)->is_repaired)
            db_add_row(book->db, &entries, DB_INT((*finding)->entry));
    db_query_columns(book->db, &sql_resolve_repaired, &entries, DB_TEXT(ACTOR));
    return book_commit(book, err);
}

static void report_finding(struct audit_report *report, const struct finding *finding) {
    if (finding->is_accepted) {
        report->accepted++;
        return;
    }
    report->show_finding(report, finding);
    report->findings++;
    report->unqueued += !finding->entry;
    report->repairable += finding->repair.len > 0 && !finding->is_repaired;
    report->repaired += finding->is_repaired;
}

bool audit_conclude(struct audit *audit, struct findings *findings, repair_verifier *verify, struct error *err) {
    const bool went_well = queue(audit, findings, err) && (!audit->repairs || repair(audit, findings, verify, err));
    EACH (finding, findings->list)
        report_finding(&audit->report, finding);
    findings_drop(findings);
    arena_drop(&audit->books.page);
    return went_well;
}
