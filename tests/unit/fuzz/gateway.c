/* Takes the place of the gateway's bus/client.c and auth/signatures.c, which the linker then leaves out. */
#include "tests/unit/fuzz/gateway.h"

#include "common/domain/place_deadline.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/bus/client.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings/settings.h"

#include <errno.h>
#include <jansson.h>
#include <netinet/in.h>
#include <unistd.h>

enum { MAX_TURNS = 8, MAX_CONNECTIONS = 64, READ_BYTES = 64 * 1024 };

static struct gateway gateway;
static struct http_server *server;
static struct sockaddr_in port;
static struct arena scratch; /* one request's */
static LIST(Answer *) answers;

Problem *buyer_token_verify(G_GNUC_UNUSED struct arena *arena, G_GNUC_UNUSED const char *token,
                            G_GNUC_UNUSED int64_t now, struct identity *identity) {
    *identity = (struct identity){"ada", ""};
    return NULL;
}

static void release_json(void *json) {
    json_decref(json);
}

/* A quote is its claims here, with ' for ", so that the fuzzer reaches its terms. */
Problem *quote_verify(struct arena *arena, const char *jws, const char *buyer, int64_t now, struct quote *quote) {
    json_t *claims =
        arena_defer(arena, release_json, json_loads(g_strdelimit(arena_text(arena, jws), "'", '"'), 0, NULL));
    return claims_check_quote(arena, &(struct claim_rules){0}, claims, buyer, now, quote);
}

const char *quote_secret(void) {
    return "";
}

bool tokens_name_persons(void) {
    return false;
}

struct jwt_key buyer_tokens_key(void) {
    return (struct jwt_key){"", "", ""};
}

static void answer_later(const Item *item) {
    g_assert(pb_chosen(item) && pb_is_valid(item));
    Answer *answer = PB_NEW(&scratch, Answer, .call_id = item->call_id);
    if (item->kind_case == ITEM__KIND_AUTHORIZE_STAFF)
        pb_choose(answer, PB_NEW(&scratch, StaffGrant, .name = "grace"));
    else
        pb_choose(answer, PB_NEW(&scratch, Problem, .code = PROBLEM__CODE__NOT_FOUND, .detail = "Not here."));
    LIST_ADD(&scratch, answers, answer);
}

struct call_receipt bus_client_call(G_GNUC_UNUSED struct bus_client *bus_client, G_GNUC_UNUSED const char *address,
                                    Item *item) {
    answer_later(item);
    return (struct call_receipt){0};
}

struct placement_receipt bus_client_place(G_GNUC_UNUSED struct bus_client *bus_client,
                                          G_GNUC_UNUSED struct destination destination, const Item *item) {
    answer_later(item);
    return (struct placement_receipt){envelope_id_floor(clock_now() + place_deadline)};
}

bool bus_client_call_failed(G_GNUC_UNUSED struct call_receipt receipt) {
    return false;
}

Problem *bus_client_refusal(G_GNUC_UNUSED const struct bus_client *bus_client, G_GNUC_UNUSED struct arena *arena) {
    return NULL;
}

static void serve(struct http_request *http, void *context) {
    /* Readiness is the process's affair, and there is none here. */
    const bool is_public = !g_str_has_prefix(http->path, "/admin") && strcmp(http->path, "/readyz") != 0;
    (is_public ? serve_public_port : serve_admin_port)(http, context);
}

static void start(void) {
    port = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&port, sizeof port) != 0 ||
        getsockname(probe, (struct sockaddr *)&port, &(socklen_t){sizeof port}) != 0)
        g_error("found no free port");
    close(probe);
    g_setenv("ORDERLY_BUYER_RATE", "0", true);
    g_setenv("ORDERLY_LOG_LEVEL", "error", true);
    struct error err;
    if (settings_load(gateway_setting_list, &err) && settings_load(place_deadline_settings, &err) &&
        settings_load(log_settings, &err) && origins_load("https://shop.example", &err))
        server =
            http_listen((struct http_port){"the fuzzer", arena_printf(&scratch, "127.0.0.1:%d", ntohs(port.sin_port)),
                                           MAX_CONNECTIONS, serve, &gateway},
                        &err);
    if (!server)
        g_error("%s", err.message);
    gateway_init(&gateway, NULL);
    shard_map_update(&gateway.map, PB_NEW(&scratch, Ownership, .shards = ALL_SHARDS, .at = clock_now()),
                     clock_monotonic());
}

static void take_turn(void) {
    http_run(server);
    for (size_t i = 0; i < answers.count; i++) /* an answer can lead to another call */
        gateway_take_notice(&gateway, PB_NEW(&scratch, Notice, .answers = &(Answer *){answers.at[i]}, .n_answers = 1));
    answers.count = 0;
    for (struct request *waiting; (waiting = g_queue_peek_head(&gateway.requests));)
        respond_problem(waiting, PB_NEW(waiting->arena, Problem, .code = PROBLEM__CODE__UNAVAILABLE));
    g_string_truncate(gateway.log, 0);
}

static void check_response(char *response) {
    char *body = strstr(response, "\r\n\r\n");
    /* A HEAD has no body, and a few routes serve other things than JSON. */
    if (!body || !g_strstr_len(response, body - response, "json\r\n") || !g_str_has_prefix(body, "\r\n\r\n{"))
        return;
    json_auto_t *json = json_loads(body, JSON_DISABLE_EOF_CHECK, NULL);
    if (!json || g_str_has_prefix(response, "HTTP/1.1 500"))
        g_error("the gateway answered %s", response);
}

void gateway_is_asked(const char *head, bytes body) {
    if (!server)
        start();
    GString *http = g_string_assign(arena_string(&scratch), head);
    g_string_replace(http, "\n", "\r\n", 0);
    g_string_append_printf(http, "\r\nHost: shop\r\nAuthorization: Bearer t\r\nContent-Length: %zu\r\n\r\n", body.len);
    g_string_append_len(http, (const char *)body.data, (gssize)body.len);

    const int client = socket(AF_INET, SOCK_STREAM, 0);
    if (client < 0 || setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)) != 0 ||
        TEMP_FAILURE_RETRY(connect(client, (struct sockaddr *)&port, sizeof port)) != 0 || /* libFuzzer has an alarm */
        send(client, http->str, http->len, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        g_error("could not reach the gateway: %s", g_strerror(errno));
    static char response[READ_BYTES + 1];
    ssize_t received = -1;
    for (int turn = 0; turn < MAX_TURNS && received < 0; turn++) {
        take_turn();
        received = recv(client, response, READ_BYTES, MSG_DONTWAIT);
    }
    response[MAX(received, 0)] = '\0';
    check_response(response);
    close(client);
    for (int turn = 0; turn < MAX_TURNS && (turn == 0 || http_requests_open(server) > 0); turn++)
        take_turn();
    answers.at = NULL;
    arena_drop(&scratch);
}
