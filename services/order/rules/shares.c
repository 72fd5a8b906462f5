#include "common/domain/money.h"
#include "services/order/rules/rules.h"

#include <string.h>

struct sum {
    int64_t quantity, share;
};

static void add_units(struct sum *sum, Units *const *units, size_t count, const Line *line) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(units[i]->sku, line->sku) == 0) {
            sum->quantity += units[i]->quantity;
            sum->share += units[i]->share;
        }
    }
}

static bool keeps_its_share(const Refund *refund) {
    return !refund->automatic && refund->status != REFUND__STATUS__FAILED;
}

static struct sum refunded(const Order *order, const Line *line) {
    struct sum sum = {0};
    EACH_IN (refund, order, refunds)
        if (keeps_its_share(refund))
            add_units(&sum, refund->lines, refund->n_lines, line);
    return sum;
}

int64_t units_shipped(const Order *order, const Line *line) {
    struct sum sum = {0};
    EACH_IN (shipment, order, shipments)
        add_units(&sum, shipment->lines, shipment->n_lines, line);
    return sum.quantity;
}

int64_t units_refunded(const Order *order, const Line *line) {
    return refunded(order, line).quantity;
}

int64_t amount_promised(const Order *order) {
    int64_t amount = 0;
    EACH_IN (refund, order, refunds)
        if (keeps_its_share(refund))
            amount += refund->amount;
    return amount;
}

/* Running totals are rounded rather than the parts, so that no minor unit is lost or counted twice. */
static int64_t paid_for_line(const Order *order, const Line *line) {
    const int64_t goods = order->subtotal - order->discount;
    int64_t before = 0;
    for (size_t i = 0; order->lines[i] != line; i++)
        before += order->lines[i]->unit_price * order->lines[i]->quantity;
    const int64_t through = before + line->unit_price * line->quantity;
    return money_share(goods, through, order->subtotal) - money_share(goods, before, order->subtotal);
}

int64_t share_of_units(const Order *order, const Line *line, int64_t quantity) {
    const struct sum earlier = refunded(order, line);
    const int64_t through = money_share(paid_for_line(order, line), earlier.quantity + quantity, line->quantity);
    return MAX(through - earlier.share, 0); /* below 0 only after an earlier refund has failed */
}
