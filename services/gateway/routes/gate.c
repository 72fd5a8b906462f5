#include "common/domain/sale.h"
#include "services/gateway/routes/routes.h"

/* Just before a sale opens, the gateway's idea of inventory's clock is not good enough to refuse by. */
enum { OPENING_MARGIN_MS = 250 };

METRIC(refusals, BUSINESS, "orderly_gate_refusals_total",
       "Placements refused at the gateway because their SKU cannot be bought.");

struct gate {
    PlaceOrder *message;
    void (*go_on)(struct request *, const PlaceOrder *);
};

struct obstacle {
    Problem *problem;
    const Sku *sku;
};

static struct obstacle find_obstacle(struct request *request, const PlaceOrder *message) {
    struct gateway *gateway = request->gateway;
    struct obstacle found = {0};
    EACH_IN (line, message, lines) {
        const struct known_sku known = cache_find_sku(&gateway->cache, gateway->bus_client, request->arena, line->sku);
        if (!known.sku)
            continue;
        const bool is_opening =
            known.now < known.sku->sale_starts_at && known.now + OPENING_MARGIN_MS >= known.sku->sale_starts_at;
        Problem *closed = is_opening ? NULL : sale_check_open(request->arena, known.sku, known.now);
        if (closed) /* as in inventory, this comes before any line that is sold out */
            return (struct obstacle){closed, known.sku};
        if (!found.problem && !is_opening)
            found = (struct obstacle){sale_check_stock(request->arena, known.sku, line->quantity), known.sku};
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
    obstacle.problem->sku = obstacle.sku->sku;
    metric_add(&refusals, 0, 1);
    respond_problem(request, obstacle.problem);
}

void pass_gate(struct request *request, PlaceOrder *message, void (*go_on)(struct request *, const PlaceOrder *)) {
    const struct obstacle obstacle = find_obstacle(request, message);
    if (!obstacle.problem) {
        go_on(request, message);
        return;
    }
    request->state = ARENA_NEW(request->arena, struct gate, message, go_on);
    request_call_at(request, request_home_of_buyer(request, message->buyer),
                    PB_NEW(request->arena, CheckBuyer, .buyer = message->buyer, .key_digest = message->key_digest,
                           .unpaid_orders_matter = obstacle.sku->one_unpaid_order),
                    on_buyer_checked);
}
