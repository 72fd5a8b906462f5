/* Attempts and refunds, and what providers say about them. Text is never NULL; what is unknown is "". */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/schedule.h"
#include "common/domain/messages.h"

struct charge {
    const char *reference;
    int64_t amount;
    const char *currency;
};
typedef LIST(struct charge) charge_list;

enum attempt_status { ATTEMPT_CREATING, ATTEMPT_OPEN, ATTEMPT_PAID, ATTEMPT_FAILED, ATTEMPT_CLOSED };

struct attempt {
    const char *id;
    uint64_t order_id;
    const char *provider;
    int64_t amount;
    const char *currency, *description, *return_url;
    PaymentOptions__Method method;
    const PaymentOptions *options; /* empty once it is open */
    int64_t expires_at, created_at;
    bool gains_time;   /* what it waits for its turn is added to its expiry */
    int64_t called_at; /* by the first call that was not refused as too many */
    bytes trace;
    int64_t asked_by; /* the number of the order database that gets the reports */

    enum attempt_status status;
    int64_t refused_calls; /* that many, from the first on, are known to have made nothing */
    const char *pay_url;   /* or the parameters with which an app is invoked, as JSON */
    const char *remote_id; /* the provider's own id, if it cannot be asked by ours */
    int64_t close_requested_at;
    charge_list charges;
    struct schedule schedule;
};

enum refund_status { REFUND_PENDING, REFUND_SUCCEEDED, REFUND_FAILED, REFUND_BOUNCED };

struct refund {
    const char *id;
    uint64_t order_id;
    const char *payment_id, *provider, *reference;
    int64_t amount;
    const char *currency;
    bool is_automatic;
    bool is_outside; /* it was made at the provider */
    bytes trace;
    int64_t charged; /* the amount of the charge; only in a call */
    int64_t asked_by;

    enum refund_status status;
    bool needs_attention;
    bool may_have_arrived;
    bool is_overruled; /* staff gave it its status, and the provider has not agreed */
    int64_t instruction_number;
    struct schedule schedule;
};

/* An update comes in a callback or a reply. It may be stale, or a repeat. */
struct attempt_update {
    const char *id;
    enum attempt_status status; /* never ATTEMPT_CREATING */
    const char *pay_url;
    charge_list charges;
    const char *remote_id; /* or NULL */
};

/* What an update is about, if Orderly may not know its id. A payment id that is not given is "". */
struct charge_name {
    const char *reference, *payment_id;
};

struct refund_update {
    const char *id;
    enum refund_status status;
    bool needs_attention;
    const char *reason;
    int64_t amount;            /* 0 if it is not given */
    struct charge_name charge; /* optional */
    int64_t refunded_in_all;   /* of that charge, for a provider that gives no amount */
    bool is_outside;           /* it is certain that Orderly did not make it */
};

struct dispute_update {
    const char *id;
    struct charge_name charge;
    Dispute__Status status;
    int64_t amount; /* 0 for the whole charge */
    const char *reason;
    int64_t at; /* by the provider's clock, or 0 */
};

enum operation { OPERATION_CREATE, OPERATION_QUERY, OPERATION_CLOSE, OPERATION_REFUND, OPERATION_QUERY_REFUND };

enum outcome {
    OUTCOME_UNKNOWN,   /* the provider may or may not have acted */
    OUTCOME_ANSWERED,  /* with an update */
    OUTCOME_REFUSED,   /* a create or a refund, for good */
    OUTCOME_NOT_FOUND, /* by a query, or by a close that cannot stop a delayed create */
};

/* How one call to a provider ended. */
struct result {
    enum operation operation;
    int64_t lease; /* the schedule's `calls` when it began */
    enum outcome outcome;
    const char *cause; /* unless it was answered */
    struct attempt_update attempt;
    struct refund_update refund;
    int64_t wait; /* what the provider wants to pass before the next call about this */
    bool is_rate_limited;
    bool made_nothing; /* for certain, though it may succeed later */
};
