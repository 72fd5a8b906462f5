#include "services/gateway/routes/gate.h"

#include "common/domain/sale.h"
#include "common/telemetry/metrics.h"
#include "services/gateway/http/respond.h"

/* Just before a sale opens, the gateway's idea of inventory's clock is not good enough to refuse by. */
enum { OPENING_MARGIN_MS = 250 };

METRIC(refusals, BUSINESS, "orderly_gate_refusals_total",
       "Placements refused at the gateway because their SKU cannot be bought.");

struct gate {
    PlaceOrder *request;
    void (*go_on)(struct exchange *, const PlaceOrder *);
};

struct obstacle {
    Problem *problem;
    const Sku *sku;
};

static struct obstacle find_obstacle(struct exchange *exchange, const PlaceOrder *request) {
    struct switchboard *board = exchange->board;
    struct obstacle found = {0};
    EACH_IN (line, request, lines) {
        const struct known_sku known = memory_find_sku(&board->memory, board->courier, exchange->arena, line->sku);
        if (!known.sku)
            continue;
        const bool is_opening =
            known.now < known.sku->sale_starts_at && known.now + OPENING_MARGIN_MS >= known.sku->sale_starts_at;
        Problem *closed = is_opening ? NULL : sale_check_open(exchange->arena, known.sku, known.now);
        if (closed) /* as in inventory, this comes before any line that is sold out */
            return (struct obstacle){closed, known.sku};
        if (!found.problem && !is_opening)
            found = (struct obstacle){sale_check_stock(exchange->arena, known.sku, line->quantity), known.sku};
    }
    return found;
}

static void on_buyer_checked(struct exchange *exchange, const Answer *answer) {
    const struct gate *gate = exchange->state;
    if (answer->body_case == ANSWER__BODY_PROBLEM) {
        respond_problem(exchange, answer->problem);
        return;
    }
    /* Looked at again, since stock may have come back meanwhile. */
    const struct obstacle obstacle = answer->must_queue ? (struct obstacle){0} : find_obstacle(exchange, gate->request);
    if (!obstacle.problem) {
        gate->go_on(exchange, gate->request);
        return;
    }
    obstacle.problem->sku = obstacle.sku->sku;
    metric_add(&refusals, 0, 1);
    respond_problem(exchange, obstacle.problem);
}

void pass_gate(struct exchange *exchange, PlaceOrder *request, void (*go_on)(struct exchange *, const PlaceOrder *)) {
    const struct obstacle obstacle = find_obstacle(exchange, request);
    if (!obstacle.problem) {
        go_on(exchange, request);
        return;
    }
    exchange->state = ARENA_NEW(exchange->arena, struct gate, request, go_on);
    exchange_call(exchange, exchange_home_of_buyer(exchange, request->buyer)->lanes[ORDER_CHECKS],
                  PB_NEW(exchange->arena, CheckBuyer, .buyer = request->buyer, .key_digest = request->key_digest,
                         .unpaid_orders_matter = obstacle.sku->one_unpaid_order),
                  on_buyer_checked);
}
