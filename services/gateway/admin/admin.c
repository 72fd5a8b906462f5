#include "services/gateway/admin/admin.h"

#include "common/messaging/timeline/migrations.h"
#include "common/messaging/timeline/sql.h"
#include "services/gateway/admin/sql.h"
#include "services/gateway/store/migrations.h"
#include "services/gateway/store/sql.h"

#include <string.h>

static const struct sql *const shared_statements[] = {&sql_create_token, &sql_revoke_token, &sql_list_tokens, NULL};

const struct db_schema gateway_schema = {
    .name = "gateway",
    .migrations = {timeline_migrations, gateway_migrations},
    .statements = {timeline_statements, gateway_admin_statements, shared_statements}};

static struct db_value digest_value(struct db *db, const char *token) {
    const struct digest digest = digest_of(token, strlen(token));
    return DB_BYTES(BYTES(arena_copy(db_arena(db), digest.data, sizeof digest.data), sizeof digest.data));
}

static void audit(struct db *db, const char *command) {
    db_query(db, &sql_audit_command, DB_TEXT(arena_printf(db_arena(db), "cli:%s", g_get_user_name())),
             DB_TEXT(command));
}

staff_token_list gateway_list_tokens(struct db *db) {
    staff_token_list tokens = {0};
    for (struct db_rows *rows = db_query(db, &sql_list_tokens); db_next(rows);)
        LIST_ADD(db_arena(db), tokens,
                 (struct staff_token){db_text(rows, "name"), db_text(rows, "scopes"), db_time(rows, "created_at"),
                                      db_time(rows, "revoked_at"), db_time(rows, "expires_at")});
    return tokens;
}

bool gateway_accepts_token(struct db *db, const char *token) {
    return db_next(db_query(db, &sql_find_live_token, digest_value(db, token)));
}

const char *gateway_create_token(struct db *db, const char *name, const char *scopes, int64_t expires_at) {
    const char *token = token_new(db_arena(db));
    if (!db_next(db_query(db, &sql_create_token, digest_value(db, token), DB_TEXT(name), DB_TEXT(scopes),
                          DB_TIME(expires_at))))
        return NULL;
    audit(db, arena_printf(db_arena(db), "token create %s --scopes %s", name, scopes));
    return token;
}

bool gateway_revoke_token(struct db *db, const char *name) {
    if (!db_next(db_query(db, &sql_revoke_token, DB_TEXT(name))))
        return false;
    audit(db, arena_printf(db_arena(db), "token revoke %s", name));
    return true;
}
