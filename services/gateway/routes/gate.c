#include "common/domain/catalog.h"
#include "common/domain/limits.h"
#include "common/domain/sale.h"
#include "services/gateway/routes/routes.h"

/* Just before a sale opens, the gateway's idea of inventory's clock is not good enough to refuse by. */
enum { OPENING_MARGIN_MS = 250 };
/* If inventory takes longer to say what a SKU is, the request is queued without that. */
enum { LOOK_UP_MS = 500 };

METRIC(refusals, BUSINESS, "orderly_gate_refusals_total",
       "Placements refused at the gateway because their SKU cannot be bought, or their quote has expired.");

struct gate {
    PlaceOrder *message;
    void (*go_on)(struct request *, const PlaceOrder *);
};

struct obstacle {
    Problem *problem;
    const char *sku;
    bool unpaid_orders_matter;
    bool has_unknown_line;
};

/* As in inventory, a missing SKU comes before one that is not on sale, and that before one that is sold out. */
static int rank(const Problem *problem) {
    if (!problem)
        return 0;
    return problem->code == PROBLEM__CODE__UNKNOWN_SKU ? 3 : 1 + (problem->code == PROBLEM__CODE__NOT_ON_SALE);
}

static Problem *check_line(struct arena *arena, const PlaceOrder *message, const Line *line, struct known_sku known) {
    if (!known.sku)
        return unknown_sku(arena, line->sku);
    if (known.now < known.sku->sale_starts_at && known.now + OPENING_MARGIN_MS >= known.sku->sale_starts_at)
        return NULL;
    Problem *closed = message->ignore_sale_rules ? NULL : sale_check_open(arena, known.sku, known.now);
    return closed ? closed : sale_check_stock(arena, known.sku, line->quantity);
}

/* By a clock that is a little behind the order database's, which will therefore agree. */
static bool has_quote_expired(const struct request *request, const PlaceOrder *message) {
    if (!message->quote_expires_at || message->quote_expires_at > clock_now() + MINUTES(1))
        return false;
    const struct clock_offset *clock =
        &request->gateway->map.databases[request_home_of_buyer(request, message->buyer)->number].clock;
    return clock_offset_is_known(clock) && clock_offset_now(clock) >= message->quote_expires_at;
}

static struct obstacle find_obstacle(struct request *request, const PlaceOrder *message) {
    struct gateway *gateway = request->gateway;
    if (has_quote_expired(request, message))
        return (struct obstacle){problem_quote_expired(request->arena), ""};
    struct obstacle found = {0};
    EACH_IN (line, message, lines) {
        const struct known_sku known = cache_find_sku(&gateway->cache, gateway->bus_client, request->arena, line->sku);
        Problem *problem = known.is_known ? check_line(request->arena, message, line, known) : NULL;
        if (rank(problem) > rank(found.problem))
            found =
                (struct obstacle){problem, line->sku, known.sku && known.sku->one_unpaid_order, found.has_unknown_line};
        found.has_unknown_line |= !known.is_known;
    }
    return found;
}

static void on_buyer_checked(struct request *request, const Answer *answer) {
    const struct gate *gate = request->state;
    if (answer->body_case == ANSWER__BODY_PROBLEM) {
        respond_problem(request, answer->problem);
        return;
    }
    /* Looked at again, since stock may have come back meanwhile. */
    const struct obstacle obstacle = answer->must_queue ? (struct obstacle){0} : find_obstacle(request, gate->message);
    if (!obstacle.problem) {
        gate->go_on(request, gate->message);
        return;
    }
    obstacle.problem->sku = obstacle.sku;
    metric_add(&refusals, 0, 1);
    respond_problem(request, obstacle.problem);
}

static void check_buyer_or_go_on(struct request *request, struct obstacle obstacle) {
    const struct gate *gate = request->state;
    const PlaceOrder *message = gate->message;
    if (!obstacle.problem)
        gate->go_on(request, message);
    else
        request_call_at(request, request_home_of_buyer(request, message->buyer),
                        PB_NEW(request->arena, CheckBuyer, .buyer = message->buyer, .key_digest = message->key_digest,
                               .unpaid_orders_matter = obstacle.unpaid_orders_matter),
                        on_buyer_checked);
}

/* The cache has taken the answer. */
static void on_looked_up(struct request *request, G_GNUC_UNUSED const Answer *answer) {
    check_buyer_or_go_on(request, find_obstacle(request, ((const struct gate *)request->state)->message));
}

void pass_gate(struct request *request, PlaceOrder *message, void (*go_on)(struct request *, const PlaceOrder *)) {
    request->state = ARENA_NEW(request->arena, struct gate, message, go_on);
    const struct obstacle obstacle = find_obstacle(request, message);
    if (!obstacle.has_unknown_line) {
        check_buyer_or_go_on(request, obstacle);
        return;
    }
    ListSkus *skus = PB_NEW(request->arena, ListSkus, .limit = MAX_LINES);
    EACH_IN (line, message, lines)
        PB_ADD(request->arena, skus, skus, line->sku);
    request_call(request, skus, on_looked_up);
    request->call_expires_at = clock_monotonic() + LOOK_UP_MS;
}
