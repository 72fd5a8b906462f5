/* What one buyer does, from placing an order onwards: which request comes next, and what its reply means.
 * Nothing here touches the network or the clock. */
#pragma once

#include "tools/development/load/pool.h"

enum scenario {
    SCENARIO_HOT,
    SCENARIO_SPREAD,
    SCENARIO_SOLD_OUT,
    SCENARIO_MIXED,
    SCENARIO_QUOTE,
    SCENARIO_STAFF,
    SCENARIO_LIMITED,
    SCENARIO_SALE,
    SCENARIO_ENTER,
    SCENARIO_POSITION,
    SCENARIO_DROP,
    SCENARIO_COUNT
};

enum action {
    ACTION_PLACE,
    ACTION_READ,
    ACTION_CHECKOUT, /* starts a payment */
    ACTION_PAY,      /* at the sandbox */
    ACTION_POLL,     /* until the order is paid */
    ACTION_CANCEL,
    ACTION_LIST,
    ACTION_ENTER,
    ACTION_POSITION,
    ACTION_WAIT,   /* for an offer */
    ACTION_EXCEED, /* orders past the limit, and expects a refusal */
    ACTION_COUNT,
    ACTION_LEAVE = ACTION_COUNT,
};
extern const char *const action_names[ACTION_COUNT];

extern const struct scenario_spec {
    const char *name;
    const char *counted;      /* what its rate is of: the route's first action */
    const enum action *route; /* of each buyer, or of the first if they differ */
    int64_t stock;            /* of each SKU */
    int skus;
    bool has_sale;
} scenarios[SCENARIO_COUNT];

enum verdict {
    VERDICT_DONE,
    VERDICT_REFUSED, /* 429 or 503 */
    VERDICT_FAILED,
    VERDICT_COUNT,
    VERDICT_PENDING = VERDICT_COUNT, /* the same action goes on after `pause` */
};

struct visit {
    int64_t number; /* names the buyer and the key, and chooses the SKU, the gateway and the route */
    const enum action *action;
    int tries;      /* of this action */
    bool is_unsure; /* this action may have taken effect, though no reply has said so */
    bool has_lost;  /* no offer will come */
    int64_t pause;
    uint64_t order_id, order_version;
    char *address; /* the Location of a 202, or the pay_url */
};

struct visit visit_begin(enum scenario scenario, int64_t number);
void visit_drop(struct visit *visit);
enum verdict visit_judge(struct visit *visit, enum scenario scenario, const struct reply *reply);
/* After any verdict but "pending". An action that was not done ends the visit. */
void visit_move_on(struct visit *visit, enum verdict verdict);
