/* Free units go to those who wait, as offers: holds without an order. */
#include "services/inventory/rules/sales.h"

#include <inttypes.h>
#include <string.h>

/* A pace may be caught up on for this long, which is a little more than the timed lane pauses. */
enum { PACE_SLACK_MS = 250 };

static int64_t opening_of(const Sale *sale, const Sku *sku) {
    return MAX(sale->starts_at, sku->sale_starts_at);
}

static bool is_interrupted(const Sale *sale, const Sku *sku, int64_t now) {
    return sku->paused || sku->hidden || now < MAX(opening_of(sale, sku), sale->hidden_until);
}

void sale_catch_up(struct locked_stock *locked, struct sale *stored) {
    Sale *sale = stored->sale;
    if (sale->waitlist && !sale->drawn_at && locked->now >= sale->starts_at) {
        sale->drawn_at = locked->now;
        sale->version++;
        stored->changed = true;
    }
    EACH_IN (in_sale, sale, stock) {
        const struct stock *stock = in_sale->entries->offered ? stock_of_sku(locked, in_sale->sku) : NULL;
        if (stock && is_interrupted(sale, stock->sku, locked->now)) {
            in_sale->interrupted_at = locked->now;
            stored->changed = true;
        }
    }
}

/* NULL unless it is at hand, and an entry waits that its free units could fill. */
static const Sku *fillable_sku(const struct locked_stock *locked, const Sale *sale, const SaleSku *in_sale) {
    const int64_t least = sale->waitlist ? sale_least_waiting(in_sale) : 0;
    const struct stock *stock = least ? stock_of_sku(locked, in_sale->sku) : NULL;
    return stock && least <= stock->sku->available && !sale_has_ended_for(sale, in_sale, stock->sku, locked->now)
               ? stock->sku
               : NULL;
}

int64_t sale_offerable_units(const struct locked_stock *locked, const Sale *sale, const SaleSku *in_sale) {
    const Sku *sku = fillable_sku(locked, sale, in_sale);
    return sku && !is_interrupted(sale, sku, locked->now) ? sku->available : 0;
}

bool sale_has_all_skus(const struct locked_stock *locked, const Sale *sale) {
    EACH_IN (in_sale, sale, stock)
        if (!stock_of_sku(locked, in_sale->sku))
            return false;
    return true;
}

static int64_t next_offer_microseconds(const Sale *sale, int64_t now) {
    return MAX(sale->next_offer_microseconds, 1000 * MAX(now - PACE_SLACK_MS, sale->starts_at));
}

static int64_t offer_interval_microseconds(const Sale *sale) {
    return sale->waitlist->offers_per_second ? (G_USEC_PER_SEC - 1) / sale->waitlist->offers_per_second + 1 : 0;
}

int64_t sale_offers_allowed(const struct locked_stock *locked, const Sale *sale, int64_t most) {
    if (!sale->waitlist || !sale->waitlist->offers_per_second)
        return sale->waitlist ? most : 0;
    const int64_t elapsed = 1000 * locked->now - next_offer_microseconds(sale, locked->now);
    /* The SKUs share the pace, and must take it in the entries' order. */
    return elapsed < 0 || !sale_has_all_skus(locked, sale) ? 0
                                                           : MIN(1 + elapsed / offer_interval_microseconds(sale), most);
}

static void begin_window(const Sale *sale, Entry *entry, int64_t now) {
    entry->status = ENTRY__STATUS__OFFERED;
    entry->offer_expires_at = now + sale->waitlist->offer_window;
    if (sale->ends_at)
        entry->offer_expires_at = MIN(entry->offer_expires_at, sale->ends_at);
    entry->lapses_at = entry->offer_expires_at;
    entry->claims = 0;
}

void entry_offer(struct locked_stock *locked, struct entry *entry) {
    Sale *sale = entry->sale->sale;
    Entry next = *entry->entry;
    if (next.quantity > stock_of_sku(locked, next.sku)->sku->available)
        return;
    /* The limit may have been lowered, or the buyer have ordered something else. */
    const struct allowance allowance = allowance_of(locked, sale, entry->holder);
    if (allowance.units == 0 || !allowance.has_attempts) {
        next.status = ENTRY__STATUS__CLOSED;
    } else {
        next.quantity = MIN(next.quantity, allowance.units);
        next.offered_at = locked->now;
        begin_window(sale, &next, locked->now);
        sale->next_offer_microseconds = next_offer_microseconds(sale, locked->now) + offer_interval_microseconds(sale);
    }
    entry_change(locked, entry, next);
}

