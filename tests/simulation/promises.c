/* The promises, reckoned from the world's records without the help of the rules under test. */
#include "common/domain/money.h"
#include "tests/simulation/world.h"

#define REQUIRE_OF(order, condition, message)                                                                          \
    REQUIRE(condition, "%s: order %" PRIu64 ", %s", message, (order)->id, status_name((order)->status).text)

static bool is_unpaid(const Order *order) {
    return IS(order, PENDING_PAYMENT) || IS(order, PAYING);
}

static bool counts(const Refund *refund) {
    return !refund->automatic && refund->status != REFUND__STATUS__FAILED;
}

struct tally {
    int64_t shipped, refunded, restocked, share;
};

static struct tally tally_of(const Order *order, const char *sku) {
    struct tally tally = {0};
    EACH_IN (shipment, order, shipments)
        EACH_IN (units, shipment, lines)
            tally.shipped += same(units->sku, sku) ? units->quantity : 0;
    EACH_IN (refund, order, refunds) {
        EACH_IN (units, refund, lines) {
            if (!counts(refund) || !same(units->sku, sku))
                continue;
            tally.refunded += units->quantity;
            tally.share += units->share;
            tally.restocked += refund->restock && refund->status != REFUND__STATUS__PENDING ? units->quantity : 0;
        }
    }
    return tally;
}

static bool is_in_table(Order__Status from, Order__Status to, Order__Status before_refunding) {
    for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++)
        if (transition_of(from, trigger, before_refunding).next == to)
            return true;
    return false;
}

void check_step(const Order *before, const struct decision *decision) {
    const Order *order = decision->order;
    Order__Status status = before->status, before_refunding = before->status_before_refunding;
    int64_t version = before->version;
    EACH (change, decision->status_changes) {
        REQUIRE_OF(order, is_in_table(status, change->to, before_refunding), "P6: a change is not in the table");
        REQUIRE_OF(order, change->version > version && change->cause.source && change->cause.reason,
                   "P6: a history row lacks a cause or a version of its own");
        before_refunding = status;
        status = change->to;
        version = change->version;
    }
    REQUIRE_OF(order, order->status == status && order->version >= version, "P6: a change has no history row");
    REQUIRE_OF(order, !before->accepted_at || order->total == before->total, "the total changed");
    REQUIRE_OF(order,
               !IS(order, CANCELLED) || order->cancel_reason != CANCELLATION__REASON__TIMEOUT ||
                   world.now >= order->expires_at,
               "it timed out early");
    EACH_IN (line, order, lines) {
        const struct tally earlier = tally_of(before, line->sku);
        REQUIRE_OF(order,
                   tally_of(order, line->sku).shipped - earlier.shipped <=
                       line->quantity - MAX(earlier.shipped, earlier.refunded),
                   "units left that had left before, or had been refunded without leaving");
    }
}

static void check_refunds(const Order *order) {
    int64_t promised = 0, returned = 0, shares = 0, units_left = 0;
    bool is_pending = false;
    EACH_IN (refund, order, refunds) {
        promised += counts(refund) ? refund->amount : 0;
        returned += counts(refund) && refund->status == REFUND__STATUS__SUCCEEDED ? refund->amount : 0;
        is_pending |= counts(refund) && refund->status == REFUND__STATUS__PENDING;
    }
    EACH_IN (line, order, lines) {
        const struct tally tally = tally_of(order, line->sku);
        REQUIRE_OF(order, tally.refunded <= line->quantity, "a unit was refunded twice");
        REQUIRE_OF(order, tally.restocked == line->restocked, "P1: restocked units differ from refunded ones");
        shares += tally.share;
        units_left += line->quantity - tally.refunded;
    }
    const int64_t goods = order->subtotal - order->discount;
    REQUIRE_OF(order, promised <= order->total, "P4: refunds exceed the payment");
    REQUIRE_OF(order, returned == order->refunded_total, "P4: refunded_total is not the sum of the refunds");
    REQUIRE_OF(order, units_left ? shares <= goods : shares == goods, "the shares are not what the goods cost");
    const bool is_all = order->total ? promised == order->total : !units_left;
    REQUIRE_OF(order, IS(order, REFUNDED) == (is_all && !is_pending), "refunded must mean that all has gone back");
    REQUIRE_OF(order, IS(order, REFUNDING) == (order->refund_request || (is_all && is_pending)),
               "refunding must mean a request, or all on its way back");
}

void check_order(const struct order_row *row) {
    const Order *order = row->order;
    if (!status_is_accepted(order->status))
        return;
    const bool is_paid = !is_unpaid(order) && !IS(order, CANCELLED);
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
    REQUIRE_OF(order, row->paid_events == is_paid && is_paid == (order->paid_at > 0), "order.paid must come once");
    check_refunds(order);
}

