/* The server and its clients take turns on one thread, over loopback. */
#include "common/http/server.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 2, LARGE_BYTES = 8 << 20 };

static struct http_server *server;
static struct sockaddr_in address;
static struct http_request *parked;

static const char *or_dash(const char *text) {
    return text ? text : "-";
}

static void serve(struct http_request *request, G_GNUC_UNUSED void *context) {
    if (strcmp(request->path, "/park") == 0) {
        parked = request;
    } else if (strcmp(request->path, "/large") == 0) {
        http_respond(request, 200, NULL, BYTES(arena_alloc(test_arena, LARGE_BYTES), LARGE_BYTES));
    } else {
        http_add_header(request, "X-Split", "a\r\nX-Forged: b");
        const char *echo = arena_printf(test_arena, "<%s %s q=%s x=%s body=%s>", request->method, request->path,
                                        or_dash(http_query(request, "q")), or_dash(http_header(request, "x-name")),
                                        (const char *)request->body.data);
        http_respond(request, request->is_too_large ? 413 : 200, "text/plain", HTTP_TEXT(echo));
    }
}

static void stop_server(void *running) {
    http_close(running);
}

static void start_server(void) {
    struct error err;
    ck_assert(settings_load(http_settings, &err));
    address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    const int holder = socket(AF_INET, SOCK_STREAM, 0); /* keeps the port from others, but not from the server */
    ck_assert(setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(holder, (struct sockaddr *)&address, sizeof address) == 0 &&
              getsockname(holder, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    server = http_listen("test", arena_printf(test_arena, "127.0.0.1:%d", ntohs(address.sin_port)), MAX_CONNECTIONS,
                         serve, NULL, &err);
    close(holder);
    ck_assert_ptr_nonnull(arena_defer(test_arena, stop_server, server));
}

static void take_turn(void) {
    http_wait(&server, 1, -1, 1);
    http_run(server);
}

static int new_client(void) {
    if (!server)
        start_server();
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
              connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    return client;
}

static void send_in_pieces(int client, bytes data, size_t piece) {
    for (size_t done = 0; done < data.len; take_turn()) {
        const ssize_t sent = send(client, data.data + done, MIN(piece, data.len - done), MSG_DONTWAIT | MSG_NOSIGNAL);
        ck_assert(sent > 0 || errno == EAGAIN);
        done += MAX(sent, 0);
    }
}

static void say(int client, const char *text) {
    send_in_pieces(client, HTTP_TEXT(text), SIZE_MAX);
}

/* With no ending, until the server closes the connection. */
static GString *hear_until(int client, const char *ending) {
    GString *heard = arena_string(test_arena);
    for (char piece[65536]; !ending || !g_str_has_suffix(heard->str, ending); take_turn()) {
        const ssize_t size = recv(client, piece, sizeof piece, MSG_DONTWAIT);
        if (size == 0 && !ending)
            break;
        ck_assert_msg(size > 0 || (size < 0 && errno == EAGAIN), "the connection ended after: %s", heard->str);
        g_string_append_len(heard, piece, MAX(size, 0));
    }
    return heard;
}

static const char *last_answer_to(bytes request) {
    const int client = new_client();
    send_in_pieces(client, request, SIZE_MAX);
    const char *answer = hear_until(client, NULL)->str;
    close(client);
    return answer;
}

#define expect_within(text, part) ck_assert_msg(strstr(text, part), "\"%s\" is not in: %s", part, text)

UNIT(a_request_reads_the_same_however_it_is_cut) {
    const char *const requests[] = {
        "POST /a%2Fb?p&q=x+y%21 HTTP/1.1\r\nEmpty:\r\nX-Name: ada \r\nContent-Length: 11\r\n\r\nhello world",
        "POST http://shop/a%2Fb?q=x+y%21 HTTP/1.1\r\nx-NAME:ada\r\nTransfer-Encoding: chunked\r\n\r\n"
        "5\r\nhello\r\n6\r\n world\r\n0\r\nX-Name: trailer\r\n\r\n",
        "POST /a%2Fb?q=x+y%21 HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nX-Name: ada\r\n"
        "Content-Length: 11\r\n\r\nhello world"};
    const int client = new_client();
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        for (size_t piece = 1; piece < 200; piece += 1 + piece / 4) {
            send_in_pieces(client, HTTP_TEXT(requests[i]), piece);
            const char *answer = hear_until(client, ">")->str;
            expect_within(answer, "\r\n\r\n<POST /a%2Fb q=x y%21 x=ada body=hello world>");
            ck_assert_ptr_null(strstr(answer, "X-Forged"));
        }
    }
}

UNIT(requests_in_a_row_are_answered_in_order_behind_a_parked_one) {
    const int client = new_client();
    say(client, "GET /park HTTP/1.1\r\n\r\nHEAD /second HTTP/1.1\r\n\r\nGET /th");
    say(client, "ird HTTP/1.1\r\n\r\n");
    while (!parked)
        take_turn();
    http_respond(parked, 304, NULL, HTTP_TEXT("unsent"));
    g_auto(GStrv) parts = g_strsplit(hear_until(client, ">")->str, "\r\n\r\n", -1);
    ck_assert_uint_eq(g_strv_length(parts), 4);
    ck_assert(g_str_has_prefix(parts[0], "HTTP/1.1 304 ") && !strstr(parts[0], "Content-Length"));
    ck_assert(g_str_has_prefix(parts[1], "HTTP/1.1 200 ") && strstr(parts[1], "Content-Length: 28"));
    ck_assert(g_str_has_prefix(parts[2], "HTTP/1.1 200 "));
    ck_assert_str_eq(parts[3], "<GET /third q=- x=- body=>");
}

UNIT(a_line_break_after_a_body_begins_no_request) {
    const int client = new_client();
    say(client, "POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nok\r\n");
    hear_until(client, "body=ok>");
    take_turn();
    ck_assert_uint_eq(http_requests_open(server), 0);
}

UNIT(a_client_that_expects_to_be_asked_for_its_body_is_asked) {
    const int client = new_client();
    say(client, "PUT / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    ck_assert_str_eq(hear_until(client, "\r\n\r\n")->str, "HTTP/1.1 100 Continue\r\n\r\n");
    say(client, "ok");
    hear_until(client, "body=ok>");
}

UNIT(what_two_parsers_could_read_differently_is_refused_and_ends_the_connection) {
    const char *const heads[] = {"Content-Length: 1\r\nContent-Length: 2",
                                 "Content-Length : 1",
                                 "Content-Length: -1",
                                 "Content-Length: 1\r\nTransfer-Encoding: chunked",
                                 "Transfer-Encoding: chunked, gzip",
                                 "No colon"};
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        const char *request = arena_printf(test_arena, "POST / HTTP/1.1\r\n%s\r\n\r\nGET / HTTP/1.1\r\n\r\n", heads[i]);
        const char *answer = last_answer_to(HTTP_TEXT(request));
        expect_within(answer, "\"status\":400,\"code\":\"malformed_request\"");
        ck_assert_ptr_null(strstr(answer, "HTTP/1.1 200"));
    }
    const char with_nul[] = "GET / HTTP/1.1\r\nX-Name: \0a\r\n\r\n";
    expect_within(last_answer_to(BYTES(with_nul, sizeof with_nul - 1)), "HTTP/1.1 400 ");
}

UNIT(a_client_that_sends_too_much_still_hears_why) {
    g_autofree char *filler = g_strnfill(LARGE_BYTES, 'x');
    const char *const forms[][2] = {
        {"POST / HTTP/1.1\r\nContent-Length: 8388608\r\n\r\n", "HTTP/1.1 413 "},
        {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n800000\r\n", "HTTP/1.1 413 "},
        {"GET / HTTP/1.1\r\nCookie: ", "HTTP/1.1 431 "}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *request = g_strconcat(forms[i][0], filler, NULL);
        expect_within(last_answer_to(HTTP_TEXT(request)), forms[i][1]);
    }
}

UNIT(a_response_larger_than_the_socket_holds_arrives_whole) {
    const int client = new_client();
    say(client, "GET /large HTTP/1.0\r\n\r\n");
    const GString *answer = hear_until(client, NULL);
    ck_assert_uint_eq(answer->len - strlen(answer->str), LARGE_BYTES);
    ck_assert_uint_eq(http_requests_open(server), 0);
}

UNIT(a_client_beyond_the_limit_waits_for_one_that_left_while_parked) {
    const int leaver = new_client(), idler = new_client(), latecomer = new_client();
    say(leaver, "GET /park HTTP/1.1\r\n\r\n");
    say(latecomer, "GET / HTTP/1.1\r\n\r\n");
    close(leaver);
    say(idler, "GET / HTTP/1.1\r\n\r\n");
    hear_until(idler, ">");
    ck_assert_int_eq(recv(latecomer, &(char){0}, 1, MSG_DONTWAIT), -1);
    http_respond(parked, 204, NULL, HTTP_TEXT(""));
    hear_until(latecomer, ">");
}
