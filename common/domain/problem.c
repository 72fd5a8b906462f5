#include "common/domain/problem.h"

Problem *problem_in_field(struct arena *arena, const char *field, const char *complaint, ...) {
    va_list arguments;
    va_start(arguments, complaint);
    g_autofree char *text = g_strdup_vprintf(complaint, arguments);
    va_end(arguments);
    Problem *problem = PROBLEM(arena, INVALID_REQUEST, "%s %s.", field, text);
    problem->field = field;
    return problem;
}

Problem *precondition_check(struct arena *arena, const Precondition *precondition, uint64_t fingerprint) {
    if (!precondition)
        return NULL;
    if (fingerprint ? precondition->must_be_new : precondition->must_exist)
        return PROBLEM(arena, VERSION_CHANGED, "It %s.", fingerprint ? "exists already" : "does not exist");
    bool matches = precondition->n_fingerprints == 0;
    for (size_t i = 0; i < precondition->n_fingerprints; i++)
        matches |= precondition->fingerprints[i] == fingerprint;
    return matches ? NULL : PROBLEM(arena, VERSION_CHANGED, "It has changed since it was read. Read it again.");
}

Problem *problem_key_reused(struct arena *arena) {
    return PROBLEM(arena, IDEMPOTENCY_KEY_REUSED,
                   "This Idempotency-Key, or this quote's jti, was used for a different request.");
}

Problem *problem_quote_expired(struct arena *arena) {
    return PROBLEM(arena, QUOTE_EXPIRED, "The quote has expired, and made no order. Ask the shop for a new one.");
}

Problem *problem_selling_stopped(struct arena *arena) {
    return PB_NEW(
        arena, Problem, .code = PROBLEM__CODE__OVERLOADED, .retry_after = SECONDS(10),
        .detail = "Selling has stopped until a database is recovered. Repeat the request later, with the same key.");
}

Problem *problem_shard_moving(struct arena *arena) {
    return PROBLEM(arena, UNAVAILABLE, "These orders are moving to another database. Repeat the request in a moment.");
}
