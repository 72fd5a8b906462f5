/* A request to place an order is queued, and its outcome normally comes back unasked. Polling covers the rest: a
 * repeat of a request that is still undecided, a lost answer, the deadline, and GET of the 202's Location. */
#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/domain/place_deadline.h"
#include "common/domain/problem.h"
#include "common/far_clock.h"
#include "common/json_writer.h"
#include "services/gateway/respond.h"
#include "services/gateway/routes/gate.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings.h"

#include <inttypes.h>

enum { USUAL_WAIT_SECONDS = 5, FIRST_POLL_MS = 20, LONGEST_POLL_MS = 2000, CLOCK_WAIT_MS = 1000 };

struct placing {
    PollRequest *ticket; /* all that any gateway needs to ask for the outcome */
    const struct order_database *database;
    bool is_post;
    int64_t polls;
};

static const char *path_prefix(const struct exchange *exchange) {
    return *exchange->actor ? "/admin/v1" : "/v1";
}

static char *ticket_format(struct arena *arena, const PollRequest *ticket) {
    const bytes packed = pb_pack(arena, ticket);
    char *text = arena_defer(arena, g_free, g_base64_encode(packed.data, packed.len));
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

static PollRequest *ticket_parse(struct arena *arena, const char *text) {
    char *standard = g_strdelimit(g_strdelimit(arena_text(arena, text), "-", '+'), "_", '/');
    bytes packed = {0};
    packed.data = arena_defer(arena, g_free, g_base64_decode(standard, &packed.len));
    PollRequest *ticket = PB_UNPACK(arena, PollRequest, packed);
    const bool is_whole = ticket && pb_is_valid(ticket) && *ticket->buyer &&
                          ticket->envelope_id.len == ENVELOPE_ID_BYTES && ticket->key_digest.len == KEY_DIGEST_BYTES &&
                          ticket->position < ENVELOPE_FULL_ITEMS;
    return is_whole ? ticket : NULL;
}

static int64_t deadline_of(const struct placing *placing) {
    return envelope_id_time(placing->ticket->envelope_id);
}

/* What is left of the queue's present wait, for a request that has had some of it. */
static int64_t time_to_outcome(const struct exchange *exchange) {
    const int64_t to_deadline = MAX(deadline_of(exchange->state) - far_clock_now(), 0);
    const int64_t waited = place_deadline - to_deadline;
    return CLAMP(backlog_expected_wait(&exchange->board->admission.backlog) - waited, 0, to_deadline);
}

static void respond_processing(struct exchange *exchange) {
    const struct placing *placing = exchange->state;
    http_add_header(exchange->http, "Location",
                    arena_printf(exchange->arena, "%s/order-requests/%s", path_prefix(exchange),
                                 ticket_format(exchange->arena, placing->ticket)));
    const int64_t expected_wait = time_to_outcome(exchange);
    respond_add_retry_after(exchange, expected_wait);
    GString *out = respond_begin_json(exchange);
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "status"), "processing");
    json_write_text(json_write_key(out, "deadline"), time_format(deadline_of(placing)).text);
    json_write_text(json_write_key(out, "expected_at"), time_format(far_clock_now() + expected_wait).text);
    json_write_close(out, '}');
    respond_json(exchange, 202);
}

static exchange_handler on_alarm;

static void wait_for_outcome(struct exchange *exchange, int64_t poll_after) {
    const int64_t to_deadline = deadline_of(exchange->state) - far_clock_now();
    poll_after += time_to_outcome(exchange);
    if (exchange_patience_is_over(exchange))
        respond_processing(exchange);
    else
        exchange_set_alarm(exchange, to_deadline > 0 ? MIN(poll_after, to_deadline) : poll_after, on_alarm);
}

static void respond_placed(struct exchange *exchange, const Answer *answer) {
    if (answer->replayed)
        http_add_header(exchange->http, "Idempotent-Replayed", "true");
    http_add_header(exchange->http, "Location",
                    arena_printf(exchange->arena, "%s/orders/%" PRIu64, path_prefix(exchange), answer->order->id));
    respond_order(exchange, 201, answer->order);
}

static void on_outcome(struct exchange *exchange, const Answer *answer) {
    struct placing *placing = exchange->state;
    /* A failed poll says nothing about the request. Only a poller whose deadline has passed is owed more than a 202. */
    const bool poll_failed =
        answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE;
    const bool is_in_time = far_clock_is_known() && far_clock_now() < deadline_of(placing);
    if (answer->body_case == ANSWER__BODY__NOT_SET || (poll_failed && (placing->is_post || is_in_time)))
        wait_for_outcome(exchange, backoff(FIRST_POLL_MS, LONGEST_POLL_MS, placing->polls++));
    else if (answer->body_case == ANSWER__BODY_ORDER && placing->is_post)
        respond_placed(exchange, answer);
    else if (respond_unless(exchange, answer, ANSWER__BODY_ORDER))
        respond_order(exchange, 200, answer->order);
}

static void ask_for_outcome(struct exchange *exchange) {
    const struct placing *placing = exchange->state;
    exchange_call(exchange, placing->database->polls, placing->ticket, on_outcome);
}

