/* The database's side of calls to providers: taking rows that are due, keeping them, and recording the results. */
#pragma once

#include "common/messaging/batch.h"
#include "services/payment-callback/providers/provider.h"

/* Short, so that a crashed replica's calls are soon taken over. A call that outlasts it has it renewed. */
enum { LEASE_MS = 3000, LEASE_RENEW_EVERY_MS = 1000 };

/* Each has its own allowance, so that a backlog of one kind delays no other. */
enum call_group { GROUP_URGENT, GROUP_REFUND, GROUP_CHECK, GROUP_COUNT };

struct leased_call {
    struct call call;
    enum call_group group;
};

/* These queues hold struct leased_call. */
void leases_record(struct batch *batch, const GQueue *ended);
void leases_renew(struct batch *batch, const GQueue *running);
/* Adds at most `room` new calls of each group to `taken`. They may begin once the transaction has committed. */
void leases_take(struct batch *batch, const struct provider *provider, const int64_t room[GROUP_COUNT], GQueue *taken);

void leased_call_free(void *leased);
