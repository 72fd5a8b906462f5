#include "common/domain/problem.h"
#include "common/domain/routing.h"
#include "common/postgres/page.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/store/sql.h"
#include <string.h>

METRIC(raised, MONEY, "orderly_exceptions_total", "Entries that this service added to the operators' queue.");
METRIC(mismatches, MONEY, "orderly_money_mismatches_total",
       "Entries added to the operators' queue because money moved that the books cannot place: `wrong_amount`, "
       "`too_many_charges`, `unknown_payment` and `refund_paid_after_failure`.");

static bool is_mismatch(const char *kind) {
    return g_strv_contains(
        (const char *const[]){"wrong_amount", "too_many_charges", "unknown_payment", "refund_paid_after_failure", NULL},
        kind);
}

void exceptions_raise(struct batch *batch, exception_list exceptions) {
    struct db_columns columns = {0}, gone = {0};
    EACH (exception, exceptions) {
        const Exception *it = *exception;
        if (*it->resolution)
            db_add_row(batch->db, &gone, DB_TEXT(it->kind), DB_TEXT(it->payment_id), DB_TEXT(it->refund_id),
                       DB_TEXT(it->provider), DB_TEXT(it->reference), DB_TEXT(it->resolution));
        else
            db_add_row(batch->db, &columns, DB_TEXT(it->kind), DB_TEXT(it->payment_id), DB_TEXT(it->refund_id),
                       DB_TEXT(it->provider), DB_TEXT(it->reference), DB_TEXT(it->detail), DB_INT(it->order_id),
                       DB_INT(it->amount), DB_TEXT(it->currency));
    }
    struct db_rows *rows = db_query_columns(batch->db, &sql_add_exceptions, &columns, DB_TEXT("payments"));
    db_query_columns(batch->db, &sql_withdraw_exceptions, &gone);
    while (db_next(rows)) {
        log_later(batch->log, LEVEL_WARNING, "queued for operators", LOG_TEXT("kind", db_text(rows, "kind")),
                  LOG_ID("exception_id", db_int(rows, "id")), LOG_ID("order_id", db_int(rows, "order_id")));
        batch_count(batch, &raised, 0);
        if (is_mismatch(db_text(rows, "kind")))
            batch_count(batch, &mismatches, 0);
    }
}

static Exception *exception_from_row(struct arena *arena, const struct db_rows *row) {
    return PB_NEW(arena, Exception, .id = (uint64_t)db_int(row, "id"), .kind = db_text(row, "kind"),
                  .status = db_text(row, "status"), .detail = db_text(row, "detail"),
                  .order_id = (uint64_t)db_int(row, "order_id"), .payment_id = db_text(row, "payment_id"),
                  .refund_id = db_text(row, "refund_id"), .provider = db_text(row, "provider"),
                  .reference = db_text(row, "reference"), .amount = db_int(row, "amount"),
                  .currency = db_text(row, "currency"), .created_at = db_time(row, "created_at"),
                  .resolved_at = db_time(row, "resolved_at"), .resolved_by = db_text(row, "resolved_by"),
                  .resolution = db_text(row, "resolution"), .source = db_text(row, "source"));
}

void exceptions_raise_unstored(struct batch *batch, const char *reason, Exception *about) {
    g_autofree char *valid_reason = g_utf8_make_valid(reason, -1);
    about->kind = "answer_unstored";
    about->detail = arena_printf(
        batch->arena, "The provider's answer cannot be stored. Repair the rows, then recheck the order. Reason: %s",
        valid_reason);
    exceptions_raise(batch, (exception_list){&(const Exception *){about}, 1});
}

void exceptions_list(struct batch *batch, const struct work *work) {
    const ListExceptions *request = work->item->list_exceptions;
    struct page page = page_start(batch->arena, request->before, request->limit);
    ExceptionList *list = PB_NEW(batch->arena, ExceptionList);
    struct db_rows *rows = request->order_id
                               ? db_query(batch->db, &sql_list_exceptions_of_order, DB_TEXT(request->status),
                                          DB_TEXT(request->source), PAGE_BOUNDS(page), DB_INT(request->order_id))
                               : db_query(batch->db, &sql_list_exceptions, DB_TEXT(request->status),
                                          DB_TEXT(request->source), PAGE_BOUNDS(page));
    while (page_next(&page, rows))
        PB_ADD(batch->arena, list, data, exception_from_row(batch->arena, rows));
    list->next_cursor = page.next_cursor;
    batch_answer(batch, work, list);
}

void exceptions_resolve(struct batch *batch, const struct work *work) {
    const ResolveException *request = work->item->resolve_exception;
    struct db_rows *row = db_query(batch->db, &sql_resolve_exception, DB_INT(request->id), DB_TEXT(work->item->actor),
                                   DB_TEXT(request->resolution));
    if (!db_next(row)) {
        batch_answer(batch, work, PROBLEM(batch->arena, NOT_FOUND, "There is no such exception."));
        return;
    }
    const Exception *exception = exception_from_row(batch->arena, row);
    if (strcmp(exception->resolved_by, work->item->actor) != 0) {
        batch_answer(batch, work,
                     PROBLEM(batch->arena, ILLEGAL_TRANSITION, "%s has resolved it already.", exception->resolved_by));
        return;
    }
    if (strcmp(exception->kind, "refund_bounced") == 0 && exception->order_id && !db_is_null(row, "bounce_asked_by")) {
        const RefundReport *report =
            PB_NEW(batch->arena, RefundReport, .refund_id = exception->refund_id, .order_id = exception->order_id,
                   .state = REFUND_REPORT__STATE__SETTLED_BY_HAND);
        batch_send(batch, address_of(report, &order_databases[db_int(row, "bounce_asked_by")]), work->item->trace,
                   report);
    }
    batch_answer(batch, work, exception);
}
