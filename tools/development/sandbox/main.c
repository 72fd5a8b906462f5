#include "common/base/clock.h"
#include "common/base/stop.h"
#include "common/http/client.h"
#include "common/service/program.h"
#include "common/telemetry/log.h"
#include "tools/development/sandbox/sandbox.h"

enum { MAX_CONNECTIONS = 4096 };

static const char *address, *url, *folder, *api_key, *secrets, *callback_url;

static const struct setting settings[] = {
    {"ORDERLY_SANDBOX_LISTEN", SETTING_TEXT, &address,
     .help = "Where the sandbox listens. Whoever can reach it can mark orders paid."},
    {"ORDERLY_SANDBOX_URL", SETTING_TEXT, &url, .help = "The sandbox's base URL as browsers see it, for `pay_url`."},
    {"ORDERLY_SANDBOX_DIR", SETTING_TEXT, &folder, .help = "The folder for the sandbox's books."},
    {"ORDERLY_SANDBOX_API_KEY", SETTING_SECRET, &api_key, .help = "The bearer token that the merchant must send."},
    {"ORDERLY_SANDBOX_WEBHOOK_SECRET", SETTING_SECRET, &secrets, .help = "The `whsec_…` secret that signs callbacks."},
    {"ORDERLY_SANDBOX_CALLBACK_URL", SETTING_TEXT, &callback_url,
     .help = "The full URL for callbacks, which ends in `/callbacks/sandbox`."},
    {0},
};

struct process {
    struct arena arena;
    struct webhook_keys keys;
    struct sandbox sandbox;
    struct http_server *server;
};

static bool check_url(const char *setting, const char *text, struct error *err) {
    return http_is_url(text) || error_set(err, "%s must be an http or https URL", setting);
}

static bool start(struct process *process, struct error *err) {
    struct sandbox *sandbox = &process->sandbox;
    if (!check_url("ORDERLY_SANDBOX_URL", url, err) || !check_url("ORDERLY_SANDBOX_CALLBACK_URL", callback_url, err))
        return false;
    if (!webhook_keys_parse(&process->keys, secrets, err))
        return error_wrap(err, "ORDERLY_SANDBOX_WEBHOOK_SECRET");
    const char *authorization = arena_printf(&process->arena, "Bearer %s", api_key);
    sandbox->authorization = digest_of(authorization, strlen(authorization));
    sandbox->pay_prefix =
        arena_printf(&process->arena, "%.*s" PAY_PATH, (int)strlen(url) - g_str_has_suffix(url, "/"), url);
    sandbox->faults = NO_FAULTS;
    sandbox->database = database_open(folder, err);
    if (!sandbox->database)
        return error_wrap(err, "ORDERLY_SANDBOX_DIR");
    process->server =
        http_listen((struct http_port){"ORDERLY_SANDBOX_LISTEN", address, MAX_CONNECTIONS, sandbox_take, sandbox}, err);
    if (!process->server)
        return false;
    sandbox->callbacks = callback_sender_start(sandbox->database, callback_url, &process->keys);
    database_begin(sandbox->database, &process->arena);
    pay_waiting_refunds(sandbox); /* the restart has cleared the fault that kept them */
    return database_commit(sandbox->database, err);
}

static void process_drop(struct process *process) {
    process->sandbox.faults = NO_FAULTS; /* so that no reply stays held */
    sandbox_release_replies(&process->sandbox, 0);
    http_close(process->server);
    callback_sender_free(process->sandbox.callbacks);
    database_close(process->sandbox.database);
    arena_drop(&process->arena);
}

int main(int argc, char **argv) {
    program_start(argc, argv, "A payment provider for development and tests. It moves no real money.",
                  (const struct setting *const[]){settings, log_settings, NULL});
    log_set_service("sandbox");
    stop_on_signals();
    SCOPED(process) process = {0};
    struct error err;
    if (start(&process, &err))
        log_info("started", LOG_TEXT("version", ORDERLY_VERSION));
    else
        stop_with_error(&err);
    while (!stop_is_requested()) {
        http_wait(&process.server, 1, stop_descriptor(), sandbox_release_replies(&process.sandbox, SECONDS(1)));
        http_run(process.server);
        sandbox_serve_taken(&process.sandbox);
    }
    return program_end();
}