void entry_lapse(struct locked_stock *locked, struct entry *entry) {
    const Sale *sale = entry->sale->sale;
    Entry next = *entry->entry;
    const SaleSku *in_sale = sale_find_sku(sale, next.sku);
    if (!sale->waitlist || sale_has_ended_for(sale, in_sale, stock_of_sku(locked, next.sku)->sku, locked->now)) {
        next.status = ENTRY__STATUS__CLOSED;
    } else if (in_sale->interrupted_at > next.offer_expires_at - sale->waitlist->offer_window) {
        begin_window(sale, &next, locked->now); /* the buyer has not had a whole one */
    } else {
        next.status = ENTRY__STATUS__LAPSED;
        next.attempts++;
    }
    entry_change(locked, entry, next);
}

static int64_t earlier_of(int64_t first, int64_t second) {
    return first && second ? MIN(first, second) : first + second;
}

void sale_plan(const struct locked_stock *locked, struct sale *stored) {
    Sale *sale = stored->sale;
    int64_t due_at = earlier_of(sale->next_lapse_at, sale->waitlist && !sale->drawn_at ? sale->starts_at : 0);
    EACH_IN (in_sale, sale, stock) {
        const Sku *sku = fillable_sku(locked, sale, in_sale);
        const int64_t paced_at = MAX(sale->next_offer_microseconds / 1000, locked->now);
        if (sku && !sku->paused && !sku->hidden)
            due_at = earlier_of(due_at, MAX(MAX(opening_of(sale, sku), sale->hidden_until), paced_at));
    }
    /* One that is overdue stays so until it is served, which the metric shows. */
    if (!sale_has_all_skus(locked, sale) || (!stored->was_served && sale->due_at <= locked->now))
        due_at = earlier_of(due_at, sale->due_at);
    stored->changed |= due_at != sale->due_at;
    sale->due_at = due_at;
}

static struct entry *standing_offer(const struct locked_stock *locked, const HoldStock *request, const char *sku) {
    const struct stock *stock = stock_of_sku(locked, sku);
    const SaleWindows *sales = stock && locked->entries.count ? stock->sku->sales : NULL;
    for (size_t i = 0; sales && i < sales->n_windows; i++) {
        struct entry *entry = entry_of_holder(
            locked, holder_named(sales->windows[i]->sale_id, sale_holder_name(request->buyer, request->shopper)));
        if (entry && entry->entry->status == ENTRY__STATUS__OFFERED && strcmp(entry->entry->sku, sku) == 0)
            return entry;
    }
    return NULL;
}

int64_t hold_request_time(const struct locked_stock *locked, const HoldStock *request) {
    return request->accepted_at ? MIN(request->accepted_at, locked->now) : locked->now;
}

struct entry *offer_for_line(const struct locked_stock *locked, const HoldStock *request, const char *sku) {
    struct entry *offer = standing_offer(locked, request, sku);
    return offer && hold_request_time(locked, request) < offer->entry->offer_expires_at ? offer : NULL;
}

void offers_claim(struct locked_stock *locked, const HoldStock *request, int64_t timeout) {
    EACH_IN (line, request, lines) {
        struct entry *offer = offer_for_line(locked, request, line->sku);
        if (!offer)
            continue;
        Entry next = *offer->entry;
        next.claims++;
        next.lapses_at = MAX(next.lapses_at, hold_request_time(locked, request) + timeout);
        entry_change(locked, offer, next);
    }
}

void offers_unclaim(struct locked_stock *locked, const HoldStock *request) {
    EACH_IN (line, request, lines) {
        struct entry *offer = standing_offer(locked, request, line->sku);
        if (!offer || !offer->entry->claims)
            continue;
        Entry next = *offer->entry;
        if (--next.claims == 0)
            next.lapses_at = next.offer_expires_at;
        entry_change(locked, offer, next);
    }
}

void entry_follow_hold(struct locked_stock *locked, const struct hold *hold, SettleStock__Cause cause) {
    struct entry *entry = hold->holder.sale_id ? entry_of_holder(locked, hold->holder) : NULL;
    if (!entry || entry->entry->status != ENTRY__STATUS__ORDERED || entry->entry->order_id != hold->order_id ||
        strcmp(entry->entry->sku, hold->sku) != 0)
        return;
    Entry next = *entry->entry;
    if (hold->state == HOLD_SOLD) {
        next.paid = true;
    } else if (cause != SETTLE_STOCK__CAUSE__REFUSED) {
        next.status = cause == SETTLE_STOCK__CAUSE__ABANDONED ? ENTRY__STATUS__LAPSED : ENTRY__STATUS__WITHDRAWN;
    } else {
        next.status = ENTRY__STATUS__OFFERED;
        next.quantity = MIN(next.quantity, stock_of_sku(locked, hold->sku)->sku->available);
        next.order_id = 0;
        next.claims = 0;
        next.lapses_at = next.offer_expires_at;
    }
    entry_change(locked, entry, next);
}
