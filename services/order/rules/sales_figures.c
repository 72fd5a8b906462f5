/* What an order adds to the reports. */
#include "services/order/rules/rules.h"

static void add_sale(struct arena *arena, const Order *order, SalesRows *rows) {
    SalesRow *rest = PB_NEW(arena, SalesRow, .at = order->paid_at, .currency = order->currency, .orders = 1,
                            .shipping = order->shipping_fee, .tax = order->tax, .included_tax = order->included_tax);
    EACH_IN (line, order, lines) {
        PB_ADD(arena, rows, data,
               PB_NEW(arena, SalesRow, .at = order->paid_at, .currency = order->currency, .key = line->sku, .orders = 1,
                      .units = line->quantity, .gross = line->unit_price * line->quantity, .discount = line->discount,
                      .tax = line->tax, .included_tax = line->included_tax));
        rest->tax -= line->tax;
        rest->included_tax -= line->included_tax;
    }
    PB_ADD(arena, rows, data, rest);
}

static void add_refund(struct arena *arena, const Order *order, const Refund *refund, SalesRows *rows) {
    int64_t left = refund->amount;
    EACH_IN (units, refund, lines) {
        const int64_t amount = MIN(units->share + units->tax, left);
        PB_ADD(arena, rows, data,
               PB_NEW(arena, SalesRow, .at = refund->ended_at, .currency = order->currency, .key = units->sku,
                      .refunded = amount));
        left -= amount;
    }
    if (left > 0)
        PB_ADD(arena, rows, data,
               PB_NEW(arena, SalesRow, .at = refund->ended_at, .currency = order->currency, .refunded = left));
}

SalesRows *order_sales_figures(struct arena *arena, const Order *order) {
    SalesRows *rows = PB_NEW(arena, SalesRows);
    add_sale(arena, order, rows);
    EACH_IN (refund, order, refunds)
        if (!refund->automatic && refund->status == REFUND__STATUS__SUCCEEDED)
            add_refund(arena, order, refund, rows);
    return rows;
}
