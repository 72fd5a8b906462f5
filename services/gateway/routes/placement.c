/* A request to place an order is queued, and its outcome normally comes back unasked. Polling covers the rest: a
 * repeat of a request that is still undecided, a lost answer, the deadline, and GET of the 202's Location. */
#include "common/base/json_writer.h"
#include "common/base/random.h"
#include "common/domain/ids.h"
#include "common/domain/place_deadline.h"
#include "common/domain/problem.h"
#include "services/gateway/auth/claims.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/gate.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/ticket.h"
#include "services/gateway/settings.h"

#include <inttypes.h>

enum { USUAL_WAIT_SECONDS = 5, FIRST_POLL_MS = 20, LONGEST_POLL_MS = 2000, MAP_WAIT_MS = 1000 };

struct placing {
    PollRequest *ticket; /* all that any gateway needs to ask for the outcome */
    bool is_post;
    int64_t polls;
    RequestFinding *finding; /* of the ticket's database, once that has said that the shard is not there */
};

static const char *path_prefix(const struct exchange *exchange) {
    return *exchange->actor ? "/admin/v1" : "/v1";
}

static int64_t deadline_of(const struct placing *placing) {
    return envelope_id_time(placing->ticket->envelope_id);
}

static const struct far_clock *clock_of(const struct exchange *exchange) {
    const struct placing *placing = exchange->state;
    return &exchange->board->map.databases[placing->ticket->database].clock;
}

/* What is left of the queue's present wait, for a request that has had some of it. */
static int64_t time_to_outcome(const struct exchange *exchange) {
    const struct placing *placing = exchange->state;
    const int64_t to_deadline = MAX(deadline_of(placing) - far_clock_now(clock_of(exchange)), 0);
    const int64_t waited = place_deadline - to_deadline;
    const struct backlog *backlog = &exchange->board->admission.backlogs[placing->ticket->database];
    return CLAMP(backlog_expected_wait(backlog) - waited, 0, to_deadline);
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
    json_write_text(json_write_key(out, "expected_at"),
                    time_format(far_clock_now(clock_of(exchange)) + expected_wait).text);
    json_write_close(out, '}');
    respond_json(exchange, 202);
}

static exchange_handler on_alarm, ask_for_outcome;

static void wait_for_outcome(struct exchange *exchange, int64_t poll_after) {
    const int64_t to_deadline = deadline_of(exchange->state) - far_clock_now(clock_of(exchange));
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

static void follow_shard(struct exchange *exchange, const Answer *answer) {
    struct placing *placing = exchange->state;
    if (placing->is_post && answer->finding->turned_away_at) {
        respond_problem(exchange, problem_shard_moving(exchange->arena));
        return;
    }
    placing->finding = PB_UNPACK(exchange->arena, RequestFinding, pb_pack(exchange->arena, answer->finding));
    ask_for_outcome(exchange);
}

static void on_outcome(struct exchange *exchange, const Answer *answer) {
    struct placing *placing = exchange->state;
    if (answer->finding && !placing->finding) {
        follow_shard(exchange, answer);
        return;
    }
    /* A failed poll says nothing about the request. Only a poller whose deadline has passed is owed more than a 202. */
    const bool poll_failed =
        answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE;
    const bool is_in_time =
        far_clock_is_known(clock_of(exchange)) && far_clock_now(clock_of(exchange)) < deadline_of(placing);
    if (answer->body_case == ANSWER__BODY__NOT_SET || (poll_failed && (placing->is_post || is_in_time)))
        wait_for_outcome(exchange, backoff(FIRST_POLL_MS, LONGEST_POLL_MS, placing->polls++));
    else if (answer->body_case == ANSWER__BODY_ORDER && placing->is_post)
        respond_placed(exchange, answer);
    else if (respond_unless(exchange, answer, ANSWER__BODY_ORDER))
        respond_order(exchange, 200, answer->order);
}

static void ask_for_outcome(struct exchange *exchange) {
    const struct placing *placing = exchange->state;
    PollRequest poll = *placing->ticket;
    poll.finding = placing->finding;
    const struct order_database *database =
        poll.finding ? exchange_home_of_buyer(exchange, poll.buyer) : &order_databases[poll.database];
    exchange_call(exchange, database->lanes[ORDER_POLLS], &poll, on_outcome);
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
        if (!is_buyer_id(request->buyer))
            input_complain(input, "buyer", "must have no control character, like the sub of the buyer's tokens");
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
    const unsigned shard = shard_of_buyer(request->buyer);
    const struct order_database *database = shard_map_home(&board->map, shard);
    Problem *refusal = courier_refusal(board->courier, arena);
    if (!refusal)
        refusal = shard_map_refusal(&board->map, arena, shard, clock_monotonic());
    if (!refusal)
        refusal = admit_placement(&board->admission, arena, database, exchange->call_id);
    if (refusal) {
        respond_problem(exchange, refusal);
        return;
    }
    const struct destination destination = {database->lanes[ORDER_PLACEMENTS],
                                            &board->map.databases[database->number].clock,
                                            &board->admission.backlogs[database->number]};
    const struct placement_receipt queued =
        courier_place(board->courier, destination, exchange_item(exchange, request));
    PollRequest *ticket =
        PB_NEW(arena, PollRequest, .buyer = request->buyer, .key_digest = request->key_digest,
               .fingerprint = request->fingerprint,
               .envelope_id = BYTES(arena_copy(arena, queued.envelope_id.data, ENVELOPE_ID_BYTES), ENVELOPE_ID_BYTES),
               .position = queued.position, .database = (uint32_t)database->number);
    exchange->state = ARENA_NEW(arena, struct placing, ticket, .is_post = true);
    exchange->is_queued = true;
    exchange->on_answer = on_outcome;
    exchange_ask_to_wait(exchange, SECONDS(USUAL_WAIT_SECONDS));
    wait_for_outcome(exchange, LONGEST_POLL_MS);
}

/* The order service may be starting at this very moment. */
static void await_map(struct exchange *exchange) {
    const struct shard_map *map = &exchange->board->map;
    if (map->served || map->frozen || exchange_patience_is_over(exchange))
        pass_gate(exchange, exchange->state, enqueue);
    else
        exchange_set_alarm(exchange, FIRST_POLL_MS, await_map);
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
    exchange->wait_until = clock_monotonic() + MAP_WAIT_MS;
    await_map(exchange);
}

void poll_order_request(struct exchange *exchange) {
    PollRequest *ticket = ticket_parse(exchange->arena, exchange->parameter);
    if (!ticket || (*exchange->buyer && strcmp(ticket->buyer, exchange->buyer) != 0)) {
        respond_problem(exchange, PROBLEM(exchange->arena, NOT_FOUND, "There is no such request."));
        return;
    }
    exchange->state = ARENA_NEW(exchange->arena, struct placing, ticket);
    exchange_ask_to_wait(exchange, 0);
    ask_for_outcome(exchange);
}
