/* What an order costs, line by line. */
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "common/domain/problem.h"
#include "services/order/rules/rules.h"
#include <inttypes.h>

struct charges order_charges(const Order *order) {
    /* Each is at most MONEY_MAX, so MAX_LINES of them cannot overflow. */
    struct charges sum = {order->discount, order->tax + order->shipping_tax};
    EACH_IN (line, order, lines) {
        sum.discount += line->discount;
        sum.tax += line->tax;
    }
    return sum;
}

Problem *order_total_for(struct arena *arena, const Order *order, int64_t subtotal, int64_t *total) {
    const struct charges charges = order_charges(order);
    if (charges.discount > subtotal)
        return problem_in_field(arena, "discount", "is more than the subtotal, %" PRId64, subtotal);
    if (!money_add(subtotal - charges.discount, order->shipping_fee, total))
        return problem_in_field(arena, "shipping_fee", "takes the total past the largest amount, 2^53 - 1");
    if (!money_add(*total, charges.tax, total))
        return problem_in_field(arena, "tax", "takes the total past the largest amount, 2^53 - 1");
    return NULL;
}

static int64_t cost_of(const Line *line) {
    return line->unit_price * line->quantity - line->discount;
}

static Problem *too_much(struct arena *arena, const char *field, int64_t most) {
    return problem_in_field(arena, field, "is more than the %" PRId64 " that it is a part of", most);
}

Problem *order_check_parts(struct arena *arena, const Order *order) {
    int64_t goods = -order->discount, included_tax = 0;
    for (size_t i = 0; i < order->n_lines; i++) {
        const Line *line = order->lines[i];
        if (cost_of(line) < 0)
            return too_much(arena, arena_printf(arena, "lines[%zu].discount", i), line->unit_price * line->quantity);
        if (line->included_tax > cost_of(line))
            return too_much(arena, arena_printf(arena, "lines[%zu].included_tax", i), cost_of(line));
        goods += cost_of(line);
        included_tax += line->included_tax;
    }
    if (order->shipping_included_tax > order->shipping_fee)
        return too_much(arena, "shipping_included_tax", order->shipping_fee);
    const int64_t room = goods > 0 ? MAX(goods - included_tax, 0) : order->shipping_fee - order->shipping_included_tax;
    return order->included_tax > room ? too_much(arena, "included_tax", room) : NULL;
}

/* Running totals are rounded rather than the parts, so that no minor unit is lost or counted twice. */
static int64_t share_between(int64_t amount, int64_t before, int64_t through, int64_t whole) {
    return money_share(amount, through, whole) - money_share(amount, before, whole);
}

void order_spread_amounts(Order *order) {
    int64_t whole = 0, before = 0;
    EACH_IN (line, order, lines)
        whole += cost_of(line);
    const int64_t goods = whole - order->discount;
    const int64_t tax = goods > 0 ? order->tax : 0, included_tax = goods > 0 ? order->included_tax : 0;
    order->tax = order->shipping_tax += order->tax - tax;
    order->included_tax = order->shipping_included_tax += order->included_tax - included_tax;
    order->discount = 0;
    EACH_IN (line, order, lines) {
        const int64_t cost = cost_of(line), through = before + cost;
        order->discount += line->discount += cost - share_between(goods, before, through, whole);
        order->tax += line->tax += share_between(tax, before, through, whole);
        order->included_tax += line->included_tax += share_between(included_tax, before, through, whole);
        line->total = cost_of(line) + line->tax;
        before = through;
    }
    order->has_line_amounts = true;
}

void units_price(Units *units, const Line *line, const struct refunded *earlier) {
    const int64_t through = earlier->quantity + units->quantity;
    /* Below 0 only after an earlier refund has failed. */
    units->share = MAX(money_share(line->total - line->tax, through, line->quantity) - earlier->share, 0);
    units->tax = MAX(money_share(line->tax, through, line->quantity) - earlier->tax, 0);
    units->included_tax = MAX(money_share(line->included_tax, through, line->quantity) - earlier->included_tax, 0);
}
