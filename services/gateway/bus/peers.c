#include "services/gateway/bus/peers.h"

#include "common/messaging/heartbeat.h"

bool peers_add_heartbeat(struct peers *peers, const Heartbeat *beat, int64_t now) {
    size_t at = 0;
    while (at < peers->count && peers->heard[at].id != beat->id)
        at++;
    const uint64_t latest = at < peers->count ? peers->heard[at].number : 0;
    const bool is_old = beat->number && beat->number <= latest;
    if (at < MAX_PEERS && !is_old) {
        peers->heard[at] = (struct peer){beat->id, beat->is_gateway, now, beat->number};
        peers->count = MAX(peers->count, at + 1);
    }
    return !beat->is_gateway && beat->number > latest + 1;
}

bool peers_lose_silent(struct peers *peers, int64_t now) {
    bool lost_announcer = false;
    for (size_t at = peers->count; at-- > 0;) {
        if (now - peers->heard[at].heard_at > HEARTBEAT_SILENCE_MS) {
            lost_announcer |= !peers->heard[at].is_gateway;
            peers->heard[at] = peers->heard[--peers->count];
        }
    }
    return lost_announcer;
}

int64_t peers_count_gateways(const struct peers *peers) {
    int64_t count = 0;
    for (size_t at = 0; at < peers->count; at++)
        count += peers->heard[at].is_gateway;
    return MAX(count, 1);
}
