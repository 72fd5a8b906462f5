#include "services/gateway/handlers/staff.h"

#include "common/domain/ids.h"
#include "common/domain/problem.h"
#include "common/postgres/page.h"
#include "services/gateway/store/sql.h"

#include <string.h>

#define ORDER_PATHS "/admin/v1/orders/"

/* 0 if it names none. */
static uint64_t order_in_path(const char *path) {
    if (!g_str_has_prefix(path, ORDER_PATHS))
        return 0;
    const char *part = path + strlen(ORDER_PATHS);
    g_autofree char *decoded = g_uri_unescape_segment(part, part + strcspn(part, "/"), NULL);
    uint64_t id = 0;
    return decoded && id_parse(decoded, &id) ? id : 0;
}

static void authorize(struct batch *batch, const struct work *work) {
    const Item *item = work->item;
    const AuthorizeStaff *request = item->authorize_staff;
    struct db_rows *token =
        db_query(batch->db, &sql_find_staff_token, DB_BYTES(request->token_digest), DB_TEXT(request->scope));
    if (!db_next(token)) {
        batch_answer(batch, work,
                     PROBLEM(batch->arena, UNAUTHENTICATED, "This is not a staff token, or it was revoked."));
        return;
    }
    StaffGrant *grant = PB_NEW(batch->arena, StaffGrant, .name = db_text(token, "name"));
    const bool has_scope = db_bool(token, "has_scope");
    if (strcmp(request->method, "GET") != 0) {
        struct db_rows *entry =
            db_query(batch->db, &sql_open_audit, DB_TEXT(grant->name), DB_TEXT(request->method), DB_TEXT(request->path),
                     DB_BYTES(item->trace), DB_BOOL(has_scope), DB_INT(order_in_path(request->path)));
        grant->audit_id = db_next(entry) ? db_int(entry, "id") : 0;
    }
    if (has_scope)
        batch_answer(batch, work, grant);
    else
        batch_answer(batch, work, PROBLEM(batch->arena, FORBIDDEN, "The token lacks the scope %s.", request->scope));
}

static void get_token(struct batch *batch, const struct work *work) {
    const char *name = work->item->actor;
    StaffToken *token = PB_NEW(batch->arena, StaffToken, .name = name);
    for (struct db_rows *rows = db_query(batch->db, &sql_list_scopes, DB_TEXT(name)); db_next(rows);)
        PB_ADD(batch->arena, token, scopes, db_text(rows, "scope"));
    batch_answer(batch, work, token);
}

static void explain_audit(struct batch *batch, const struct work *work) {
    const ExplainAudit *request = work->item->explain_audit;
    db_query(batch->db, &sql_explain_audit, DB_INT(request->audit_id), DB_TEXT(request->reason));
    batch_answer(batch, work, NULL);
}

static void close_audit(struct batch *batch, const struct work *work) {
    const CloseAudit *outcome = work->item->close_audit;
    db_query(batch->db, &sql_close_audit, DB_INT(outcome->audit_id), DB_INT(outcome->status));
}

static void list_audit(struct batch *batch, const struct work *work) {
    const ListAudit *request = work->item->list_audit;
    struct page page = page_start(batch->arena, request->before, request->limit);
    AuditLog *log = PB_NEW(batch->arena, AuditLog);
    struct db_rows *rows =
        request->order_id ? db_query(batch->db, &sql_list_audit_of_order, DB_INT(request->order_id), PAGE_BOUNDS(page))
                          : db_query(batch->db, &sql_list_audit, PAGE_BOUNDS(page));
    while (page_next(&page, rows))
        PB_ADD(batch->arena, log, data,
               PB_NEW(batch->arena, AuditEntry, .id = db_int(rows, "id"), .actor = db_text(rows, "actor"),
                      .method = db_text(rows, "method"), .path = db_text(rows, "path"),
                      .status = db_int(rows, "status"),
                      .outcome_case =
                          db_is_null(rows, "status") ? AUDIT_ENTRY__OUTCOME__NOT_SET : AUDIT_ENTRY__OUTCOME_STATUS,
                      .trace_id = db_text(rows, "trace_id"), .at = db_time(rows, "at"),
                      .reason = db_text(rows, "reason"), .order_id = db_int(rows, "order_id")));
    log->next_cursor = page.next_cursor;
    batch_answer(batch, work, log);
}

static const struct handler handlers[] = {
    {ITEM__KIND_AUTHORIZE_STAFF, .apply = authorize},   {ITEM__KIND_GET_STAFF_TOKEN, .apply = get_token},
    {ITEM__KIND_EXPLAIN_AUDIT, .apply = explain_audit}, {ITEM__KIND_CLOSE_AUDIT, .apply = close_audit},
    {ITEM__KIND_LIST_AUDIT, .apply = list_audit},       {0},
};
const struct handler_table staff_handlers = {handlers};
