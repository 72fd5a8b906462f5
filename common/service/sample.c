#include "common/service/sample.h"

#include "common/base/random.h"
#include "common/messaging/envelope.h"
#include "common/telemetry/metrics.h"

int64_t sample_send(const struct bus *bus, const char *service) {
    static uint64_t process_id;
    static int64_t last_second;
    const int64_t now = clock_now();
    if (!process_id)
        random_fill(&process_id, sizeof process_id);
    if (now / 1000 != last_second) {
        SCOPED(arena) arena = {0};
        Pulse *report = PB_NEW(&arena, Pulse, .process_id = process_id, .service = service, .release = ORDERLY_VERSION);
        const sample_list samples = metrics_sample(&arena);
        EACH (sample, samples)
            PB_ADD(
                &arena, report, readings,
                PB_NEW(&arena, Reading, .kind = sample->live, .series = sample->series, .n_series = METRIC_MAX_SERIES));
        bus_publish(bus, CHANNEL_NOTICE, EVERY_GATEWAY, pb_pack(&arena, PB_NEW(&arena, Notice, .pulse = report)));
        last_second = now / 1000;
    }
    return 1000 - now % 1000;
}
