/* Buyers' tokens: JWTs that the shop signs. */
#pragma once

#include "common/domain/problem.h"
#include "common/http/jwt.h"
#include "common/service/service.h"

extern const struct setting buyer_token_settings[];

MUST_CHECK bool buyer_tokens_load(struct error *err);
void buyer_tokens_keep_fresh(struct service *service);
/* Called on the gateway's one event-loop thread; never blocks on I/O. NULL and *buyer (in the arena), or the Problem.
 */
Problem *buyer_token_verify(struct arena *arena, const char *token, int64_t now, const char **buyer);
/* What signs tokens that this gateway accepts. The secret is "" if there is none. */
struct jwt_key buyer_tokens_key(void);
