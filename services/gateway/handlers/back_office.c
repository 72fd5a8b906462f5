#include "services/gateway/handlers/back_office.h"

#include "common/domain/problem.h"
#include "common/domain/staff_tokens.h"
#include "services/gateway/store/sql.h"

#include <string.h>

text_list split_list(struct arena *arena, const char *text) {
    text_list parts = {0};
    for (size_t length = 0; *text; text += length + (text[length] == ',')) {
        length = strcspn(text, ",");
        LIST_ADD(arena, parts, arena_copy(arena, text, length));
    }
    return parts;
}

const char *join_list(struct arena *arena, const char *const *texts, size_t count) {
    GString *joined = arena_string(arena);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(joined, "%s%s", i ? "," : "", texts[i]);
    return joined->str;
}

static ListedToken *token_from_row(struct arena *arena, const struct db_rows *row) {
    const text_list scopes = split_list(arena, db_text(row, "scopes"));
    return PB_NEW(arena, ListedToken, .name = db_text(row, "name"), .scopes = scopes.at, .n_scopes = scopes.count,
                  .created_at = db_time(row, "created_at"), .expires_at = db_time(row, "expires_at"),
                  .revoked_at = db_time(row, "revoked_at"));
}

/* Nobody can make a token that does more, or lasts longer, than their own. */
static Problem *check_against_maker(struct batch *batch, const char *maker, const ListedToken *wanted) {
    GHashTable *scopes = arena_table_by_text(batch->arena);
    for (struct db_rows *rows = db_query(batch->db, &sql_list_scopes, DB_TEXT(maker)); db_next(rows);)
        g_hash_table_add(scopes, (char *)db_text(rows, "scope"));
    for (size_t i = 0; i < wanted->n_scopes; i++)
        if (!g_hash_table_contains(scopes, wanted->scopes[i]))
            return problem_in_field(batch->arena, "scopes", "must be among those of your own token");
    struct db_rows *own = db_query(batch->db, &sql_read_own_expiry, DB_TEXT(maker));
    const int64_t own_end = db_next(own) ? db_time(own, "expires_at") : 0;
    if (own_end && (!wanted->expires_at || wanted->expires_at > own_end))
        return problem_in_field(batch->arena, "expires_at", "must be no later than your own token's, %s",
                                time_format(own_end).text);
    return NULL;
}

static const void *create_token(struct batch *batch, const char *maker, const ListedToken *wanted) {
    const Problem *problem = check_against_maker(batch, maker, wanted);
    if (problem)
        return problem;
    const char *text = token_new(batch->arena);
    const struct digest digest = digest_of(text, strlen(text));
    struct db_rows *row =
        db_query(batch->db, &sql_create_token, DB_BYTES(BYTES(digest.data, sizeof digest.data)), DB_TEXT(wanted->name),
                 DB_TEXT(join_list(batch->arena, wanted->scopes, wanted->n_scopes)), DB_TIME(wanted->expires_at));
    if (!db_next(row))
        return problem_in_field(batch->arena, "name", "is that of another token. Revoke it first, or choose another");
    ListedToken *token = token_from_row(batch->arena, row);
    token->token = text;
    return token;
}

static void answer_token_call(struct batch *batch, const struct work *work) {
    const TokenCall *call = work->item->token_call;
    if (call->create) {
        batch_answer(batch, work, create_token(batch, work->item->actor, call->create), .created = true);
    } else if (*call->revoke) {
        struct db_rows *row = db_query(batch->db, &sql_revoke_token, DB_TEXT(call->revoke));
        if (db_next(row))
            batch_answer(batch, work, token_from_row(batch->arena, row));
        else
            batch_answer(batch, work, PROBLEM(batch->arena, NOT_FOUND, "No token that is not revoked has that name."));
    } else {
        TokenList *list = PB_NEW(batch->arena, TokenList);
        for (struct db_rows *rows = db_query(batch->db, &sql_list_tokens); db_next(rows);)
            PB_ADD(batch->arena, list, data, token_from_row(batch->arena, rows));
        batch_answer(batch, work, list);
    }
}

static const struct handler handlers[] = {
    {ITEM__KIND_WEBHOOK_CALL, .apply = answer_webhook_call},
    {ITEM__KIND_TOKEN_CALL, .apply = answer_token_call},
    {ITEM__KIND_PUT_FILE_PART, .apply = put_part_of_file},
    {ITEM__KIND_READ_SKU_FILE, .apply = read_skus_of_file},
    {0},
};
const struct handler_table back_office_handlers = {handlers};
