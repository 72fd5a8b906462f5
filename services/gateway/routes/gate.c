#include "common/domain/catalog.h"
#include "common/domain/limits.h"
#include "common/domain/place_deadline.h"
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
    /* Of the first sale among its lines that has a waitlist. */
    const char *sale;
    bool knows_waitlist, has_asked_inventory;
    const Entry *offer; /* the buyer's, or NULL */
    const Sale *state;  /* only how many wait for its lines */
    bool has_other_waitlist;
    int64_t arrived_at; /* by inventory's clock */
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
    if (problem->code == PROBLEM__CODE__UNKNOWN_SKU)
        return 3;
    return problem->code == PROBLEM__CODE__NOT_ON_SALE || problem->code == PROBLEM__CODE__FORBIDDEN ? 2 : 1;
}

/* NULL unless it has entries. */
static const SaleWindow *waitlist_of(struct known_sku known) {
    const SaleWindow *window = known.sku ? sale_of_sku(known.sku, known.now) : NULL;
    return window && window->has_entries ? window : NULL;
}

static Problem *check_line(struct arena *arena, const struct gate *gate, const Line *line, struct known_sku known) {
    const PlaceOrder *message = gate->message;
    const Shopper *shopper = message->shopper;
    const int64_t soon = known.now + OPENING_MARGIN_MS;
    if (!known.sku || (!(shopper && shopper->may_see_hidden) && sku_is_hidden(known.sku, soon)))
        return unknown_sku(arena, line->sku);
    Problem *closed = message->ignore_sale_rules ? NULL : sale_check_open(arena, known.sku, shopper, known.now);
    if (closed)
        return sale_check_open(arena, known.sku, shopper, soon) ? closed : NULL;
    const SaleWindow *waitlist = waitlist_of(known);
    if (waitlist && (!gate->knows_waitlist || strcmp(waitlist->sale, gate->sale) != 0 ||
                     (gate->offer && strcmp(gate->offer->sku, line->sku) == 0)))
        return NULL; /* the buyer may have an offer */
    Problem *blocked = waitlist ? sale_check_waitlist(arena, known.sku, sale_find_sku(gate->state, line->sku)) : NULL;
    return blocked ? blocked : sale_check_stock(arena, known.sku, line->quantity);
}

/* By a clock that is a little behind the order database's, which will therefore agree. */
static bool has_quote_expired(const struct request *request, const PlaceOrder *message) {
    if (!message->quote_expires_at || message->quote_expires_at > clock_now() + MINUTES(1))
        return false;
    const struct clock_offset *clock =
        &request->gateway->map.databases[request_home_of_buyer(request, message->buyer)->number].clock;
    return clock_offset_is_known(clock) && clock_offset_now(clock) >= message->quote_expires_at;
}

static void note_waitlist(struct request *request, const SaleWindow *window) {
    struct gate *gate = request->state;
    if (window && !gate->sale)
        gate->sale = window->sale;
    gate->has_other_waitlist |= window && strcmp(window->sale, gate->sale) != 0;
}

static struct obstacle find_obstacle(struct request *request, const PlaceOrder *message) {
    struct gateway *gateway = request->gateway;
    if (has_quote_expired(request, message))
        return (struct obstacle){problem_quote_expired(request->arena), ""};
    struct obstacle found = {0};
    EACH_IN (line, message, lines) {
        const struct known_sku known = cache_find_sku(&gateway->cache, gateway->bus_client, request->arena, line->sku);
        Problem *problem = known.is_known ? check_line(request->arena, request->state, line, known) : NULL;
        if (rank(problem) > rank(found.problem))
            found =
                (struct obstacle){problem, line->sku, known.sku && known.sku->one_unpaid_order, found.has_unknown_line};
        found.has_unknown_line |= !known.is_known;
        note_waitlist(request, waitlist_of(known));
    }
    return found;
}

static void on_claimed(struct request *request, G_GNUC_UNUSED const Answer *answer) {
    const struct gate *gate = request->state;
    gate->go_on(request, gate->message);
}

