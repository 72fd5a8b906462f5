#include "services/inventory/rules/stock.h"

#include "common/domain/limits.h"
#include "common/domain/lines.h"
#include "common/domain/problem.h"
#include "common/domain/sale.h"
#include "services/inventory/rules/sales.h"

#include <inttypes.h>
#include <string.h>

int64_t stock_total(const Sku *sku) {
    return sku->available + sku->reserved + sku->sold - sku->shortfall;
}

bool sku_has_buyer_rules(const Sku *sku) {
    return sku->limit_per_buyer > 0 || sku->one_unpaid_order;
}

static const Sku *sku_of(const struct locked_stock *locked, const Line *line) {
    return stock_of_sku(locked, line->sku)->sku;
}

static Problem *check_exists(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const struct stock *stock = stock_of_sku(locked, line->sku);
    const bool may_see_hidden = request->shopper && request->shopper->may_see_hidden;
    return stock && (may_see_hidden || !sku_is_hidden(stock->sku, locked->now)) ? NULL
                                                                                : unknown_sku(locked->arena, line->sku);
}

static Problem *check_currency(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const Sku *first = sku_of(locked, request->lines[0]), *sku = sku_of(locked, line);
    if (*request->currency || strcmp(first->currency, sku->currency) == 0)
        return NULL;
    return PROBLEM(locked->arena, MIXED_CURRENCY, "%s is priced in %s and %s in %s; an order has one currency.",
                   first->sku, first->currency, sku->sku, sku->currency);
}

/* An order that came in time for its offer also came in time for the sale. */
static int64_t time_of_line(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const struct entry *offer = offer_for_line(locked, request, line->sku);
    return offer ? MAX(hold_request_time(locked, request), offer->entry->offered_at) : locked->now;
}

static struct sale *sale_of_line(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const Sku *sku = sku_of(locked, line);
    return sku->sales ? sale_with_id(locked, sale_of_sku(sku, time_of_line(locked, request, line))->sale_id) : NULL;
}

static struct holder holder_in(const struct sale *sale, const HoldStock *request) {
    return sale ? holder_named(sale->sale->id, sale_holder_name(request->buyer, request->shopper)) : (struct holder){0};
}

static Problem *check_on_sale(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    if (request->ignore_sale_rules)
        return NULL;
    return sale_check_open(locked->arena, sku_of(locked, line), request->shopper, time_of_line(locked, request, line));
}

static Problem *check_allowance(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const struct sale *sale = request->ignore_sale_rules ? NULL : sale_of_line(locked, request, line);
    if (!sale)
        return NULL;
    const struct holder holder = holder_in(sale, request);
    const struct entry *entry = entry_of_holder(locked, holder);
    int64_t units = 0;
    EACH_IN (other, request, lines)
        units += other == line || sale_of_line(locked, request, other) == sale ? other->quantity : 0;
    if (entry && entry->entry->status == ENTRY__STATUS__OFFERED &&
        !lines_find(request->lines, request->n_lines, entry->entry->sku))
        units += entry->entry->quantity;
    return allowance_check(locked->arena, sale->sale, allowance_of(locked, sale->sale, holder), units);
}

static Problem *check_buyer(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const Sku *sku = sku_of(locked, line);
    int64_t owned = 0;
    if (request->ignore_sale_rules)
        return NULL;
    for (const struct hold *hold = holds_of_buyer(locked, request->buyer); hold; hold = hold->next_of_buyer) {
        if (hold->state == HOLD_RELEASED || strcmp(hold->sku, sku->sku) != 0)
            continue;
        if (sku->one_unpaid_order && hold->state == HOLD_HELD) {
            Problem *problem =
                PROBLEM(locked->arena, UNPAID_ORDER_EXISTS, "Pay or cancel your other order for %s first.", sku->sku);
            problem->order_id = hold->order_id;
            return problem;
        }
        owned += hold->quantity - hold->restocked;
    }
    if (sku->limit_per_buyer == 0 || owned + line->quantity <= sku->limit_per_buyer)
        return NULL;
    return PROBLEM(locked->arena, LIMIT_EXCEEDED, "A buyer may have %" PRId64 " of %s; you have %" PRId64 ".",
                   sku->limit_per_buyer, sku->sku, owned);
}

