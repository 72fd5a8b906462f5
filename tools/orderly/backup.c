#include "tools/development/up/up.h"
#include "tools/orderly/commands.h"

static int port = 8080;

static const GOptionEntry restore_options[] = {
    {"port", 0, 0, G_OPTION_ARG_INT, &port, "The first of the 100 ports to use meanwhile (8080)", "P"},
    {0},
};

static bool back_up(const struct invocation *call, struct error *err) {
    if (!call->is_local)
        return error_set(err, "this is for a local stack. For others, see docs/servers.md");
    if (!backup_make(call->arena, call->dir, call->operand, err))
        return false;
    printf("Backed up to %s. It holds the stack's passwords and the buyers' addresses.\n", call->operand);
    return true;
}

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return option_check_count("--port", port, UINT16_MAX - PORT_COUNT + 1, err);
}

static bool restore(const struct invocation *call, struct error *err) {
    SCOPED(plan) plan = {.arena = call->arena, .dir = call->dir, .first_port = port, .replicas = 1};
    if (!up_restore(&plan, call->operand, err))
        return false;
    printf("Restored to %s. Start it with `orderly up`; it sells again after `orderly recover`.\n", call->dir);
    return true;
}

const struct command backup_command = {
    .name = "backup",
    .operand = "FOLDER",
    .summary = "Save a running local stack in a new folder",
    .settings = {schema_url_settings, admin_url_settings},
    .run = back_up,
};

const struct command restore_command = {
    .name = "restore",
    .operand = "FOLDER",
    .summary = "Make a new local stack from a backup",
    .options = restore_options,
    .read_options = read_options,
    .run = restore,
};
