#include "common/base/json_writer.h"
#include "services/gateway/routes/routes.h"

static void write_latency(GString *out, const struct live_second *second, int64_t percent) {
    const int64_t latency = live_latency(second, percent);
    if (latency < 0)
        json_write_null(out);
    else
        json_write_int(out, latency);
}

static void write_second(GString *out, const struct live_second *second) {
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "at"), time_format(second->at).text);
    json_write_int(json_write_key(out, "placed"), second->placed);
    json_write_int(json_write_key(out, "paid"), second->paid);
    json_write_int(json_write_key(out, "cancelled"), second->cancelled);
    json_write_int(json_write_key(out, "payments_opened"), second->payment_starts[PAYMENT_OPENED]);
    json_write_int(json_write_key(out, "payments_queued"), second->payment_starts[PAYMENT_QUEUED]);
    json_write_int(json_write_key(out, "payments_not_started"), second->payment_starts[PAYMENT_FAILED]);
    json_write_open(json_write_key(out, "refused"), '{');
    for (int code = 0; code < METRIC_MAX_SERIES; code++)
        if (second->refused[code] > 0)
            json_write_int(json_write_key(out, pb_enum_name(&problem__code__descriptor, code).text),
                           second->refused[code]);
    json_write_close(out, '}');
    write_latency(json_write_key(out, "latency_p50_ms"), second, 50);
    write_latency(json_write_key(out, "latency_p99_ms"), second, 99);
    json_write_int(json_write_key(out, "backlog"), second->longest_queue);
    json_write_int(json_write_key(out, "backlog_age_ms"), second->queue_age);
    json_write_close(out, '}');
}

static void write_order_databases(GString *out, const struct shard_map *map) {
    const int64_t now = clock_monotonic();
    json_write_open(out, '[');
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        if (!shard_map_knows(map, number, now))
            continue;
        json_write_open(out, '{');
        json_write_text(json_write_key(out, "name"), order_databases[number].name);
        json_write_bool(json_write_key(out, "up"), shard_map_is_up(map, number, now));
        json_write_int(json_write_key(out, "shards"), __builtin_popcountll(map->databases[number].shards));
        json_write_int(json_write_key(out, "frozen_shards"), __builtin_popcountll(map->databases[number].frozen));
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
}

void get_live(struct request *request) {
    static const char *const services[] = {"gateway", "order", "inventory", "payment-callback", "timeout"};
    struct input *input = input_none(request);
    const int64_t after = input_query_time(input, "after"), now = clock_now(), last = live_last_finished(now);
    if (!input_is_accepted(input))
        return;
    const struct live *live = request->gateway->live;
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_open(json_write_key(out, "processes"), '{');
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        json_write_int(json_write_key(out, services[i]), live_count_processes(live, services[i], now));
    json_write_close(out, '}');
    write_order_databases(json_write_key(out, "order_databases"), &request->gateway->map);
    json_write_open(json_write_key(out, "data"), '[');
    for (int64_t at = last - SECONDS(LIVE_SECONDS - 1); at <= last; at += SECONDS(1))
        if (at > after && live_second_at(live, at))
            write_second(out, live_second_at(live, at));
    json_write_close(out, ']');
    json_write_close(out, '}');
    respond_json(request, 200);
}
