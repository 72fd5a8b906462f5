/* One thread serves every connection, so nothing in the gateway needs a lock. More cores take more replicas. */
#include "services/gateway/loop.h"

#include "common/base/stop.h"
#include "common/messaging/heartbeat.h"
#include "services/gateway/bus/peers.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings/settings.h"

enum {
    TICK_MS = 20,
    FIRST_LISTEN_MS = 500, /* every lane and order database is heard within this */
    LONGEST_PAUSE_MS = 500,
    OLDER_RELEASE_MS = 10000, /* longer than it takes to restart one */
    MAX_ADMIN_CONNECTIONS = 4096,
    /* After the drain time: how long a request may still wait for a change, and when whatever is left is refused. */
    DRAIN_WAIT_MS = 1000,
    DRAIN_LIMIT_MS = 7000,
};

METRIC(clients, INFRASTRUCTURE, "orderly_http_connections", "Open connections on the buyers' port.");

enum { PUBLIC_PORT, ADMIN_PORT, PORT_COUNT };

struct loop {
    struct heartbeat heartbeat;
    struct gateway gateway;
    struct peers peers;
    uint64_t bus_generation;
    struct http_server *servers[PORT_COUNT];
    bool has_unsent;
    int64_t next_tick_at, listens_until;
};

static void take_notice(const Notice *notice, void *context) {
    struct loop *loop = context;
    if (notice->heartbeat && peers_add_heartbeat(&loop->peers, notice->heartbeat, clock_monotonic()))
        cache_clear(&loop->gateway.cache);
    if ((notice->heartbeat && !notice->heartbeat->number) || (notice->pulse && !*notice->pulse->release))
        loop->gateway.older_release_until = clock_monotonic() + OLDER_RELEASE_MS;
    gateway_take_notice(&loop->gateway, notice);
}

/* Answers and announcements that were on their way are gone. */
static void notice_losses(struct loop *loop) {
    const uint64_t generation = bus_generation();
    if (generation == loop->bus_generation)
        return;
    loop->bus_generation = generation;
    cache_clear(&loop->gateway.cache);
    admission_doubt(&loop->gateway.admission, loop->gateway.last_call_id);
}

static void review_databases(struct gateway *gateway) {
    const int64_t now = clock_monotonic();
    shard_map_measure(&gateway->map, now);
    for (size_t number = 0; number < MAX_ORDER_DATABASES; number++) {
        for (int lane = FIRST_ORDER_CALL_LANE; gateway->map.databases[number].heard_at && lane < ORDER_LANE_COUNT;
             lane++)
            bus_client_set_circuit(gateway->bus_client, order_databases[number].lanes[lane],
                                   shard_map_circuit_is_open(&gateway->map, number, now));
    }
}

static void tick(struct loop *loop, int64_t latest_wait) {
    struct gateway *gateway = &loop->gateway;
    heartbeat_step(&loop->heartbeat);
    if (peers_lose_silent(&loop->peers, clock_monotonic())) {
        cache_clear(&gateway->cache);
        bus_client_hasten_resends(gateway->bus_client);
    }
    /* What came while this process stood still says nothing of who is alive now. */
    if (clock_monotonic() - loop->next_tick_at > LONGEST_PAUSE_MS)
        cache_clear(&gateway->cache);
    gateway->awaits_recovery = timeline_has_gone_back(gateway->service->timeline);
    if (gateway->awaits_recovery) /* versions have gone back with it */
        cache_clear(&gateway->cache);
    cache_tick(&gateway->cache);
    sale_copies_tick(&gateway->sales);
    gateway->admission.gateways = peers_count_gateways(&loop->peers);
    admission_tick(&gateway->admission);
    review_databases(gateway);
    gateway_tick(gateway, latest_wait);
    metric_set(&clients, 0, (int64_t)http_connections_open(loop->servers[PUBLIC_PORT]));
    loop->next_tick_at = clock_monotonic() + TICK_MS;
}

