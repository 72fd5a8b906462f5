#include "common/messaging/heartbeat.h"

#include "common/base/random.h"
#include "common/messaging/envelope.h"

#include <stdatomic.h>

static _Atomic uint64_t losses;

void heartbeat_admit_loss(void) {
    losses++;
}

void heartbeat_send(const struct bus *bus, bool is_gateway) {
    static uint64_t first_id;
    static int64_t due_at;
    if (clock_monotonic() < due_at)
        return;
    if (!first_id)
        random_fill(&first_id, sizeof first_id);
    SCOPED(arena) arena = {0};
    Heartbeat *beat = PB_NEW(&arena, Heartbeat, .id = is_gateway ? first_id : first_id + losses + bus_generation(),
                             .is_gateway = is_gateway);
    if (bus_publish(bus, CHANNEL_NOTICE, EVERY_GATEWAY, pb_pack(&arena, PB_NEW(&arena, Notice, .heartbeat = beat))))
        due_at = clock_monotonic() + HEARTBEAT_EVERY_MS;
}
