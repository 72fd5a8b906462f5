/* What the shop signs: buyers' tokens and quotes. */
#pragma once

#include "common/http/jwt.h"
#include "services/gateway/auth/verifier.h"
#include "services/gateway/rules/claims.h"

extern const struct setting signature_settings[];
extern const struct jws_kind buyer_token_kind, quote_kind;

MUST_CHECK bool signatures_load(struct error *err);
void signatures_keep_fresh(struct service *service);

/* Called on the gateway's one event-loop thread; they never block on I/O. What they find lives in the arena. */
Problem *buyer_token_verify(struct arena *arena, const char *token, int64_t now, struct identity *identity);
Problem *quote_verify(struct arena *arena, const char *jws, const char *buyer, int64_t now, struct quote *quote);

/* What signs those that this gateway accepts. A secret is "" if there is none. */
struct jwt_key buyer_tokens_key(void);
const char *quote_secret(void);
/* Whether sales count by person. */
bool tokens_name_persons(void);
