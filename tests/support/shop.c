#include "tests/support/shop.h"

#include <signal.h>

const char *shop_fact(const struct shop *shop, const char *path) {
    return text("%s", text_at(shop->stack->status, path));
}

const char *shop_secret(const struct shop *shop, const char *name) {
    json_auto_t *secrets = json_load_file(text("%s/secrets.json", shop->stack->dir), 0, NULL);
    return text("%s", text_at(secrets, name));
}

struct command operator_command(struct shop *shop, const char *words_format, ...) {
    return command_line("'" ORDERLY_BIN_DIR "/orderly' %s --dir '%s'", FORMATTED(words_format), shop->stack->dir);
}

struct call *via_gateway(struct shop *shop, unsigned number, struct call *call) {
    const size_t gateways = json_array_size(value_at(shop->stack->status, "gateways"));
    call->base_url = shop_fact(shop, text("gateways.%zu", number % gateways));
    return call;
}

struct call *as_visitor(struct shop *shop, const char *format, ...) {
    return via_gateway(shop, shop->calls_made++, call_to(NULL, FORMATTED(format)));
}

struct call *as_buyer(struct shop *shop, const char *buyer, const char *format, ...) {
    return with_token(buyer_token(shop, buyer), as_visitor(shop, "%s", FORMATTED(format)));
}

struct call *as_staff(struct shop *shop, const char *format, ...) {
    return with_token(shop_fact(shop, "admin_token"), call_to(shop_fact(shop, "admin_url"), FORMATTED(format)));
}

struct call *to_sandbox(struct shop *shop, const char *format, ...) {
    return call_to(shop_fact(shop, "sandbox_url"), FORMATTED(format));
}

struct call *with_new_key(struct call *call) {
    static int keys_made;
    return with_key(own(text("key%d", ++keys_made)), call);
}

char *hmac_in_base64(const void *key, size_t key_size, const char *content) {
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, key, key_size);
    g_hmac_update(hmac, (const guchar *)content, -1);
    uint8_t digest[32];
    g_hmac_get_digest(hmac, digest, &(gsize){sizeof digest});
    return arena_defer(story_arena, g_free, g_base64_encode(digest, sizeof digest));
}

static const char *for_urls(char *base64) {
    return g_strdelimit(g_strdelimit(g_strdelimit(base64, "+", '-'), "/", '_'), "=", '\0');
}

static const char *token_part(const char *source) {
    const char *spelled = spelled_out(source);
    return for_urls(arena_defer(story_arena, g_free, g_base64_encode((const guchar *)spelled, strlen(spelled))));
}

const char *signed_token(const char *secret, const char *header, const char *claims) {
    const char *content = text("%s.%s", token_part(header), token_part(claims));
    return text("%s.%s", content, for_urls(hmac_in_base64(secret, strlen(secret), content)));
}

const char *buyer_token(const struct shop *shop, const char *buyer) {
    const int64_t expires = (clock_now() + HOURS(1)) / SECONDS(1);
    return signed_token(shop_fact(shop, "jwt_secret"), "{'alg': 'HS256', 'typ': 'JWT'}",
                        text("{'sub': '$%s', 'exp': %" PRId64 "}", buyer, expires));
}

static bool was_ended(const struct shop *shop, pid_t pid) {
    EACH (ended, shop->ended)
        if (*ended == pid)
            return true;
    return false;
}

static void send_signal(struct shop *shop, const char *name, int signal) {
    int reached = 0;
    EACH_ELEMENT(process, value_at(shop->stack->status, "processes")) {
        const pid_t pid = (pid_t)number_at(process, "pid");
        if (strcmp(text_at(process, "name"), name) != 0)
            continue;
        EXPECT(pid > 1 && process_at < MAX_PROCESSES && !was_ended(shop, pid));
        shop->stack->paused[process_at] = signal == SIGSTOP ? pid : 0;
        EXPECT(kill(pid, signal) == 0);
        if (signal != SIGSTOP && signal != SIGCONT)
            LIST_ADD(story_arena, shop->ended, pid);
        reached++;
    }
    if (!reached)
        story_fails("no process is named %s", name);
}

void process_freezes(struct shop *shop, const char *name) {
    send_signal(shop, name, SIGSTOP);
}

void process_thaws(struct shop *shop, const char *name) {
    send_signal(shop, name, SIGCONT);
}

void process_is_killed(struct shop *shop, const char *name) {
    send_signal(shop, name, SIGKILL);
}

void process_is_asked_to_stop(struct shop *shop, const char *name) {
    send_signal(shop, name, strcmp(name, "nats") == 0 ? SIGINT : SIGTERM); /* on SIGTERM, nats 2.9 exits with 1 */
}

static bool has_recovered(struct shop *shop, struct error *err) {
    if (!stack_read_status(shop->stack, err))
        return false;
    EACH_ELEMENT(process, value_at(shop->stack->status, "processes"))
    if (was_ended(shop, (pid_t)number_at(process, "pid")))
        return error_set(err, "%s was not replaced", text_at(process, "name"));
    return true;
}

void shop_recovers(struct shop *shop) {
    json_t *before = those_like(value_at(shop->stack->status, "processes"), "{}");
    struct error err;
    EVENTUALLY(has_recovered(shop, &err), "the shop did not recover: %s", err.message);
    EACH_ELEMENT(process, before) {
        const pid_t pid = (pid_t)number_at(process, "pid");
        const json_t *same = those_like(value_at(shop->stack->status, "processes"), "{'pid': %d}", pid);
        if (!was_ended(shop, pid) && json_array_size(same) == 0)
            story_fails("%s died, though the scenario left it alone", text_at(process, "name"));
    }
    shop->ended.count = 0;
}

json_t *shop_logs(const struct shop *shop) {
    json_t *entries = json_spelled("[]");
    g_auto(GStrv) lines = stack_log_lines(shop->stack);
    for (char **line = lines; *line; line++)
        json_array_append(entries, json_from(*line, strlen(*line))); /* skips Postgres's and NATS's lines */
    return entries;
}

const char *health_url(const json_t *process) {
    char *url = text("%s", text_at(process, "metrics_url"));
    url[strlen("http://") + strcspn(url + strlen("http://"), "/")] = '\0';
    return url;
}

int64_t shop_metric(struct shop *shop, const char *service, const char *metric) {
    int64_t sum = 0;
    EACH_ELEMENT(process, those_like(value_at(shop->stack->status, "processes"), "{'name': '%s'}", service)) {
        struct call *scrape = call_to(health_url(process), "GET /metrics");
        expect_status(scrape, 200);
        g_auto(GStrv) lines = g_strsplit(scrape->reply->str, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_str_has_prefix(*line, text("%s ", metric)) || g_str_has_prefix(*line, text("%s{", metric)))
                sum += g_ascii_strtoll(strrchr(*line, ' '), NULL, 10);
    }
    return sum;
}
