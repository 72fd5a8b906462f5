/* The state machine. The SQL function is_transition has Postgres enforce the same table, and a test holds the two
 * equal. */
#pragma once

#include "common/domain/messages.h"

enum trigger {
    ON_HELD,
    ON_HELD_FREE,
    ON_REFUSED,
    ON_PAY,
    ON_ATTEMPT_ENDED,
    ON_ATTEMPT_CLOSED, /* as was asked */
    ON_MONEY,
    ON_CANCEL,
    ON_GIVE_UP,
    ON_PREPARE,
    ON_ALL_SHIPPED,
    ON_COMPLETE,
    ON_ALL_CANCELLED,
    ON_REFUND,
    ON_ALL_RETURNED,
    ON_RESUME,
    ON_BOUNCE,
    TRIGGER_COUNT,
};

enum { STATUS_COUNT = ORDER__STATUS__REFUNDED + 1 };

struct transition {
    Order__Status next; /* NO_STATUS if the trigger is not allowed */
    const char *reason; /* for the history */
    const char *event;  /* the public event, if there is one */
};

/* `before_refunding` is the status from which a refunding order came. */
struct transition transition_of(Order__Status status, enum trigger trigger, Order__Status before_refunding);

struct short_text status_name(Order__Status status);
/* False for orders that are still reserving or were rejected: to a buyer, they do not exist. */
bool status_is_accepted(Order__Status status);
