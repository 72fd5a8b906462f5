#include "tests/simulation/promises.h"

#include "common/domain/money.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/provider.h"
#include "tests/simulation/waitlist.h"

static bool counts(const Refund *refund) {
    return !refund->automatic && refund->status != REFUND__STATUS__FAILED;
}

struct units_gone {
    int64_t shipped, refunded, restocked, paid_back;
    int64_t surely_cancelled;
};

static struct units_gone units_gone(const Order *order, const char *sku) {
    struct units_gone gone = {0};
    EACH_IN (shipment, order, shipments)
        EACH_IN (units, shipment, lines)
            gone.shipped += same(units->sku, sku) ? units->quantity : 0;
    EACH_IN (restock, order, restocks)
        EACH_IN (units, restock, lines)
            gone.restocked += same(units->sku, sku) ? units->quantity : 0;
    EACH_IN (refund, order, refunds) {
        EACH_IN (units, refund, lines) {
            if (!counts(refund) || !same(units->sku, sku))
                continue;
            gone.refunded += units->quantity;
            gone.paid_back += units->share + units->tax;
            gone.surely_cancelled += units->cancelled;
            gone.restocked +=
                refund->restock && refund->status != REFUND__STATUS__PENDING ? units->quantity - units->restocked : 0;
        }
    }
    return gone;
}

void check_status_change(const struct order_record *record, const char *new_status) {
    static const char *const legal[] = {">reserving",
                                        "reserving>pending_payment",
                                        "reserving>paid",
                                        "reserving>rejected",
                                        "pending_payment>paying",
                                        "pending_payment>paid",
                                        "pending_payment>cancelled",
                                        "paying>pending_payment",
                                        "paying>paid",
                                        "paying>cancelled",
                                        "paid>shipping",
                                        "shipping>shipped",
                                        "shipped>completed",
                                        "paid>refunding",
                                        "shipping>refunding",
                                        "shipped>refunding",
                                        "completed>refunding",
                                        "refunding>refunded",
                                        "refunding>paid",
                                        "refunding>shipping",
                                        "refunding>shipped",
                                        "refunding>completed",
                                        "paid>completed",
                                        "shipping>completed",
                                        "refunded>refunding",
                                        NULL};
    g_autofree char *change = g_strconcat(record->status, ">", new_status, NULL);
    REQUIRE(record->id, same(record->status, new_status) || g_strv_contains(legal, change), "P6: %s is illegal",
            change);
}

static void check_change(const Order *before, const Order *order) {
    REQUIRE_OF(order, order->version > before->version, "P6: a change has no version of its own");
    REQUIRE_OF(order, !before->accepted_at || order->total == before->total, "the total changed");
    REQUIRE_OF(order,
               order->cancel_reason != CANCELLATION__REASON__TIMEOUT || order->cancel_requested_at >= order->expires_at,
               "it timed out early");
    for (size_t i = 0; i < order->n_lines; i++)
        REQUIRE_OF(order, order->lines[i]->restocked >= before->lines[i]->restocked, "P9: a restock was undone");
}

static void check_key(const struct order_record *record) {
    EACH (other, records.orders)
        REQUIRE(record->id, *other == record || IS((*other)->order, REJECTED) || !same((*other)->key, record->key),
                "P2: order %s has the same key", (*other)->id);
}

static void check_line(const Order *order, const Line *line) {
    const struct units_gone gone = units_gone(order, line->sku);
    REQUIRE_OF(order,
               line->shipped == gone.shipped && line->unsent >= 0 && line->returned <= line->shipped &&
                   line->quantity == line->unsent + line->shipped + line->cancelled,
               "P9: the counts do not add up");
    REQUIRE_OF(order, gone.shipped + gone.surely_cancelled <= line->quantity,
               "P9: a unit left twice, or after it was cancelled");
    REQUIRE_OF(order, gone.refunded <= line->cancelled + line->returned, "P9: a unit was refunded twice");
    REQUIRE_OF(order, gone.restocked == line->restocked && line->restocked <= line->cancelled + line->returned,
               "P9: a unit was restocked twice, or is still the buyer's");
    REQUIRE_OF(order, gone.refunded < line->quantity ? gone.paid_back <= line->total : gone.paid_back == line->total,
               "P9: the refunds of a line are not what was paid for it");
}

