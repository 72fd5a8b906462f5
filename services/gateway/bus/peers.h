/* The processes whose heartbeats this gateway hears. Starts as {0}. */
#pragma once

#include "common/domain/messages.h"

enum { MAX_PEERS = 1024 };

struct peers {
    size_t count;
    struct peer {
        uint64_t id;
        bool is_gateway;
        int64_t heard_at;
        uint64_t number; /* of its latest beat */
    } heard[MAX_PEERS];
};

/* True if it shows that an announcement may have been missed. */
bool peers_add_heartbeat(struct peers *peers, const Heartbeat *beat, int64_t now);
/* Forgets those that have fallen silent. True if one of them made announcements. */
bool peers_lose_silent(struct peers *peers, int64_t now);
/* At least 1, since a gateway is alive whether or not it hears itself. */
int64_t peers_count_gateways(const struct peers *peers);
