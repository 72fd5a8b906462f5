#include "tests/system/clusters/servers.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <unistd.h>

/* cnats before 3.8 spins for good on this, with its lock held. */
UNIT(a_process_does_not_hang_on_a_broker_that_greets_it_and_says_no_more) {
    struct stack *stack = running_stack();
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)stack->spare_port), {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 8) == 0);
    const char *health = text("127.0.0.1:%d", stack->port + 99);
    const char *const *settings = WORDS(
        text("ORDERLY_TIMEOUT_DATABASE_URL=%s", stack_setting(stack, "ORDERLY_TIMEOUT_DATABASE_URL")),
        text("ORDERLY_NATS_URL=nats://127.0.0.1:%d", stack->spare_port), text("ORDERLY_METRICS_LISTEN=%s", health));
    const struct program service =
        program_starts((struct command){.settings = settings, .program = ORDERLY_BIN_DIR "/orderly-timeout"});

    static const char greeting[] =
        "INFO {\"server_id\":\"a\",\"proto\":1,\"headers\":true,\"max_payload\":1048576}\r\n";
    ck_assert_int_gt(write(accept(listener, NULL, NULL), greeting, sizeof greeting - 1), 0);
    /* It must try the broker again, or end and so be restarted. */
    struct pollfd signs[] = {{listener, POLLIN}, {pidfd_open(service.pid, 0), POLLIN}};
    ck_assert_int_gt(poll(signs, G_N_ELEMENTS(signs), (int)SECONDS(40)), 0);
}