/* An offer that could lapse while its order is queued is claimed first. */
static void let_through(struct request *request) {
    const struct gate *gate = request->state;
    PlaceOrder *message = gate->message;
    if (gate->sale)
        message->accepted_at = gate->arrived_at;
    const int64_t timeout = place_deadline + SECONDS(1);
    const bool may_lapse = gate->offer ? gate->offer->offer_expires_at < message->accepted_at + timeout
                                       : gate->sale && !gate->knows_waitlist;
    if (!may_lapse && !gate->has_other_waitlist) {
        gate->go_on(request, message);
        return;
    }
    HoldStock *order =
        PB_NEW(request->arena, HoldStock, .buyer = message->buyer, .lines = message->lines, .n_lines = message->n_lines,
               .shopper = message->shopper, .accepted_at = message->accepted_at);
    request_call(request, PB_NEW(request->arena, ClaimOffers, .order = order, .timeout = timeout), on_claimed);
    request->call_expires_at = clock_monotonic() + LOOK_UP_MS;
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
        let_through(request);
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
        let_through(request);
    else
        request_call_at(request, request_home_of_buyer(request, message->buyer),
                        PB_NEW(request->arena, CheckBuyer, .buyer = message->buyer, .key_digest = message->key_digest,
                               .unpaid_orders_matter = obstacle.unpaid_orders_matter),
                        on_buyer_checked);
}

static void on_waitlist(struct request *request, const struct sale_copy *copy) {
    struct arena *arena = request->arena;
    struct gate *gate = request->state;
    const PlaceOrder *message = gate->message;
    gate->knows_waitlist = copy && copy->sale;
    if (gate->knows_waitlist) {
        const Entry *entry = sale_copy_entry(copy, arena, sale_holder_name(message->buyer, message->shopper));
        gate->offer = entry && entry->status == ENTRY__STATUS__OFFERED ? entry : NULL;
        Sale *state = PB_NEW(arena, Sale);
        EACH_IN (line, message, lines) {
            const SaleSku *in_sale = sale_find_sku(copy->sale, line->sku);
            if (in_sale && !in_sale->is_closed)
                PB_ADD(arena, state, stock, PB_UNPACK(arena, SaleSku, pb_pack(arena, in_sale)));
        }
        gate->state = state;
    }
    const struct obstacle obstacle = find_obstacle(request, message);
    if (!obstacle.problem || !gate->knows_waitlist || gate->has_asked_inventory) {
        check_buyer_or_go_on(request, obstacle);
        return;
    }
    /* Another gateway may just have told the buyer of an offer. */
    gate->has_asked_inventory = true;
    await_sale(request, sale_copies_need_latest(&request->gateway->sales, gate->sale), LOOK_UP_MS, on_waitlist);
}

static void consult_waitlist(struct request *request, struct obstacle obstacle) {
    struct gate *gate = request->state;
    if (!gate->sale) {
        check_buyer_or_go_on(request, obstacle);
        return;
    }
    gate->arrived_at = cache_inventory_time(&request->gateway->cache) - (clock_monotonic() - request->began_at);
    await_sale(request, sale_copies_need(&request->gateway->sales, gate->sale, true), LOOK_UP_MS, on_waitlist);
}

/* The cache has taken the answer. */
static void on_looked_up(struct request *request, G_GNUC_UNUSED const Answer *answer) {
    consult_waitlist(request, find_obstacle(request, ((const struct gate *)request->state)->message));
}

void pass_gate(struct request *request, PlaceOrder *message, void (*go_on)(struct request *, const PlaceOrder *)) {
    request->state = ARENA_NEW(request->arena, struct gate, message, go_on);
    const struct obstacle obstacle = find_obstacle(request, message);
    if (!obstacle.has_unknown_line) {
        consult_waitlist(request, obstacle);
        return;
    }
    ListSkus *skus = PB_NEW(request->arena, ListSkus, .limit = MAX_LINES);
    EACH_IN (line, message, lines)
        PB_ADD(request->arena, skus, skus, line->sku);
    request_call(request, skus, on_looked_up);
    request->call_expires_at = clock_monotonic() + LOOK_UP_MS;
}