static void check_refunds(const Order *order) {
    int64_t promised = 0, returned = 0, units_left = 0, total = order->shipping_fee + order->shipping_tax;
    bool is_pending = false;
    EACH_IN (refund, order, refunds) {
        promised += counts(refund) ? refund->amount - refund->freed : 0;
        returned += counts(refund) && refund->status == REFUND__STATUS__SUCCEEDED ? refund->amount : 0;
        is_pending |= counts(refund) && refund->status == REFUND__STATUS__PENDING;
    }
    EACH_IN (line, order, lines) {
        check_line(order, line);
        total += line->total;
        units_left += line->quantity - units_gone(order, line->sku).refunded;
    }
    REQUIRE_OF(order, total == order->total, "P9: the lines and shipping are not the total");
    bool was_surprised = staff_have_abandoned_a_refund(order->id); /* then the provider will fail one that is pending */
    EACH_IN (refund, order, refunds)
        was_surprised |= refund->outside;
    REQUIRE_OF(order, returned <= order->total && (promised <= order->total || (was_surprised && is_pending)),
               "P4: refunds exceed the payment");
    REQUIRE_OF(order, returned == order->refunded_total, "P4: refunded_total is not the sum of the refunds");
    const bool is_all = order->total ? promised >= order->total : !units_left;
    const bool is_all_due = order->refund_owed && promised + order->refund_owed == order->total;
    const bool is_all_asked = order->refund_request && !order->refund_request->n_lines;
    REQUIRE_OF(order, IS(order, REFUNDED) == (is_all && !is_pending), "refunded must mean that all has gone back");
    REQUIRE_OF(order, IS(order, REFUNDING) == (is_all_asked || is_all_due || (is_all && is_pending)),
               "refunding must mean a request, or all on its way back");
}

void check_order(const struct order_record *record, const Order *before) {
    const Order *order = record->order;
    REQUIRE_OF(order, record->unrecorded_changes == 0, "P6: a change of status has no row in the history");
    if (before)
        check_change(before, order);
    if (IS(order, RESERVING))
        check_key(record);
    if (IS(order, RESERVING) || IS(order, REJECTED))
        return;
    const bool is_paid = !IS_UNPAID(order) && !IS(order, CANCELLED);
    int64_t subtotal = 0, kept = 0;
    EACH_IN (line, order, lines)
        subtotal += line->unit_price * line->quantity;
    EACH_IN (payment, order, payments)
        kept += payment->pays_order ? payment->amount : 0;
    REQUIRE_OF(order,
               order->subtotal == subtotal && order->discount <= subtotal && order->total <= MONEY_MAX &&
                   order->total == subtotal - order->discount + order->shipping_fee + order->tax,
               "the amounts do not add up");
    REQUIRE_OF(order, kept == (is_paid ? order->total : 0), "P4: it keeps other money than its total");
    REQUIRE_OF(order, record->paid_events == is_paid && is_paid == (order->paid_at > 0), "order.paid must come once");
    check_refunds(order);
}

/* The units of a SKU that the order has been promised. */
static struct hold_record units_of(const Order *order, const char *sku) {
    EACH_IN (line, order, lines)
        if (same(line->sku, sku))
            return (struct hold_record){IS_UNPAID(order) ? line->quantity : 0,
                                        order->paid_at ? line->quantity - line->restocked : 0};
    return (struct hold_record){0};
}

static void check_buyers(const struct sku_record *sku) {
    g_autoptr(GHashTable) by_buyer = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    EACH (record, records.orders) {
        const Order *order = (*record)->order;
        const struct hold_record units = units_of(order, sku->sku);
        if (units.reserved + units.sold == 0)
            continue;
        if (!g_hash_table_contains(by_buyer, order->buyer))
            g_hash_table_insert(by_buyer, (char *)order->buyer, g_new0(struct hold_record, 1));
        struct hold_record *theirs = g_hash_table_lookup(by_buyer, order->buyer);
        REQUIRE_OF(order, !sku->one_unpaid_order || !theirs->reserved || !units.reserved, "a second unpaid order");
        theirs->reserved += units.reserved;
        theirs->sold += units.sold;
        REQUIRE_OF(order, !sku->limit_per_buyer || theirs->reserved + theirs->sold <= sku->limit_per_buyer,
                   "its buyer is over the limit");
    }
}

static void check_sku(const struct sku_record *sku) {
    struct hold_record held = {units_on_offer(sku->sku)};
    GHashTableIter each;
    const struct hold_record *hold = NULL;
    for (g_hash_table_iter_init(&each, sku->holds); g_hash_table_iter_next(&each, NULL, (void **)&hold);) {
        held.reserved += hold->reserved;
        held.sold += hold->sold;
    }
    int64_t promised = 0;
    EACH (record, records.orders) {
        const struct hold_record units = units_of((*record)->order, sku->sku);
        promised += units.reserved + units.sold;
    }
    REQUIRE(sku->sku, sku->available >= 0 && sku->reserved >= 0 && sku->sold >= 0, "P1: a count is negative");
    REQUIRE(sku->sku, sku->available + sku->reserved + sku->sold == sku->stocked + sku->shortfall,
            "P1: it differs from its ledger");
    REQUIRE(sku->sku, !sku->shortfall || !sku->available, "P1: it is on sale despite a shortfall");
    REQUIRE(sku->sku, sku->reserved == held.reserved && sku->sold == held.sold, "P1: it differs from its holds");
    REQUIRE(sku->sku, promised + units_on_offer(sku->sku) <= sku->reserved + sku->sold, "P1: it is oversold");
    if (g_str_has_suffix(sku->sku, "-each")) /* these had their rules from the start */
        check_buyers(sku);
}