static void take_turn(struct loop *loop, int64_t latest_wait) {
    struct bus_client *bus_client = loop->gateway.bus_client;
    http_wait(loop->servers, PORT_COUNT, bus_client_descriptor(bus_client), loop->has_unsent ? 1 : TICK_MS);
    bus_client_receive(bus_client, take_notice, loop);
    notice_losses(loop);
    if (clock_monotonic() >= loop->next_tick_at)
        tick(loop, latest_wait);
    for (int port = 0; port < PORT_COUNT; port++)
        http_run(loop->servers[port]);
    loop->has_unsent = bus_client_send(bus_client, loop->gateway.requests.length);
    log_flush(loop->gateway.log);
}

/* A gateway that has just started leaves its first requests in their sockets, rather than refuse them. */
static int64_t step(void *context) {
    struct loop *loop = context;
    if (clock_monotonic() < loop->listens_until) {
        bus_client_receive(loop->gateway.bus_client, take_notice, loop);
        return TICK_MS;
    }
    take_turn(loop, INT64_MAX);
    return 0;
}

static bool is_busy(const struct loop *loop) {
    return loop->has_unsent || bus_client_has_backlog(loop->gateway.bus_client) ||
           http_requests_open(loop->servers[PUBLIC_PORT]) + http_requests_open(loop->servers[ADMIN_PORT]) > 0;
}

static bool has_clients(const struct loop *loop) {
    return http_connections_open(loop->servers[PUBLIC_PORT]) + http_connections_open(loop->servers[ADMIN_PORT]) > 0;
}

static void drop(struct loop *loop) {
    gateway_drop(&loop->gateway);
    for (int port = 0; port < PORT_COUNT; port++)
        http_close(loop->servers[port]);
    bus_client_free(loop->gateway.bus_client);
    g_free(loop);
}

/* Closing an idle connection would lose a request that is just being sent, so clients get time to leave by themselves.
 * Each answer now tells its client to. */
static void drain(void *context) {
    struct loop *loop = context;
    for (int port = 0; port < PORT_COUNT; port++)
        http_begin_closing(loop->servers[port]);
    const int64_t idle_until = clock_monotonic() + gateway_settings.drain_time;
    while (has_clients(loop) && clock_monotonic() < idle_until)
        take_turn(loop, idle_until);

    const int64_t closing_since = clock_monotonic();
    do
        take_turn(loop, closing_since + DRAIN_WAIT_MS);
    while (is_busy(loop) && clock_monotonic() < closing_since + DRAIN_LIMIT_MS);
    drop(loop);
}

bool loop_start(struct service *service, struct error *err) {
    struct bus_client *bus_client = bus_client_new(service->bus, err);
    if (!bus_client)
        return false;
    struct loop *loop = g_new(struct loop, 1);
    *loop = (struct loop){.listens_until = clock_monotonic() + FIRST_LISTEN_MS};
    heartbeat_init(&loop->heartbeat, service->bus, true);
    gateway_init(&loop->gateway, bus_client);
    loop->gateway.service = service;
    loop->servers[PUBLIC_PORT] = http_listen(
        (struct http_port){"ORDERLY_LISTEN", gateway_settings.listen, (unsigned)gateway_settings.max_connections,
                           serve_public_port, &loop->gateway, wants_public_body, .may_use_tls = true},
        err);
    if (loop->servers[PUBLIC_PORT])
        loop->servers[ADMIN_PORT] =
            http_listen((struct http_port){"ORDERLY_ADMIN_LISTEN", gateway_settings.admin_listen, MAX_ADMIN_CONNECTIONS,
                                           serve_admin_port, &loop->gateway, wants_admin_body, .may_use_tls = true},
                        err);
    if (!loop->servers[ADMIN_PORT]) {
        drop(loop);
        return false;
    }
    service_add_task(service, (struct task){"http", step, drain, loop});
    return true;
}
