/* A request to place an order is queued, and its outcome normally comes back unasked. Polling covers the rest: a
 * repeat of a request that is still undecided, a lost answer, the deadline, and GET of the 202's Location. */
#include "common/base/json_writer.h"
#include "common/base/random.h"
#include "common/domain/place_deadline.h"
#include "common/domain/routing.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/settings/settings.h"

#include <inttypes.h>

enum { USUAL_WAIT_SECONDS = 5, FIRST_POLL_MS = 20, LONGEST_POLL_MS = 2000, MAP_WAIT_MS = 1000 };

struct placement {
    PollRequest *ticket; /* all that any gateway needs to ask for the outcome */
    bool is_post;
    int64_t polls;
    RequestFinding *finding; /* of the ticket's database, once that has said that the shard is not there */
};

static const char *path_prefix(const struct request *request) {
    return request->is_staff ? "/admin/v1" : "/v1";
}

static int64_t deadline_of(const struct placement *placement) {
    return envelope_id_time(placement->ticket->envelope_id);
}

static const struct clock_offset *clock_of(const struct request *request) {
    const struct placement *placement = request->state;
    return &request->gateway->map.databases[placement->ticket->database].clock;
}

/* What is left of the queue's present wait, for a request that has had some of it. */
static int64_t time_to_outcome(const struct request *request) {
    const struct placement *placement = request->state;
    const int64_t to_deadline = MAX(deadline_of(placement) - clock_offset_now(clock_of(request)), 0);
    const int64_t waited = place_deadline - to_deadline;
    const struct backlog *backlog = &request->gateway->admission.backlogs[placement->ticket->database];
    return CLAMP(backlog_expected_wait(backlog) - waited, 0, to_deadline);
}

static void respond_processing(struct request *request) {
    const struct placement *placement = request->state;
    http_add_header(request->http, "Location",
                    arena_printf(request->arena, "%s/order-requests/%s", path_prefix(request),
                                 ticket_format(request->arena, placement->ticket)));
    const int64_t expected_wait = time_to_outcome(request);
    respond_add_retry_after(request, expected_wait);
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "status"), "processing");
    json_write_text(json_write_key(out, "deadline"), time_format(deadline_of(placement)).text);
    json_write_text(json_write_key(out, "expected_at"),
                    time_format(clock_offset_now(clock_of(request)) + expected_wait).text);
    json_write_close(out, '}');
    respond_json(request, 202);
}

static request_handler on_alarm, ask_for_outcome;

static void wait_for_outcome(struct request *request, int64_t poll_after) {
    const int64_t to_deadline = deadline_of(request->state) - clock_offset_now(clock_of(request));
    poll_after += time_to_outcome(request);
    if (request_has_timed_out(request))
        respond_processing(request);
    else
        request_set_alarm(request, to_deadline > 0 ? MIN(poll_after, to_deadline) : poll_after, on_alarm);
}

static void respond_placed(struct request *request, const Answer *answer) {
    if (answer->replayed)
        http_add_header(request->http, "Idempotent-Replayed", "true");
    http_add_header(request->http, "Location",
                    arena_printf(request->arena, "%s/orders/%" PRIu64, path_prefix(request), answer->order->id));
    respond_order(request, 201, answer->order);
}

static void follow_shard(struct request *request, const Answer *answer) {
    struct placement *placement = request->state;
    if (placement->is_post && answer->finding->turned_away_at) {
        respond_problem(request, problem_shard_moving(request->arena));
        return;
    }
    placement->finding = PB_UNPACK(request->arena, RequestFinding, pb_pack(request->arena, answer->finding));
    ask_for_outcome(request);
}

static void on_outcome(struct request *request, const Answer *answer) {
    struct placement *placement = request->state;
    if (answer->finding && !placement->finding) {
        follow_shard(request, answer);
        return;
    }
    /* A failed poll says nothing about the request. Only a poller whose deadline has passed is owed more than a 202. */
    const bool poll_failed =
        answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE;
    const bool is_in_time =
        clock_offset_is_known(clock_of(request)) && clock_offset_now(clock_of(request)) < deadline_of(placement);
    if (answer->body_case == ANSWER__BODY__NOT_SET || (poll_failed && (placement->is_post || is_in_time)))
        wait_for_outcome(request, backoff(FIRST_POLL_MS, LONGEST_POLL_MS, placement->polls++));
    else if (answer->body_case == ANSWER__BODY_ORDER && placement->is_post)
        respond_placed(request, answer);
    else if (respond_unless(request, answer, ANSWER__BODY_ORDER))
        respond_order(request, 200, answer->order);
}

