#include "common/messaging/bus.h"
#include "tests/support/unit.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { BROKEN_HANDSHAKES = 3 };

/* A load balancer whose broker is away at first. Afterwards it answers each PING, which is all that a handshake needs.
 */
static void *serve(void *listener) {
    for (int i = 0; i < BROKEN_HANDSHAKES; i++)
        close(accept(*(int *)listener, NULL, NULL));
    const int client = accept(*(int *)listener, NULL, NULL);
    FILE *lines = fdopen(client, "r");
    dprintf(client, "INFO {\"max_payload\":1048576,\"proto\":1}\r\n");
    for (char line[1024]; fgets(line, sizeof line, lines);)
        if (g_str_has_prefix(line, "PING"))
            dprintf(client, "PONG\r\n");
    fclose(lines);
    return NULL;
}

UNIT(a_first_handshake_that_breaks_off_is_tried_again) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0);
    ck_assert(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    pthread_t server;
    ck_assert(pthread_create(&server, NULL, serve, &listener) == 0);
    g_setenv("ORDERLY_NATS_URL", arena_printf(test_arena, "nats://127.0.0.1:%d", ntohs(address.sin_port)), true);

    struct bus *bus = NULL;
    struct error err;
    ck_assert_msg(settings_load(bus_settings, &err) && (bus = bus_open("test", &err)), "%s", err.message);
    ck_assert(bus_is_connected(bus));
    bus_close(bus);
    pthread_join(server, NULL);
}
END_TEST
