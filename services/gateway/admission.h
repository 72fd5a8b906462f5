/* Decides which requests are let in: each buyer's rate, the backlog, and the rate of all gateways together.
 * Each check gives a Problem that says when to come back, or NULL. */
#pragma once

#include "common/pb.h"
#include "services/gateway/backlog.h"
#include "services/gateway/limiter.h"

struct admission {
    struct limiter *buyers;
    struct backlog backlog;
    int64_t global_bucket;
    int64_t gateways; /* alive, this one included */
};

/* A buyer has a bucket for each, so that polling cannot use up the right to order or to cancel. */
enum buyer_activity { PLACING, READING, CHANGING };

void admission_init(struct admission *admission);
void admission_drop(struct admission *admission);

Problem *admit_buyer(struct admission *admission, struct arena *arena, const char *buyer, enum buyer_activity activity);
/* If it admits the placement, it has added it to the backlog. */
Problem *admit_placement(struct admission *admission, struct arena *arena, uint64_t call_id);

/* For the metrics. The outcomes of the placements in the backlog are counted without this. */
void admission_count_outcome(Problem__Code refusal);
void admission_take_notice(struct admission *admission, const Notice *notice);
void admission_tick(struct admission *admission);
