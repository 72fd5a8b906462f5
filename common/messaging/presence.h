/* Keeps calls away from a replica that is frozen or stuck, whose connection the broker still takes for sound.
 *
 * Beside its own address, a lane listens at that of the present period of its database's clock, and of the next. It
 * tells the gateways that clock, and they call the latest period that they have heard of. A lane that stops renewing
 * its subscriptions so gets no call after two periods. */
#pragma once

#include "common/messaging/envelope.h"
#include "common/messaging/mailbox.h"
#include "common/postgres/db.h"

enum {
    PRESENCE_PERIOD_MS = 750,
    PRESENCE_PERIODS_KEPT = 4,  /* before the present one */
    PRESENCE_SILENCE_MS = 2500, /* after which gateways use the lane's own address again */
};

/* Starts as {0}. */
struct presence {
    int64_t clock_offset;             /* of the database from clock_monotonic; 0 until it is known */
    int64_t first_period, end_period; /* those that are subscribed to */
    int64_t due_at, clock_due_at;
};

struct period_address {
    char text[MAX_ADDRESS_LENGTH + 1];
};
struct period_address presence_address(const char *address, int64_t period);

/* Call it often, between transactions. */
void presence_renew(struct presence *presence, const struct bus *bus, struct mailbox *calls, const char *address,
                    struct db *db);
