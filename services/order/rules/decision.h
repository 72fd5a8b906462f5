/* What a rule decides about one order. The rule changes the order through its decision, which gathers what must follow.
 * Time is an argument. */
#pragma once

#include "common/domain/problem.h"
#include "services/order/rules/transitions.h"

enum { UNTIL_PAID, UNTIL_PICKING };

struct policy {
    int64_t place_deadline, pay_window, close_grace, complete_after, keep_rejected;
    int64_t buyer_corrects_until;
};

#define MAX_WAIT_FOR_PROVIDER HOURS(2)
/* Longer than a request can be asked about. */
#define MIN_KEEP_REJECTED HOURS(3)

/* Why a status changed, as the history shows it. */
struct cause {
    const char *source; /* buyer, staff, inventory, provider or timer */
    const char *actor;  /* the staff token's name, or NULL */
    const char *reason; /* replaces the table's reason unless it is NULL or empty */
};

struct status_change {
    Order__Status to;
    int64_t version;
    struct cause cause;
};

struct order_event {
    const char *type;
    const Refund *refund; /* these are NULL unless it is about one */
    const Shipment *shipment;
    const Dispute *dispute;
};

struct decision {
    struct arena *arena;
    const struct policy *policy;
    int64_t now;
    Order *order;
    struct cause cause;

    bool changed;
    bool repeats_status; /* those who keep a copy of it are to be told again */
    LIST(struct status_change) status_changes;
    LIST(void *) messages; /* kinds of Item, for other services */
    LIST(struct order_event) events;
    const Reservation *waiting;   /* set when the order leaves `reserving`: who waits to hear of it */
    SettleStock *not_to_overtake; /* the buyer's next hold must come after it */
    const char *new_reference;    /* of a charge that the order has just heard of */
};

bool decision_allows(const struct decision *decision, enum trigger trigger);
/* The one door for changes of status. The trigger must be allowed. */
void decision_change_status(struct decision *decision, enum trigger trigger);
/* Marks any other change. */
void decision_touch(struct decision *decision);

void decision_send(struct decision *decision, void *message);
struct order_event *decision_emit(struct decision *decision, const char *type);
void decision_set_timer(struct decision *decision, int64_t due_at);
/* How its holds have ended, and what has left. */
SettleStock *order_settlement(struct arena *arena, const Order *order, bool sold, int64_t now);
/* Tells inventory that the hold is sold, with the units restocked so far, or released. */
SettleStock *decision_settle_stock(struct decision *decision, bool sold);

/* An illegal_transition that reads "An order that is paid cannot be `done`." */
Problem *decision_forbids(const struct decision *decision, const char *done);
/* A problem if the order has grown too large to take another shipment or refund. */
Problem *decision_check_size(const struct decision *decision);