static Problem *check_available(const struct locked_stock *locked, const HoldStock *request, const Line *line) {
    const Sku *sku = sku_of(locked, line);
    const struct sale *sale = sale_of_line(locked, request, line);
    const struct entry *offer = offer_for_line(locked, request, line->sku);
    const int64_t beyond_offer = line->quantity - (offer ? offer->entry->quantity : 0);
    const SaleSku *in_sale = sale && sale->sale->waitlist ? sale_find_sku(sale->sale, sku->sku) : NULL;
    Problem *problem = beyond_offer > 0 && in_sale && !sale_has_ended_for(sale->sale, in_sale, sku, locked->now)
                           ? sale_check_waitlist(locked->arena, sku, in_sale)
                           : NULL;
    return problem ? problem : sale_check_stock(locked->arena, sku, beyond_offer);
}

/* A buyer hears of the most lasting obstacle first. */
static Problem *check_lines(const struct locked_stock *locked, const HoldStock *request) {
    static Problem *(*const checks[])(const struct locked_stock *, const HoldStock *, const Line *) = {
        check_exists, check_currency, check_on_sale, check_buyer, check_allowance, check_available};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        EACH_IN (line, request, lines) {
            Problem *problem = checks[i](locked, request, line);
            if (problem) {
                problem->sku = line->sku;
                return problem;
            }
        }
    }
    return NULL;
}

static StockHeld *describe_hold(const struct locked_stock *locked, const HoldStock *request) {
    StockHeld *held =
        PB_NEW(locked->arena, StockHeld, .order_id = request->order_id, .replaces = request->replaces,
               .n_lines = request->n_lines, .lines = arena_alloc(locked->arena, request->n_lines * sizeof(Line *)));
    for (size_t i = 0; i < request->n_lines; i++) {
        const Line *line = request->lines[i];
        const Sku *sku = sku_of(locked, line);
        held->lines[i] = PB_NEW(locked->arena, Line, .sku = sku->sku, .title = sku->title,
                                .unit_price = line->has_own_price ? line->unit_price : sku->price,
                                .quantity = line->quantity, .seller = sku->seller);
        held->currency = *request->currency ? request->currency : sku->currency;
        held->has_buyer_rules |= sku_has_buyer_rules(sku) || sku->sales;
        held->uses_default_window |= sku->pay_window == 0;
        if (sku->pay_window && (!held->pay_window || sku->pay_window < held->pay_window))
            held->pay_window = sku->pay_window;
    }
    return held;
}

static Problem *check_price(struct arena *arena, const HoldStock *request, const StockHeld *held) {
    int64_t subtotal = 0;
    if (!lines_subtotal(held->lines, held->n_lines, &subtotal))
        return problem_in_field(arena, "lines", "come to more than the largest amount, 2^53 - 1");
    if (request->expectation_case == HOLD_STOCK__EXPECTATION__NOT_SET || request->expected_subtotal == subtotal)
        return NULL;
    Problem *problem = PROBLEM(arena, PRICE_CHANGED, "The total is not the expected one.");
    problem->total = subtotal;
    return problem;
}

static void add_hold(struct locked_stock *locked, uint64_t order_id, const char *buyer, const Line *line,
                     enum hold_state state, struct holder holder) {
    const bool counted = state == HOLD_HELD && sku_has_buyer_rules(sku_of(locked, line));
    stock_add_hold(locked, &(struct hold){order_id, line->sku, buyer, line->quantity, .state = state,
                                          .counted = counted, .change = HOLD_NEW, .holder = holder});
}

static void hold_line(struct locked_stock *locked, const HoldStock *request, const Line *line) {
    struct stock *stock = stock_of_sku(locked, line->sku);
    struct entry *offer = offer_for_line(locked, request, line->sku);
    add_hold(locked, request->order_id, request->buyer, line, HOLD_HELD,
             offer ? offer->holder : holder_in(sale_of_line(locked, request, line), request));
    if (offer) {
        Entry next = *offer->entry;
        next.status = ENTRY__STATUS__ORDERED;
        next.order_id = request->order_id;
        entry_change(locked, offer, next);
    }
    stock_move_units(stock, &stock->sku->available, &stock->sku->reserved, line->quantity);
}

struct hold_outcome stock_hold(struct locked_stock *locked, const HoldStock *request) {
    if (holds_of_order(locked, request->order_id))
        return (struct hold_outcome){0};
    Problem *refusal = check_lines(locked, request);
    StockHeld *held = refusal ? NULL : describe_hold(locked, request);
    if (held)
        refusal = check_price(locked->arena, request, held);
    if (refusal) {
        offers_unclaim(locked, request);
        return (struct hold_outcome){.refusal = refusal};
    }
    EACH_IN (line, request, lines)
        hold_line(locked, request, line);
    return (struct hold_outcome){.held = held};
}

