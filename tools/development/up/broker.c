#include "tools/development/up/up.h"

#include <signal.h>

#define CONFIG_FILE "nats.conf"

bool broker_add(const struct plan *plan, struct supervisor *supervisor, struct error *err) {
    struct arena *arena = plan->arena;
    /* Debian puts it in /usr/sbin, which is not on an ordinary user's PATH. */
    const char *program = *servers.nats_programs
                              ? stack_path(arena, servers.nats_programs, "nats-server")
                              : child_find_program(arena, "nats-server", (const char *const[]){NULL});
    if (!program)
        program = child_find_program(arena, "nats-server", (const char *const[]){"/usr/sbin", NULL});
    if (!program)
        return error_set(err, "nats-server is not on PATH. Install it: on Debian, `apt-get install nats-server`");

    const int port = plan_port(plan, 0, PORT_NATS), monitor = plan_port(plan, 0, PORT_NATS_MONITOR);
    const char *config = arena_printf(arena,
                                      "listen: \"" LOOPBACK ":%d\"\nhttp: \"" LOOPBACK
                                      ":%d\"\nauthorization { user: orderly, password: \"%s\" }\n",
                                      port, monitor, member_text(plan->secrets, "nats"));
    const struct child child = {
        .name = "nats",
        .tier = TIER_STORAGE,
        .port = port,
        .probe_port = monitor,
        .may_hang = true,
        .argv = ARGV(arena, program, "--config", stack_path(arena, plan->dir, CONFIG_FILE), "--jetstream",
                     "--store_dir", stack_path(arena, plan->dir, NATS_STORE)),
        .environment = plan->inherited,
        .stop_signal = SIGINT,
    };
    return stack_write(plan->dir, CONFIG_FILE, config, false, err) && supervisor_add(supervisor, &child, err);
}
