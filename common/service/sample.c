#include "common/pulse.h"

#include "common/metrics.h"

int64_t pulse_send(const struct bus *bus, const char *service) {
    static uint64_t process_id;
    static int64_t last_second;
    const int64_t now = clock_now();
    if (!process_id)
        random_fill(&process_id, sizeof process_id);
    if (now / 1000 != last_second) {
        SCOPED(arena) arena = {0};
        Pulse *pulse = PB_NEW(&arena, Pulse, .process_id = process_id, .service = service);
        metrics_take_pulse(&arena, pulse);
        bus_publish(bus, CHANNEL_NOTICE, EVERY_GATEWAY, pb_pack(&arena, PB_NEW(&arena, Notice, .pulse = pulse)));
        last_second = now / 1000;
    }
    return 1000 - now % 1000;
}
