/* Where a line's units are. The counts are never added to: they are worked out afresh from the shipments and the
 * refunds, also for an order that 1.0.0 stored. */
#include "common/domain/lines.h"
#include "common/domain/problem.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

#define EACH_REFUNDED(units, order, line)                                                                              \
    EACH_IN (refund, order, refunds)                                                                                   \
        EACH_IN (units, refund, lines)                                                                                 \
            if (refund_stands(refund) && strcmp((units)->sku, (line)->sku) == 0)

bool refund_stands(const Refund *refund) {
    return !refund->automatic && refund->status != REFUND__STATUS__FAILED;
}

static void add_refunded(struct refunded *sum, const Refund *refund, const Units *units) {
    sum->quantity += units->quantity;
    sum->cancelled += units->cancelled;
    sum->returned += units->returned;
    sum->share += units->share;
    sum->tax += units->tax;
    sum->included_tax += units->included_tax;
    if (refund->restock && refund->status == REFUND__STATUS__PENDING)
        sum->to_restock += units->quantity - units->restocked;
}

struct refunded units_refunded(const Order *order, const Line *line) {
    struct refunded sum = {0};
    EACH_REFUNDED (units, order, line)
        add_refunded(&sum, refund, units);
    return sum;
}

static int64_t units_shipped_by(const Order *order, const Line *line, int64_t time) {
    int64_t shipped = 0;
    EACH_IN (shipment, order, shipments)
        EACH_IN (units, shipment, lines)
            if (shipment->shipped_at <= time && strcmp(units->sku, line->sku) == 0)
                shipped += units->quantity;
    return shipped;
}

/* For units whose origin nobody stated: the only possible reading, or else as much as every reading shares. */
static void infer_origin(Units *units, int64_t quantity, int64_t unsent, int64_t with_buyer) {
    if (quantity <= unsent) {
        units->cancelled += quantity > with_buyer ? quantity : 0;
    } else if (quantity <= with_buyer) {
        units->returned += quantity;
    } else {
        units->cancelled += quantity - with_buyer;
        units->returned += quantity - unsent;
    }
}

/* Gives the refunds of 1.0.0 what they would have been given when they were made. */
static void count_older_refunds(const Order *order, const Line *line) {
    struct refunded earlier = {0};
    EACH_REFUNDED (units, order, line) {
        if (!units->is_counted) {
            const int64_t shipped = units_shipped_by(order, line, refund->created_at), share = units->share;
            const int64_t unsent = MAX(line->quantity - shipped - earlier.quantity + earlier.returned, 0);
            infer_origin(units, units->quantity, unsent, line->quantity - earlier.quantity - unsent);
            units_price(units, line, &earlier);
            units->share = share;
            units->is_counted = true;
        }
        add_refunded(&earlier, refund, units);
    }
}

/* Units that may be either count as cancelled, until more have left or been cancelled than that allows. */
static void count_as_returned(const Order *order, const Line *line, int64_t quantity) {
    EACH_REFUNDED (units, order, line) {
        const int64_t taken = MIN(quantity, units->quantity - units->cancelled - units->returned);
        units->returned += taken;
        quantity -= taken;
    }
}

void line_count_goods(const Order *order, Line *line) {
    count_older_refunds(order, line);
    const struct refunded refunded = units_refunded(order, line);
    const int64_t perhaps_cancelled = refunded.quantity - refunded.returned + line->unrefunded_cancelled;
    line->shipped = units_shipped_by(order, line, INT64_MAX);
    line->cancelled =
        order_has_ended_unpaid(order) ? line->quantity : MIN(perhaps_cancelled, line->quantity - line->shipped);
    const int64_t excess = MAX(perhaps_cancelled - line->cancelled, 0);
    line->returned = MIN(refunded.returned + line->unrefunded_returned + excess, line->shipped);
    line->unsent = line->quantity - line->shipped - line->cancelled;
    count_as_returned(order, line, excess);
}

int64_t units_perhaps_unsent(const Order *order, const Line *line) {
    const struct refunded refunded = units_refunded(order, line);
    return line->unsent +
           MIN(refunded.quantity - refunded.cancelled - refunded.returned, line->shipped - line->returned);
}

Problem *units_take_from_line(struct arena *arena, const Order *order, Line *line, Units *units, Units__Origin origin) {
    const int64_t with_buyer = line->shipped - line->returned, unsent = units_perhaps_unsent(order, line);
    /* First those whose money is still to go. */
    units->returned = origin == UNITS__ORIGIN__UNSENT ? 0 : MIN(units->quantity, line->unrefunded_returned);
    units->cancelled =
        origin == UNITS__ORIGIN__SHIPPED ? 0 : MIN(units->quantity - units->returned, line->unrefunded_cancelled);
    units->restocked = units->returned + units->cancelled;
    units->is_counted = true;
    line->unrefunded_returned -= units->returned;
    line->unrefunded_cancelled -= units->cancelled;

    const int64_t rest = units->quantity - units->restocked;
    if (origin == UNITS__ORIGIN__SHIPPED && rest > with_buyer)
        return PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " of %s have shipped and not come back.",
                       with_buyer, line->sku);
    if (origin == UNITS__ORIGIN__UNSENT && rest > unsent)
        return PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " of %s are unsent.", unsent, line->sku);
    if (origin == UNITS__ORIGIN__NOT_STATED)
        infer_origin(units, rest, line->unsent, with_buyer);
    else
        *(origin == UNITS__ORIGIN__SHIPPED ? &units->returned : &units->cancelled) += rest;
    return NULL;
}

int64_t units_to_restock(const Order *order, const Line *line) {
    return line->cancelled + line->returned - line->restocked - units_refunded(order, line).to_restock;
}

bool order_keep_restocked_units(Order *order, const Refund *failed) {
    bool has_kept = false;
    EACH_IN (units, failed, lines) {
        Line *line = lines_find(order->lines, order->n_lines, units->sku);
        line_count_goods(order, line);
        const int64_t kept = CLAMP(-units_to_restock(order, line), 0, units->quantity);
        line->unrefunded_returned += MIN(kept, units->returned);
        line->unrefunded_cancelled += kept - MIN(kept, units->returned);
        has_kept |= kept > 0;
    }
    return has_kept;
}

bool order_has_unsent_units(const Order *order) {
    EACH_IN (line, order, lines)
        if (line->unsent > 0)
            return true;
    return false;
}

Problem *no_such_line(struct arena *arena, const char *sku) {
    Problem *problem = problem_in_field(arena, "lines", "name %s, which is not in the order", sku);
    problem->sku = sku;
    return problem;
}
