#include "common/messaging/heartbeat.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/protobuf/pb.h"
#include "proto/bus.pb-c.h"
#include "proto/descriptors.h"

void heartbeat_init(struct heartbeat *heartbeat, const struct bus *bus, bool is_gateway) {
    *heartbeat = (struct heartbeat){.bus = bus, .is_gateway = is_gateway};
    random_fill(&heartbeat->first_id, sizeof heartbeat->first_id);
}

void heartbeat_admit_loss(struct heartbeat *heartbeat) {
    if (heartbeat)
        heartbeat->losses++;
}

int64_t heartbeat_step(void *context) {
    struct heartbeat *heartbeat = context;
    if (clock_monotonic() < heartbeat->due_at)
        return heartbeat->due_at - clock_monotonic();
    SCOPED(arena) arena = {0};
    const uint64_t losses = heartbeat->is_gateway ? 0 : heartbeat->losses + bus_generation();
    Heartbeat *beat =
        PB_NEW(&arena, Heartbeat, .id = heartbeat->first_id + losses, .is_gateway = heartbeat->is_gateway);
    bus_publish(heartbeat->bus, CHANNEL_NOTICE, EVERY_GATEWAY,
                pb_pack(&arena, PB_NEW(&arena, Notice, .heartbeat = beat)));
    heartbeat->due_at = clock_monotonic() + HEARTBEAT_EVERY_MS;
    return HEARTBEAT_EVERY_MS;
}