void check_stock(void) {
    EACH (sku, records.skus)
        check_sku(*sku);
}

/* A restocked unit may have been either cancelled or returned. */
static bool knows_what_has_left(const struct sku_record *sku) {
    int64_t least = 0, most = 0;
    EACH (record, records.orders) {
        EACH_IN (line, (*record)->order, lines) {
            if (!same(line->sku, sku->sku))
                continue;
            least += (*record)->was_damaged ? 0 : line->shipped - MIN(line->restocked, line->shipped);
            most += (*record)->was_damaged ? line->shipped : line->shipped - MAX(0, line->restocked - line->cancelled);
        }
    }
    return least <= sku->gone && sku->gone <= most;
}

struct unsettled find_stranded_units(void) {
    EACH (sku, records.skus) {
        EACH (record, records.orders) {
            const struct hold_record due = units_of((*record)->order, (*sku)->sku);
            const struct hold_record *hold = g_hash_table_lookup((*sku)->holds, ID_KEY((*record)->order->id));
            const struct hold_record held = hold ? *hold : (struct hold_record){0};
            if (!(*record)->was_damaged && (held.reserved != due.reserved || held.sold != due.sold))
                return (struct unsettled){(*record)->id, "P5: its hold does not match it"};
        }
        if (!knows_what_has_left(*sku))
            return (struct unsettled){(*sku)->sku, "P9: its units on hand miss a parcel or a return"};
    }
    return find_stalled_waitlist();
}

static bool is_queued(const char *name) {
    EACH (each, records.queued)
        if (same(*each, name))
            return true;
    return false;
}

static const char *fault_of_charge(const Order *order, const struct provider_charge *charge) {
    int64_t returned = 0;
    bool is_kept = false, needs_a_person = is_queued(charge->reference);
    EACH (refund, charge->refunds) {
        returned += same((*refund)->status, "succeeded") ? (*refund)->amount : 0;
        needs_a_person |= is_queued((*refund)->id);
        if (same((*refund)->status, "bounced") && !is_queued((*refund)->id))
            return "P4: nobody was told of a bounce";
    }
    EACH_IN (refund, order, refunds) /* staff may have abandoned one that never reached the provider */
        needs_a_person |= same(refund->reference, charge->reference) && is_queued(refund->id);
    const char *dispute = NULL;
    EACH_IN (each, order, disputes)
        dispute = same(each->reference, charge->reference)
                      ? TEXT("%s", pb_enum_name(&dispute__status__descriptor, (int)each->status).text)
                      : dispute;
    if (g_strcmp0(dispute, charge->dispute) != 0)
        return "P4: the order does not know how its dispute stands";
    EACH_IN (payment, order, payments)
        is_kept |= payment->pays_order && same(payment->reference, charge->reference);
    if (is_kept)
        return charge->amount == order->total && returned == order->refunded_total
                   ? NULL
                   : "P4: our money differs from the provider's";
    return returned == charge->amount || needs_a_person ? NULL : "P4: a charge was dropped";
}

static const char *fault_of_order(const Order *order) {
    if (IS(order, RESERVING) || IS_UNPAID(order) || IS(order, SHIPPED))
        return "P5: a timer was lost";
    EACH_IN (refund, order, refunds)
        if (refund->status == REFUND__STATUS__PENDING)
            return "P4: a refund never ends";
    if (order->paid_at && !IS(order, COMPLETED) && !IS(order, REFUNDED))
        return "P9: a paid order has no way to its end";
    EACH_IN (line, order, lines)
        if (IS(order, COMPLETED) && line->unsent > 0)
            return "P9: a paid unit can never be shipped";
    return NULL;
}

struct unsettled find_unfinished_order(void) {
    EACH (record, records.orders)
        if (fault_of_order((*record)->order))
            return (struct unsettled){(*record)->id, fault_of_order((*record)->order)};
    EACH (payment, provider_payments) {
        const struct order_record *record = order_record((*payment)->order_id);
        if (same((*payment)->status, "pending"))
            return (struct unsettled){record->id, "an attempt stays payable for ever"};
        EACH (charge, (*payment)->charges)
            if (fault_of_charge(record->order, *charge))
                return (struct unsettled){record->id, fault_of_charge(record->order, *charge)};
    }
    return find_stranded_units();
}
