/* What tools may do with the gateway service's schema. */
#pragma once

#include "common/domain/staff_tokens.h"
#include "common/postgres/db.h"

extern const struct db_schema gateway_schema;

struct staff_token {
    const char *name, *scopes;
    int64_t created_at, revoked_at, expires_at;
};
typedef LIST(struct staff_token) staff_token_list;

/* These leave the transaction open. The audit log gets each change, under the name of this process's user. */
staff_token_list gateway_list_tokens(struct db *db);
bool gateway_accepts_token(struct db *db, const char *token);
/* The token's text, or NULL if a live token has that name. */
const char *gateway_create_token(struct db *db, const char *name, const char *scopes, int64_t expires_at);
/* False if no live token has that name. */
bool gateway_revoke_token(struct db *db, const char *name);
