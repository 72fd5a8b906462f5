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

struct known_token {
    bytes digest;
    const char *name; /* NULL unless it is live */
    GStrv scopes;
};

/* The state of a batch. A back end sends many requests with one token, so a batch looks each up once. */
struct audit_batch {
    LIST(struct known_token) tokens;
    struct db_columns opened, closed;
    struct db_rows *ids;
};

static void begin(struct batch *batch) {
    batch->state = arena_alloc(batch->arena, sizeof(struct audit_batch));
}

static void release_texts(void *texts) {
    g_strfreev(texts);
}

static struct known_token find_token(struct batch *batch, bytes digest) {
    struct audit_batch *audit = batch->state;
    EACH (token, audit->tokens)
        if (bytes_equal(token->digest, digest))
            return *token;
    struct known_token token = {digest};
    struct db_rows *row = db_query(batch->db, &sql_find_staff_token, DB_BYTES(digest));
    if (db_next(row)) {
        token.name = db_text(row, "name");
        token.scopes = arena_defer(batch->arena, release_texts, g_strsplit(db_text(row, "scopes"), ",", -1));
    }
    LIST_ADD(batch->arena, audit->tokens, token);
    return token;
}

static bool has_scope(struct known_token token, const char *scope) {
    return g_strv_contains((const char *const *)token.scopes, scope);
}

static bool is_allowed(struct known_token token, const AuthorizeStaff *request) {
    return has_scope(token, request->scope) || has_scope(token, request->lesser_scope);
}

static bool is_audited(struct known_token token, const AuthorizeStaff *request) {
    return token.name && strcmp(request->method, "GET") != 0;
}

static void open_audit(struct batch *batch, struct work *work) {
    struct audit_batch *audit = batch->state;
    const AuthorizeStaff *request = work->item->authorize_staff;
    const struct known_token token = find_token(batch, request->token_digest);
    if (is_audited(token, request))
        db_add_row(batch->db, &audit->opened, DB_TEXT(token.name), DB_TEXT(request->method), DB_TEXT(request->path),
                   DB_BYTES(work->item->trace), DB_BOOL(is_allowed(token, request)),
                   DB_INT(order_in_path(request->path)));
}

static void load(struct batch *batch) {
    struct audit_batch *audit = batch->state;
    audit->ids = db_query_columns(batch->db, &sql_open_audit, &audit->opened);
}

static void authorize(struct batch *batch, const struct work *work) {
    const struct audit_batch *audit = batch->state;
    const AuthorizeStaff *request = work->item->authorize_staff;
    const struct known_token token = find_token(batch, request->token_digest);
    const int64_t audit_id = is_audited(token, request) && db_next(audit->ids) ? db_int(audit->ids, "id") : 0;
    if (!token.name)
        batch_answer(
            batch, work,
            PROBLEM(batch->arena, UNAUTHENTICATED, "This is not a staff token, or it was revoked or has expired."));
    else if (!is_allowed(token, request))
        batch_answer(batch, work, PROBLEM(batch->arena, FORBIDDEN, "The token lacks the scope %s.", request->scope));
    else
        batch_answer(batch, work,
                     PB_NEW(batch->arena, StaffGrant, .name = token.name, .audit_id = audit_id,
                            .has_only_lesser_scope = !has_scope(token, request->scope)));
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
    db_add_row(batch->db, &((struct audit_batch *)batch->state)->closed, DB_INT(outcome->audit_id),
               DB_INT(outcome->status));
}

static void save(struct batch *batch) {
    db_query_columns(batch->db, &sql_close_audit, &((struct audit_batch *)batch->state)->closed);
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
    {ITEM__KIND_AUTHORIZE_STAFF, .lock = open_audit, .apply = authorize},
    {ITEM__KIND_GET_STAFF_TOKEN, .apply = get_token},
    {ITEM__KIND_EXPLAIN_AUDIT, .apply = explain_audit},
    {ITEM__KIND_CLOSE_AUDIT, .apply = close_audit},
    {ITEM__KIND_LIST_AUDIT, .apply = list_audit},
    {0},
};
const struct handler_table staff_handlers = {handlers, .begin = begin, .load = load, .save = save};
