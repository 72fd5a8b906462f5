#include "common/messaging/heartbeat.h"

#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/protobuf/pb.h"
#include "proto/bus.pb-c.h"
#include "proto/descriptors.h"

void heartbeat_init(struct heartbeat *heartbeat, const struct bus *bus, bool is_gateway) {
    *heartbeat = (struct heartbeat){.bus = bus, .is_gateway = is_gateway, .lock = PTHREAD_MUTEX_INITIALIZER};
    random_fill(&heartbeat->first_id, sizeof heartbeat->first_id);
}

/* The process also beats under a new id, since gateways of 1.0.0 notice only the silence of the old one. */
void heartbeat_admit_loss(struct heartbeat *heartbeat) {
    if (!heartbeat)
        return;
    pthread_mutex_lock(&heartbeat->lock);
    heartbeat->losses++;
    heartbeat->number++;
    pthread_mutex_unlock(&heartbeat->lock);
}

void heartbeat_send(struct heartbeat *heartbeat, GString *notice) {
    Heartbeat beat = HEARTBEAT__INIT;
    Notice part = NOTICE__INIT;
    part.heartbeat = &beat;
    beat.is_gateway = heartbeat->is_gateway;

    pthread_mutex_lock(&heartbeat->lock);
    beat.id = heartbeat->first_id + (beat.is_gateway ? 0 : heartbeat->losses + bus_generation());
    beat.number = ++heartbeat->number;
    pb_append(notice, &part);
    heartbeat->losses += !bus_publish(heartbeat->bus, CHANNEL_NOTICE, EVERY_GATEWAY, BYTES(notice->str, notice->len));
    pthread_mutex_unlock(&heartbeat->lock);
}

int64_t heartbeat_step(void *context) {
    struct heartbeat *heartbeat = context;
    if (clock_monotonic() < heartbeat->due_at)
        return heartbeat->due_at - clock_monotonic();
    g_autoptr(GString) notice = g_string_new(NULL);
    heartbeat_send(heartbeat, notice);
    heartbeat->due_at = clock_monotonic() + HEARTBEAT_EVERY_MS;
    return HEARTBEAT_EVERY_MS;
}
