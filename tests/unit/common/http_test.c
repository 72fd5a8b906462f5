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
    server = http_listen((struct http_port){"test", arena_printf(test_arena, "127.0.0.1:%d", ntohs(address.sin_port)),
                                            MAX_CONNECTIONS, serve, NULL},
                         &err);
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
        "POST /a%2Fb?p&q=x+y%21 HTTP/1.1\r\nHost: shop\r\nEmpty:\r\nX-Name: ada \r\nContent-Length: 11\r\n\r\nhello "
        "world",
        "POST http://shop/a%2Fb?q=x+y%21 HTTP/1.1\r\nHost: shop\r\nx-NAME:ada\r\nTransfer-Encoding: chunked\r\n\r\n"
        "5\r\nhello\r\n6\r\n world\r\n0\r\nX-Name: trailer\r\n\r\n",
        "POST /a%2Fb?q=x+y%21 HTTP/1.1\r\nHost: shop\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nX-Name: ada\r\n"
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
    say(client, "GET /park HTTP/1.1\r\nHost: shop\r\n\r\nHEAD /second HTTP/1.1\r\nHost: shop\r\n\r\nGET /th");
    say(client, "ird HTTP/1.1\r\nHost: shop\r\n\r\n");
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
    say(client, "POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\nok\r\n");
    hear_until(client, "body=ok>");
    take_turn();
    ck_assert_uint_eq(http_requests_open(server), 0);
}

UNIT(a_client_that_expects_to_be_asked_for_its_body_is_asked) {
    const int client = new_client();
    say(client, "PUT / HTTP/1.1\r\nHost: shop\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    ck_assert_str_eq(hear_until(client, "\r\n\r\n")->str, "HTTP/1.1 100 Continue\r\n\r\n");
    say(client, "ok");
    hear_until(client, "body=ok>");
}

#define POST "POST / HTTP/1.1\r\nHost: shop\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

/* Whole, and byte by byte. The request that follows it must not be served. */
static void expect_refusal(const char *request) {
    g_autofree char *both = g_strconcat(request, "GET / HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n\r\n", NULL);
    const size_t pieces[] = {SIZE_MAX, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        const int client = new_client();
        send_in_pieces(client, HTTP_TEXT(both), pieces[i]);
        const char *answer = hear_until(client, NULL)->str;
        close(client);
        ck_assert_msg(strstr(answer, "\"status\":400,\"code\":\"malformed_request\"") &&
                          !strstr(answer, "HTTP/1.1 200"),
                      "%s was answered with %.15s", g_strescape(request, NULL), answer);
    }
}

UNIT(what_two_parsers_could_read_differently_is_refused_and_ends_the_connection) {
    const char *const heads[] = {"Content-Length: 1\r\nContent-Length: 2",
                                 "Content-Length : 1",
                                 "Content-Length: -1",
                                 "Content-Length: +1",
                                 "Content-Length: 1, 1",
                                 "Content-Length: 1\r\nTransfer-Encoding: chunked",
                                 "Transfer-Encoding: chunked\r\nContent-Length: 1",
                                 "Transfer-Encoding: chunked, gzip",
                                 "No colon",
                                 ": no name"};
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++)
        expect_refusal(arena_printf(test_arena, POST "%s\r\n\r\n", heads[i]));
    const char with_nul[] = "GET / HTTP/1.1\r\nHost: shop\r\nX-Name: \0a\r\n\r\n";
    expect_within(last_answer_to(BYTES(with_nul, sizeof with_nul - 1)), "HTTP/1.1 400 ");
}

UNIT(a_chunk_is_framed_by_crlf_and_nothing_else) {
    expect_refusal(CHUNKED "2\r\nokXX0\r\n\r\n");
    expect_refusal(CHUNKED "2\r\nok\rX0\r\n\r\n");
    expect_refusal(CHUNKED "2\r\nok\n0\r\n\r\n");
    expect_refusal(CHUNKED "2\r\nok0\r\n\r\n");
    expect_refusal(CHUNKED "2\rXok\r\n0\r\n\r\n");
    expect_refusal(CHUNKED "2\nok\r\n0\r\n\r\n");
    expect_refusal(CHUNKED "2;a\nb\r\nok\r\n0\r\n\r\n");
    expect_refusal(CHUNKED "2;a=\"\n\"\r\nok\r\n0\r\n\r\n");
    expect_refusal(CHUNKED "2 x\r\nok\r\n0\r\n\r\n");
    expect_refusal(CHUNKED "2\r\nok\r\n0\r\n\n");
    expect_refusal(CHUNKED "2\r\nok\r\n0\r\n\rX");
}

UNIT(the_only_transfer_encoding_is_chunked_and_only_in_http_1_1) {
    expect_refusal(POST "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n");
    expect_refusal(POST "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n");
    expect_refusal(POST "Transfer-Encoding:\r\nContent-Length: 0\r\n\r\n");
    expect_refusal("POST / HTTP/1.0\r\nConnection: keep-alive\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n");
}

UNIT(a_line_ends_in_crlf_and_nothing_else) {
    expect_refusal("GET / HTTP/1.1\nHost: shop\r\n\r\n");
    expect_refusal("GET / HTTP/1.1\rHost: shop\r\n\r\n");
    expect_refusal(POST "A: b\nC: d\r\n\r\n");
    expect_refusal(POST "A: b\rC: d\r\n\r\n");
    expect_refusal(POST "A:\rC: d\r\n\r\n");
    expect_refusal(POST "\n");
    expect_refusal(POST "\rX");
}