static void on_alarm(struct exchange *exchange) {
    struct placing *placing = exchange->state;
    if (placing->polls == 0) /* nothing has come for a long while, so quick polls would only add to a backlog */
        placing->polls = 4;
    if (!exchange->call_expires_at && !exchange_patience_is_over(exchange))
        ask_for_outcome(exchange);
    wait_for_outcome(exchange, LONGEST_POLL_MS);
}

static PlaceOrder *read_request(struct input *input) {
    const struct exchange *exchange = input->exchange;
    struct arena *arena = exchange->arena;
    PlaceOrder *request = PB_NEW(arena, PlaceOrder, .buyer = exchange->buyer);
    if (*exchange->actor) {
        request->buyer = input_text(input, "buyer", REQUIRED, MAX_NAME_LENGTH);
        request->discount = input_money(input, "discount", OPTIONAL);
        request->shipping_fee = input_money(input, "shipping_fee", OPTIONAL);
        request->tax = input_money(input, "tax", OPTIONAL);
    }
    const units_list lines = input_lines(input, REQUIRED);
    EACH (line, lines)
        PB_ADD(arena, request, lines, PB_NEW(arena, Line, .sku = (*line)->sku, .quantity = (*line)->quantity));
    if (input_has(input, "expected_total"))
        request->expectation_case = PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL;
    request->expected_total = input_money(input, "expected_total", OPTIONAL);
    request->shipping_address = input_address(input_object(input, "shipping_address"));
    request->note = input_text(input, "note", OPTIONAL, MAX_NOTE_LENGTH);
    request->metadata = input_json(input, "metadata", MAX_METADATA_BYTES);
    request->fingerprint = fingerprint_of(arena, request);
    request->key_digest = input_idempotency_key(input);
    return request;
}

static void enqueue(struct exchange *exchange, const PlaceOrder *request) {
    struct arena *arena = exchange->arena;
    struct switchboard *board = exchange->board;
    Problem *refusal = courier_refusal(board->courier, arena);
    if (!refusal)
        refusal = admit_placement(&board->admission, arena, exchange->call_id);
    if (refusal) {
        respond_problem(exchange, refusal);
        return;
    }
    const struct order_database *database = order_database_of_shard(shard_of_buyer(request->buyer));
    const struct placement_receipt queued =
        courier_place(board->courier, database->placements, exchange_item(exchange, request));
    PollRequest *ticket =
        PB_NEW(arena, PollRequest, .buyer = request->buyer, .key_digest = request->key_digest,
               .fingerprint = request->fingerprint,
               .envelope_id = BYTES(arena_copy(arena, queued.envelope_id.data, ENVELOPE_ID_BYTES), ENVELOPE_ID_BYTES),
               .position = queued.position);
    exchange->state = ARENA_NEW(arena, struct placing, ticket, database, .is_post = true);
    exchange->is_queued = true;
    exchange->on_answer = on_outcome;
    exchange_ask_to_wait(exchange, SECONDS(USUAL_WAIT_SECONDS));
    wait_for_outcome(exchange, LONGEST_POLL_MS);
}

/* A gateway that has just started can promise no deadline before the order service's first heartbeat. */
static void await_clock(struct exchange *exchange) {
    if (far_clock_is_known())
        pass_gate(exchange, exchange->state, enqueue);
    else if (exchange_patience_is_over(exchange))
        respond_problem(exchange, PROBLEM(exchange->arena, UNAVAILABLE,
                                          "The gateway has not heard from the order service. Repeat the request."));
    else
        exchange_set_alarm(exchange, FIRST_POLL_MS, await_clock);
}

void place_order(struct exchange *exchange) {
    if (!*exchange->actor && !gateway_settings.direct_orders) {
        respond_problem(exchange,
                        PROBLEM(exchange->arena, FORBIDDEN, "This shop places orders through its own back end."));
        return;
    }
    struct input *input = input_body(exchange, REQUIRED);
    PlaceOrder *request = read_request(input);
    if (!input_is_accepted(input))
        return;
    /* Before anything that buyers share, so that a bot uses up only its own. */
    const Problem *too_many = admit_buyer(&exchange->board->admission, exchange->arena, request->buyer, PLACING);
    if (too_many) {
        respond_problem(exchange, too_many);
        return;
    }
    exchange->state = request;
    exchange->wait_until = clock_monotonic() + CLOCK_WAIT_MS;
    await_clock(exchange);
}

void poll_order_request(struct exchange *exchange) {
    PollRequest *ticket = ticket_parse(exchange->arena, exchange->parameter);
    if (!ticket || (*exchange->buyer && strcmp(ticket->buyer, exchange->buyer) != 0)) {
        respond_problem(exchange, PROBLEM(exchange->arena, NOT_FOUND, "There is no such request."));
        return;
    }
    exchange->state =
        ARENA_NEW(exchange->arena, struct placing, ticket, order_database_of_shard(shard_of_buyer(ticket->buyer)));
    exchange_ask_to_wait(exchange, 0);
    ask_for_outcome(exchange);
}