static void ask_for_outcome(struct request *request) {
    const struct placement *placement = request->state;
    PollRequest poll = *placement->ticket;
    poll.finding = placement->finding;
    const struct order_database *database =
        poll.finding ? request_home_of_buyer(request, poll.buyer) : &order_databases[poll.database];
    request_call_at(request, database, &poll, on_outcome);
}

static void on_alarm(struct request *request) {
    struct placement *placement = request->state;
    if (placement->polls == 0) /* nothing has come for a long while, so quick polls would only add to a backlog */
        placement->polls = 4;
    if (!request->call_expires_at && !request_has_timed_out(request))
        ask_for_outcome(request);
    wait_for_outcome(request, LONGEST_POLL_MS);
}

static void enqueue(struct request *request, const PlaceOrder *message) {
    struct arena *arena = request->arena;
    struct gateway *gateway = request->gateway;
    const unsigned shard = shard_of_buyer(message->buyer);
    const struct order_database *database = shard_map_home(&gateway->map, shard);
    request_renew_call_id(request);
    Problem *refusal =
        gateway->awaits_recovery ? problem_selling_stopped(arena) : bus_client_refusal(gateway->bus_client, arena);
    if (!refusal)
        refusal = shard_map_refusal(&gateway->map, arena, shard, clock_monotonic());
    if (!refusal)
        refusal = admit_placement(&gateway->admission, arena, database, request->call_id);
    if (refusal) {
        respond_problem(request, refusal);
        return;
    }
    const struct destination destination = {address_of(message, database),
                                            &gateway->map.databases[database->number].clock,
                                            &gateway->admission.backlogs[database->number]};
    const struct placement_receipt queued =
        bus_client_place(gateway->bus_client, destination, request_item(request, message));
    PollRequest *ticket =
        PB_NEW(arena, PollRequest, .buyer = message->buyer, .key_digest = message->key_digest,
               .fingerprint = message->fingerprint,
               .envelope_id = BYTES(arena_copy(arena, queued.envelope_id.data, ENVELOPE_ID_BYTES), ENVELOPE_ID_BYTES),
               .position = queued.position, .database = (uint32_t)database->number);
    request->state = ARENA_NEW(arena, struct placement, ticket, .is_post = true);
    request->on_problem = NULL; /* admission counts the outcomes of its backlog */
    request->takes_late_answers = true;
    request->on_answer = on_outcome;
    request_ask_to_wait(request, SECONDS(USUAL_WAIT_SECONDS));
    wait_for_outcome(request, LONGEST_POLL_MS);
}

/* The order service may be starting at this very moment. */
static void await_map(struct request *request) {
    const struct shard_map *map = &request->gateway->map;
    if (map->served || map->frozen || request_has_timed_out(request))
        pass_gate(request, request->state, enqueue);
    else
        request_set_alarm(request, FIRST_POLL_MS, await_map);
}

void count_refusal(const Problem *problem) {
    admission_count_outcome(problem->code);
}

void place_order(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    if (!request->is_staff && !gateway_settings.direct_orders && !input_has(input, "quote")) {
        REFUSE(request, FORBIDDEN, "This shop places orders by quote, or through its own back end.");
        return;
    }
    PlaceOrder *message = input_order(input);
    if (!input_is_accepted(input))
        return;
    message->shopper = shopper_of(request, message);
    /* Only valid requests count. Before anything that buyers share, so that a bot uses up only its own. */
    const Problem *too_many = admit_buyer(&request->gateway->admission, request->arena, message->buyer, PLACING);
    if (too_many) {
        respond_problem(request, too_many);
        return;
    }
    request->state = message;
    request->wait_until = clock_monotonic() + MAP_WAIT_MS;
    await_map(request);
}

void poll_order_request(struct request *request) {
    PollRequest *ticket = ticket_parse(request->arena, request->parameter);
    if (!ticket || (*request->buyer && strcmp(ticket->buyer, request->buyer) != 0)) {
        REFUSE(request, NOT_FOUND, "There is no such request.");
        return;
    }
    request->state = ARENA_NEW(request->arena, struct placement, ticket);
    request_ask_to_wait(request, 0);
    ask_for_outcome(request);
}
