#include "common/messaging/outbox_relay.h"
#include "common/messaging/sql.h"

METRIC(items, INFRASTRUCTURE, "orderly_backlog_items",
       "Items that this service has sent to a queue and that are not handled yet. Its replicas all report the same.",
       "queue", .live = READING__KIND__QUEUED_ITEMS, .is_per_database = true);
METRIC(ages, INFRASTRUCTURE, "orderly_backlog_age_seconds",
       "The age of the oldest item that this service has sent to a queue and that is not handled yet.", "queue",
       .live = READING__KIND__QUEUE_AGE, .is_per_database = true);
METRIC(outbox_age, INFRASTRUCTURE, "orderly_outbox_age_seconds",
       "The age of the oldest envelope in this service's outbox, for any queue.", .is_per_database = true);
METRIC(dead_letters, INFRASTRUCTURE, "orderly_dead_letters_waiting",
       "Dead letters of this service that were neither replayed nor discarded, counted up to 10,000.",
       .is_per_database = true);

struct outbox_metrics outbox_metrics_new(const char *database) {
    return (struct outbox_metrics){metric_part(&items, database), metric_part(&ages, database),
                                   metric_part(&outbox_age, database), metric_part(&dead_letters, database)};
}

void outbox_metrics_measure(const struct outbox_metrics *gauges, struct db *db) {
    struct db_rows *queues = db_query(db, &sql_measure_outbox), *dead = db_query(db, &sql_count_dead_letters);
    if (!db_next(dead))
        return;
    metric_set(gauges->dead_letters, 0, db_int(dead, "count"));
    int64_t items_now[METRIC_MAX_SERIES] = {0}, ages_now[METRIC_MAX_SERIES] = {0}, oldest = 0;
    while (db_next(queues)) {
        const int64_t age = MAX(clock_now() - envelope_id_time(db_bytes(queues, "oldest")), 0);
        items_now[metric_series(gauges->items, db_text(queues, "queue"))] = db_int(queues, "items");
        ages_now[metric_series(gauges->ages, db_text(queues, "queue"))] = age;
        oldest = MAX(oldest, age);
    }
    for (unsigned series = 0; series < METRIC_MAX_SERIES; series++) {
        metric_set(gauges->items, series, items_now[series]);
        metric_set(gauges->ages, series, ages_now[series]);
    }
    metric_set(gauges->outbox_age, 0, oldest);
}