static void check_requests(void) {
    EACH (each, world.requests) {
        struct request *request = *each;
        if (!request->was_read)
            continue;
        SCOPED(arena) arena = {0};
        const Order *order = request->row ? request->row->order : NULL;
        if (request->told != TOLD_REFUSAL || (order && !IS(order, REJECTED))) {
            const struct request_outcome answer = order_answer_request(&arena, order, request->deadline, world.now);
            const unsigned told = answer.order ? TOLD_ORDER : answer.refusal ? TOLD_REFUSAL : TOLD_NOTHING;
            REQUIRE(told != TOLD_NOTHING || world.now < request->deadline, "P3: %s has no answer at its deadline",
                    request->key);
            REQUIRE(!request->told || told == request->told, "P2, P3: the answer to %s changed", request->key);
            request->told = told;
        }
        if (request->made_order && order && status_is_accepted(order->status)) {
            REQUIRE_OF(order, request->told == TOLD_ORDER, "P3: a refused request became an order");
            REQUIRE_OF(order, !request->place->expectation_case || order->total == request->place->expected_total,
                       "the total is not the expected one");
        }
    }
}

static void check_sku(const Sku *sku, int64_t stocked) {
    int64_t unpaid = 0, paid = 0, of_buyer[BUYER_COUNT + 1] = {0}, unpaid_orders_of_buyer[BUYER_COUNT + 1] = {0};
    EACH (row, world.orders) {
        const Order *order = (*row)->order;
        if (!is_unpaid(order) && !order->paid_at)
            continue;
        const int buyer = order->buyer[strlen("buyer")] - '0';
        EACH_IN (line, order, lines) {
            if (!same(line->sku, sku->sku))
                continue;
            *(order->paid_at ? &paid : &unpaid) += line->quantity - line->restocked;
            of_buyer[buyer] += line->quantity - line->restocked;
            unpaid_orders_of_buyer[buyer] += is_unpaid(order);
            REQUIRE_OF(order, !sku->limit_per_buyer || of_buyer[buyer] <= sku->limit_per_buyer, "over the limit");
            REQUIRE_OF(order, !sku->one_unpaid_order || unpaid_orders_of_buyer[buyer] <= 1, "a second unpaid order");
        }
    }
    REQUIRE(sku->available >= 0 && sku->reserved >= 0 && sku->sold >= 0, "P1: a count of %s is negative", sku->sku);
    REQUIRE(sku->available + sku->reserved + sku->sold == stocked, "P1: %s differs from its adjustments", sku->sku);
    REQUIRE(unpaid + paid <= sku->reserved + sku->sold, "P1: %s is oversold", sku->sku);
    if (world.messages_under_way)
        return;
    REQUIRE(sku->sold == paid, "P1: the sold units of %s are not the paid ones", sku->sku);
    REQUIRE(sku->reserved == unpaid, "P5: the holds of %s do not match its unpaid orders", sku->sku);
}

void check_always(void) {
    check_requests();
    for (size_t i = 0; i < SKU_COUNT; i++)
        check_sku(&world.skus[i], world.stocked[i]);
}

static bool is_queued(const char *name) {
    EACH (each, world.queued)
        if (same(*each, name))
            return true;
    return false;
}

static void check_charge(const Order *order, const struct charge *charge) {
    int64_t returned = 0;
    bool is_kept = false, needs_a_person = is_queued(charge->reference);
    EACH (each, world.provider_refunds) {
        const struct provider_refund *refund = *each;
        if (!same(refund->terms->reference, charge->reference))
            continue;
        returned += refund->state.status == REFUND_SUCCEEDED ? refund->terms->amount : 0;
        needs_a_person |= is_queued(refund->terms->id);
        REQUIRE_OF(order, refund->state.status != REFUND_BOUNCED || is_queued(refund->terms->id),
                   "P4: nobody was told of a bounce");
    }
    EACH_IN (payment, order, payments)
        is_kept |= payment->pays_order && same(payment->reference, charge->reference);
    REQUIRE_OF(order, returned <= charge->amount, "P4: the provider returned more than it took");
    if (is_kept)
        REQUIRE_OF(order,
                   charge->amount == order->total && same(charge->currency, order->currency) &&
                       returned == order->refunded_total,
                   "P4: our money differs from the provider's");
    else
        REQUIRE_OF(order, returned == charge->amount || needs_a_person, "P4: a charge was dropped");
}

void check_at_rest(void) {
    GHashTable *keys = arena_table_by_text(&world.arena);
    EACH (row, world.orders) {
        const Order *order = (*row)->order;
        REQUIRE_OF(order, !IS(order, RESERVING) && !is_unpaid(order) && !IS(order, SHIPPED), "P5: a timer was lost");
        REQUIRE_OF(order, IS(order, REJECTED) || g_hash_table_add(keys, (char *)(*row)->key), "P2: a key made two");
        EACH_IN (refund, order, refunds)
            REQUIRE_OF(order, refund->status != REFUND__STATUS__PENDING, "P4: a refund never ends");
        EACH_IN (line, order, lines) {
            const struct tally tally = tally_of(order, line->sku);
            REQUIRE_OF(order,
                       !world.has_shipped_all || !IS(order, COMPLETED) ||
                           tally.shipped + tally.refunded >= line->quantity,
                       "a paid unit can never be shipped");
        }
    }
    EACH (payment, world.provider_payments) {
        const Order *order = world.orders.at[(*payment)->terms->order_id - 1]->order;
        REQUIRE_OF(order, (*payment)->state.status != ATTEMPT_OPEN, "an attempt stays payable for ever");
        EACH (charge, (*payment)->state.charges)
            check_charge(order, charge);
    }
}
