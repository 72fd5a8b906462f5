#include "services/gateway/staff.h"

#include "common/domain/page.h"
#include "common/domain/problem.h"
#include "gateway_statements.h"

#include <string.h>

static const void *authorize(struct batch *batch, const Item *item) {
    const AuthorizeStaff *request = item->authorize_staff;
    struct db_rows *token =
        db_query(batch->db, &sql_find_staff_token, DB_BYTES(request->token_digest), DB_TEXT(request->scope));
    if (!db_next(token))
        return PROBLEM(batch->arena, UNAUTHENTICATED, "This is not a staff token, or it was revoked.");
    StaffGrant *grant = PB_NEW(batch->arena, StaffGrant, .name = db_text(token, "name"));
    const bool has_scope = db_bool(token, "has_scope");
    if (strcmp(request->method, "GET") != 0) {
        struct db_rows *entry = db_query(batch->db, &sql_open_audit, DB_TEXT(grant->name), DB_TEXT(request->method),
                                         DB_TEXT(request->path), DB_BYTES(item->trace), DB_BOOL(has_scope));
        grant->audit_id = db_next(entry) ? db_int(entry, "id") : 0;
    }
    if (!has_scope)
        return PROBLEM(batch->arena, FORBIDDEN, "The token lacks the scope %s.", request->scope);
    return grant;
}

static AuditLog *list_audit(struct batch *batch, const ListAudit *request) {
    struct page page = page_start(batch->arena, request->before, request->limit);
    AuditLog *log = PB_NEW(batch->arena, AuditLog);
    for (struct db_rows *rows = db_query(batch->db, &sql_list_audit, PAGE_BOUNDS(page)); page_next(&page, rows);)
        PB_ADD(batch->arena, log, data,
               PB_NEW(batch->arena, AuditEntry, .id = db_int(rows, "id"), .actor = db_text(rows, "actor"),
                      .method = db_text(rows, "method"), .path = db_text(rows, "path"),
                      .status = db_int(rows, "status"),
                      .outcome_case =
                          db_is_null(rows, "status") ? AUDIT_ENTRY__OUTCOME__NOT_SET : AUDIT_ENTRY__OUTCOME_STATUS,
                      .trace_id = db_text(rows, "trace_id"), .at = db_time(rows, "at")));
    log->next_cursor = page.next_cursor;
    return log;
}

void staff_handle_calls(struct batch *batch) {
    EACH_WORK (work, batch) {
        const Item *item = work->item;
        if (item->kind_case == ITEM__KIND_AUTHORIZE_STAFF)
            batch_answer(batch, work, authorize(batch, item));
        else if (item->kind_case == ITEM__KIND_CLOSE_AUDIT)
            db_query(batch->db, &sql_close_audit, DB_INT(item->close_audit->audit_id),
                     DB_INT(item->close_audit->status));
        else if (item->kind_case == ITEM__KIND_LIST_AUDIT)
            batch_answer(batch, work, list_audit(batch, item->list_audit));
        else
            batch_set_aside_unexpected(batch, work);
    }
}
