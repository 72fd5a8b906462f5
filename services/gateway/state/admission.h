/* Decides which requests are let in: each buyer's rate, the backlog, and the rate of all gateways together.
 * Each check gives a Problem that says when to come back, or NULL. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/messages.h"
#include "services/gateway/rules/backlog.h"
#include "services/gateway/rules/limiter.h"

struct admission {
    struct limiter *buyers;
    struct backlog backlogs[MAX_ORDER_DATABASES]; /* so that a slow database fills only its own */
    size_t backlogs_used;
    int64_t global_bucket, catalog_bucket;
    int64_t gateways; /* alive, this one included */
};

/* A buyer has a bucket for each, so that polling cannot use up the right to order or to cancel. */
enum buyer_activity { PLACING, READING, CHANGING };

void admission_init(struct admission *admission);
void admission_drop(struct admission *admission);

Problem *admit_buyer(struct admission *admission, struct arena *arena, const char *buyer, enum buyer_activity activity);
/* For a request without a token that the cache cannot answer. */
Problem *admit_catalog_read(struct admission *admission, struct arena *arena);
/* If it admits the placement, it has added it to that database's backlog. */
Problem *admit_placement(struct admission *admission, struct arena *arena, const struct order_database *database,
                         uint64_t call_id);

/* For the metrics. The outcomes of the placements in the backlog are counted without this. */
void admission_count_outcome(Problem__Code refusal);
void admission_take_notice(struct admission *admission, const Notice *notice);
/* For when answers may have been lost. */
void admission_doubt(struct admission *admission, uint64_t last_call_id);
void admission_tick(struct admission *admission);