UNIT(a_folded_header_is_refused) {
    expect_refusal(POST "A: b\r\n c\r\n\r\n");
    expect_refusal(POST "A:\r\n\tc\r\n\r\n");
    expect_refusal(POST "Transfer-Encoding:\r\n chunked\r\n\r\n0\r\n\r\n");
    expect_refusal("GET / HTTP/1.1\r\n Host: shop\r\n\r\n");
    expect_refusal(CHUNKED "0\r\nA: b\r\n c\r\n\r\n");
}

UNIT(a_request_names_one_host) {
    expect_refusal("GET / HTTP/1.1\r\n\r\n");
    expect_refusal("GET http://shop/ HTTP/1.1\r\n\r\n");
    expect_refusal("GET / HTTP/1.1\r\nHost: shop\r\nhost: shop\r\n\r\n");
    expect_refusal("GET / HTTP/1.0\r\nHost: shop\r\nHost: other\r\n\r\n");
    expect_within(last_answer_to(HTTP_TEXT("GET / HTTP/1.0\r\n\r\n")), "HTTP/1.1 200 OK");
}

UNIT(a_request_is_in_http_1_and_for_a_path) {
    expect_refusal("GET /\r\nHost: shop\r\n\r\n");
    expect_refusal("GET / HTTP/2.0\r\nHost: shop\r\n\r\n");
    expect_refusal("CONNECT shop:80 HTTP/1.1\r\nHost: shop\r\n\r\n");
    expect_within(last_answer_to(HTTP_TEXT("GET /a?q=b#c HTTP/1.0\r\n\r\n")), "<GET /a q=b x");
    expect_within(last_answer_to(HTTP_TEXT("GET http://shop?q=/b HTTP/1.0\r\n\r\n")), "<GET  q=/b x");
}

UNIT(a_target_may_hold_text_that_is_not_percent_encoded) {
    const int client = new_client();
    for (size_t piece = 1; piece < 100; piece *= 3) {
        send_in_pieces(client, HTTP_TEXT("GET /é?q=灯%21 HTTP/1.1\r\nHost: shop\r\nX-Name: é\r\n\r\n"), piece);
        g_autofree char *answer = g_uri_unescape_string(hear_until(client, ">")->str, NULL);
        expect_within(answer, "<GET /é q=灯! x=é body=>");
    }
}

UNIT(a_head_may_fill_its_limit_and_trailers_and_chunk_extensions_may_not_pass_it) {
#define HEAD_FORM POST "Connection: close\r\nA: %0*d\r\n\r\n"
    const int room = HTTP_MAX_HEAD_BYTES - (int)strlen(arena_printf(test_arena, HEAD_FORM, 1, 0)) + 1;
    const char *const fitting = arena_printf(test_arena, HEAD_FORM, room, 0);
    expect_within(last_answer_to(HTTP_TEXT(fitting)), "HTTP/1.1 200 ");
    const char *const too_long[] = {
        arena_printf(test_arena, HEAD_FORM, room + 1, 0),
        arena_printf(test_arena, POST "A:%*sb\r\n\r\n", HTTP_MAX_HEAD_BYTES, ""),
        arena_printf(test_arena, CHUNKED "0\r\nA: %0*d\r\n\r\n", HTTP_MAX_HEAD_BYTES, 0),
        arena_printf(test_arena, CHUNKED "%0*d\r\n\r\n", HTTP_MAX_HEAD_BYTES, 0),
        arena_printf(test_arena, CHUNKED "1;a=%0*d\r\nx\r\n1;a=%0*d\r\nx\r\n0\r\n\r\n", room / 2 + 100, 0,
                     room / 2 + 100, 0),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(too_long); i++)
        expect_within(last_answer_to(HTTP_TEXT(too_long[i])), "HTTP/1.1 431 Request Header Fields Too Large");
}

UNIT(a_whole_body_may_come_in_the_smallest_chunks) {
    GString *request =
        g_string_assign(arena_string(test_arena), POST "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n");
    for (int i = 0; i < HTTP_MAX_BODY_BYTES; i++)
        g_string_append(request, "1\r\n\n\r\n");
    g_string_append(request, "0\r\n\r\n");
    ck_assert(g_str_has_prefix(last_answer_to(HTTP_TEXT(request->str)), "HTTP/1.1 200 "));
}

UNIT(reason_phrases_are_those_of_the_first_release) {
    ck_assert_str_eq(http_reason(413), "Payload Too Large");
    ck_assert_str_eq(http_reason(422), "Unprocessable Entity");
}

UNIT(a_client_that_sends_too_much_still_hears_why) {
    g_autofree char *filler = g_strnfill(LARGE_BYTES, 'x');
    const char *const forms[][2] = {
        {"POST / HTTP/1.1\r\nHost: shop\r\nContent-Length: 8388608\r\n\r\n", "HTTP/1.1 413 "},
        {"POST / HTTP/1.1\r\nHost: shop\r\nTransfer-Encoding: chunked\r\n\r\n800000\r\n", "HTTP/1.1 413 "},
        {"GET / HTTP/1.1\r\nHost: shop\r\nCookie: ", "HTTP/1.1 431 "}};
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
    say(leaver, "GET /park HTTP/1.1\r\nHost: shop\r\n\r\n");
    say(latecomer, "GET / HTTP/1.1\r\nHost: shop\r\n\r\n");
    close(leaver);
    say(idler, "GET / HTTP/1.1\r\nHost: shop\r\n\r\n");
    hear_until(idler, ">");
    ck_assert_int_eq(recv(latecomer, &(char){0}, 1, MSG_DONTWAIT), -1);
    http_respond(parked, 204, NULL, HTTP_TEXT(""));
    hear_until(latecomer, ">");
}
