/* One thread serves every connection, so nothing in the gateway needs a lock. More cores take more replicas. */
#include "services/gateway/loop.h"

#include "common/stop.h"
#include "services/gateway/router.h"
#include "services/gateway/settings.h"

enum {
    TICK_MS = 20,
    MAX_ADMIN_CONNECTIONS = 1024,
    /* After SIGTERM: how long a request may still wait for news, and when whatever is left is refused. */
    DRAIN_WAIT_MS = 1000,
    DRAIN_LIMIT_MS = 7000,
};

enum { PUBLIC_PORT, ADMIN_PORT, PORT_COUNT };

static struct loop {
    struct switchboard board;
    struct http_server *servers[PORT_COUNT];
    bool has_unsent;
    int64_t next_tick_at;
} the_loop;

static void take_turn(struct loop *loop, int64_t latest_wait) {
    struct courier *courier = loop->board.courier;
    http_wait(loop->servers, PORT_COUNT, courier_descriptor(courier), loop->has_unsent ? 1 : TICK_MS);
    courier_receive(courier, switchboard_take_notice, &loop->board);
    if (clock_monotonic() >= loop->next_tick_at) {
        switchboard_tick(&loop->board, latest_wait);
        loop->next_tick_at = clock_monotonic() + TICK_MS;
    }
    for (int port = 0; port < PORT_COUNT; port++)
        http_run(loop->servers[port]);
    loop->has_unsent = courier_send(courier);
    log_flush(loop->board.log);
}

static bool is_busy(const struct loop *loop) {
    return loop->has_unsent || courier_has_backlog(loop->board.courier) ||
           http_requests_open(loop->servers[PUBLIC_PORT]) + http_requests_open(loop->servers[ADMIN_PORT]) > 0;
}

static void drop(struct loop *loop) {
    switchboard_drop(&loop->board);
    for (int port = 0; port < PORT_COUNT; port++)
        http_close(loop->servers[port]);
    courier_free(loop->board.courier);
}

static void *run(void *argument) {
    struct loop *loop = argument;
    while (!stop_is_requested())
        take_turn(loop, INT64_MAX);
    const int64_t stopped_at = clock_monotonic();
    for (int port = 0; port < PORT_COUNT; port++)
        http_begin_closing(loop->servers[port]);
    do
        take_turn(loop, stopped_at + DRAIN_WAIT_MS);
    while (is_busy(loop) && clock_monotonic() < stopped_at + DRAIN_LIMIT_MS);
    drop(loop);
    return NULL;
}

bool loop_start(struct service *service, struct error *err) {
    struct loop *loop = &the_loop;
    struct courier *courier = courier_new(service_bus(service), err);
    if (!courier)
        return false;
    switchboard_init(&loop->board, courier);
    loop->servers[PUBLIC_PORT] =
        http_listen("ORDERLY_LISTEN", gateway_settings.listen, (unsigned)gateway_settings.max_connections,
                    router_serve_public, &loop->board, err);
    if (loop->servers[PUBLIC_PORT])
        loop->servers[ADMIN_PORT] = http_listen("ORDERLY_ADMIN_LISTEN", gateway_settings.admin_listen,
                                                MAX_ADMIN_CONNECTIONS, router_serve_admin, &loop->board, err);
    if (!loop->servers[ADMIN_PORT]) {
        drop(loop);
        return false;
    }
    service_spawn(service, "http", run, loop);
    return true;
}
