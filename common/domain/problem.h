/* A refusal is a result, not an error: rules return one, or NULL when they accept. */
#pragma once

#include "common/domain/messages.h"

/* As in PROBLEM(arena, SOLD_OUT, "Only %d are left.", 3). The detail is read by people; write whole sentences. */
#define PROBLEM(arena, name, ...)                                                                                      \
    PB_NEW(arena, Problem, .code = PROBLEM__CODE__##name, .detail = arena_printf(arena, __VA_ARGS__))

/* An invalid_request whose detail is the field's name followed by the complaint. */
Problem *problem_in_field(struct arena *arena, const char *field, const char *complaint, ...) PRINTF(3);
/* version_changed, or NULL. `fingerprint` is that of what is stored, or 0 if nothing is. Accepts a NULL precondition.
 */
Problem *precondition_check(struct arena *arena, const Precondition *precondition, uint64_t fingerprint);
Problem *problem_key_reused(struct arena *arena);
Problem *problem_quote_expired(struct arena *arena);
Problem *problem_selling_stopped(struct arena *arena);
Problem *problem_shard_moving(struct arena *arena);