static bool is_consistent(const struct locked_stock *locked, const SettleStock *settlement) {
    EACH_IN (line, settlement, lines) {
        const struct hold *hold = hold_of_line(locked, settlement->order_id, line->sku);
        if (hold && (hold->quantity != line->quantity || !stock_of_sku(locked, line->sku)) &&
            hold->state != HOLD_RELEASED)
            return false;
        if (settlement->sold ? !hold || hold->state == HOLD_RELEASED : hold && hold->state == HOLD_SOLD)
            return false;
    }
    return true;
}

static void settle_hold(struct locked_stock *locked, struct hold *hold, const SettleStock *settlement,
                        int64_t restocked) {
    struct stock *stock = stock_of_sku(locked, hold->sku);
    const bool sold = settlement->sold;
    Sku *sku = stock->sku;
    const struct hold before = *hold;
    if (hold->state == HOLD_HELD) {
        stock_move_units(stock, &sku->reserved, sold ? &sku->sold : &sku->available, hold->quantity);
        hold->state = sold ? HOLD_SOLD : HOLD_RELEASED;
        hold->counted = hold->counted && sold;
        entry_follow_hold(locked, hold, settlement->cause);
        if (!sold && settlement->cause != SETTLE_STOCK__CAUSE__ABANDONED)
            hold->holder = (struct holder){0};
    }
    if (sold && restocked > hold->restocked) {
        sku->tracked -= hold->is_tracked ? restocked - hold->restocked : 0;
        stock_move_units(stock, &sku->sold, &sku->available, restocked - hold->restocked);
        hold->restocked = restocked;
    }
    if (hold->change == HOLD_UNCHANGED && (hold->state != before.state || hold->restocked != before.restocked))
        hold->change = HOLD_CHANGED;
}

bool stock_settle(struct locked_stock *locked, const SettleStock *settlement) {
    if (!is_consistent(locked, settlement))
        return false;
    EACH_IN (line, settlement, lines) {
        struct hold *hold = hold_of_line(locked, settlement->order_id, line->sku);
        if (!hold) /* the release overtook its hold, which must now find this and do nothing */
            add_hold(locked, settlement->order_id, settlement->buyer, line, HOLD_RELEASED, (struct holder){0});
        else if (hold->state != HOLD_RELEASED)
            settle_hold(locked, hold, settlement, line->restocked);
        if (hold && hold->state == HOLD_SOLD && settlement->tells_parcels)
            stock_track(locked, hold, settlement, line->returned);
    }
    return true;
}

bool stock_restore_holds(struct locked_stock *locked, const SettleStock *order) {
    EACH_IN (line, order, lines)
        if (!stock_of_sku(locked, line->sku))
            return false;
    EACH_IN (line, order, lines) {
        struct stock *stock = stock_of_sku(locked, line->sku);
        struct hold *hold = hold_of_line(locked, order->order_id, line->sku);
        if (hold && (hold->state != HOLD_RELEASED || hold->quantity != line->quantity))
            continue;
        if (hold) {
            hold->state = HOLD_HELD;
            hold->counted = sku_has_buyer_rules(stock->sku);
            hold->change = hold->change == HOLD_NEW ? HOLD_NEW : HOLD_CHANGED;
        } else {
            add_hold(locked, order->order_id, order->buyer, line, HOLD_HELD, (struct holder){0});
        }
        stock->is_short = true;
        stock_move_units(stock, &stock->sku->available, &stock->sku->reserved, line->quantity);
    }
    return true;
}

Problem *stock_adjust(struct arena *arena, struct stock *stock, int64_t delta) {
    Sku *sku = stock->sku;
    if (delta < -sku->available) {
        Problem *problem = PROBLEM(arena, INSUFFICIENT_STOCK, "%s has %" PRId64 " available; no more can be removed.",
                                   sku->sku, sku->available);
        problem->sku = sku->sku;
        return problem;
    }
    if (delta > MAX_STOCK - stock_total(sku))
        return problem_in_field(arena, "delta", "would take the stock past %" PRId64, MAX_STOCK);
    sku->available += delta;
    stock_recount(stock);
    return NULL;
}
