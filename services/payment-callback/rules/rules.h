/* What becomes of attempts and refunds, and when their provider is called next. No SQL, no messages, no clock. */
#pragma once

#include "services/payment-callback/rules/model.h"

/* 1 to 32 of A-Za-z0-9_, which every provider accepts and which is safe in a URL. */
bool is_payment_or_refund_id(const char *text);

/* After a call without a usable answer. */
void retry_call(struct schedule *schedule, int64_t now);

/* What the order service must be told. */
struct attempt_effects {
    bool opened;
    int64_t expected_at; /* of its turn at the provider, if it has to wait */
    size_t new_charges;  /* the last ones of the attempt */
    bool ended_unpaid;
    bool is_repeat; /* nothing has happened: it was all told before */
};

/* The microseconds between calls to a provider that allows `rate` a second; 0 if that is. */
int64_t gap_between_calls(int64_t rate);

/* For a new attempt. One whose provider or method is not configured fails at once. `wait` is for its turn. */
struct attempt_effects attempt_begin(struct attempt *attempt, bool is_configured, int64_t wait, int64_t now);
/* Whether one of its first `calls` may have made something at the provider. */
bool attempt_may_exist(const struct attempt *attempt, int64_t calls);
/* NULL if it has no such charge. */
const struct charge *attempt_find_charge(const struct attempt *attempt, const char *reference);
struct attempt_effects attempt_ask_to_close(struct attempt *attempt, int64_t now);
struct attempt_effects attempt_apply_update(struct arena *arena, struct attempt *attempt,
                                            const struct attempt_update *update, int64_t now);
enum operation attempt_next_operation(const struct attempt *attempt, int64_t now);
struct attempt_effects attempt_after_call(struct arena *arena, struct attempt *attempt, const struct result *result,
                                          int64_t now);
/* All that the order service should know of it by now. */
struct attempt_effects attempt_effects_so_far(const struct attempt *attempt);
/* Makes the next call now, unless one is under way. */
void attempt_recheck(struct attempt *attempt, int64_t now);

enum refund_exception {
    REFUND_EXCEPTION_NONE,
    REFUND_EXCEPTION_AUTOMATIC_FAILED,
    REFUND_EXCEPTION_BOUNCED,
    REFUND_EXCEPTION_NEEDS_ATTENTION,
    REFUND_EXCEPTION_PAID_AFTER_FAILURE,
    REFUND_EXCEPTION_PAID_AFTER_CONFIRMING,
    REFUND_EXCEPTION_UNANSWERED,
};

/* What the order service must be told, and what operators must. */
struct refund_effects {
    bool succeeded, failed, bounced;
    bool is_unstuck; /* what held it up is over */
    bool is_repeat;
    enum refund_exception exception;
    const char *reason; /* the provider's, with an exception */
};

/* For a new refund. One of money that was booked by hand waits for staff. */
struct refund_effects refund_begin(struct refund *refund, int64_t now);
/* An instruction that is no newer than the last changes nothing. */
struct refund_effects refund_instruct(struct refund *refund, SendRefund__Instruction instruction, int64_t number,
                                      int64_t now);
struct refund_effects refund_apply_update(struct refund *refund, const struct refund_update *update, int64_t now);
struct refund_effects refund_after_call(struct refund *refund, const struct result *result, int64_t now);
struct refund_effects refund_effects_so_far(const struct refund *refund);
void refund_recheck(struct refund *refund, int64_t now);

/* Whether the update is news, which a new dispute of version 0 always is. If the order must hear it, the version rises.
 */
bool dispute_apply_update(Dispute *dispute, const struct dispute_update *update, int64_t charged);
