/* Entering a waitlist, and leaving it. */
#include "common/domain/catalog.h"
#include "common/domain/limits.h"
#include "common/domain/problem.h"
#include "services/inventory/rules/sales.h"

#include <inttypes.h>
#include <string.h>

static void count(struct locked_stock *locked, const Sale *sale, const Entry *entry, int64_t sign) {
    SaleSku *in_sale = sale_find_sku(sale, entry->sku);
    EntryCounts *counts = in_sale->entries;
    int64_t *const by_status[] = {
        [ENTRY__STATUS__WAITING] = &counts->waiting,     [ENTRY__STATUS__OFFERED] = &counts->offered,
        [ENTRY__STATUS__ORDERED] = &counts->ordered,     [ENTRY__STATUS__LAPSED] = &counts->lapsed,
        [ENTRY__STATUS__WITHDRAWN] = &counts->withdrawn, [ENTRY__STATUS__CLOSED] = &counts->closed};
    g_assert(by_status[entry->status]);
    *by_status[entry->status] += sign;
    counts->paid += sign * entry->paid;
    if (entry->status == ENTRY__STATUS__WAITING) {
        while (in_sale->n_waiting_by_quantity < (size_t)entry->quantity)
            PB_ADD(locked->arena, in_sale, waiting_by_quantity, 0);
        in_sale->waiting_by_quantity[entry->quantity - 1] += sign;
    } else if (entry->status == ENTRY__STATUS__OFFERED) {
        struct stock *stock = stock_of_sku(locked, entry->sku);
        stock_move_units(stock, &stock->sku->available, &stock->sku->reserved, sign * entry->quantity);
    }
}

void entry_change(struct locked_stock *locked, struct entry *entry, Entry next) {
    Sale *sale = entry->sale->sale;
    if (entry->entry->status != ENTRY__STATUS__NO_STATUS)
        count(locked, sale, entry->entry, -1);
    *entry->entry = next;
    entry->entry->revision = ++sale->version;
    count(locked, sale, entry->entry, 1);
    if (next.status == ENTRY__STATUS__OFFERED && (!sale->next_lapse_at || next.lapses_at < sale->next_lapse_at))
        sale->next_lapse_at = next.lapses_at;
    entry->changed = entry->sale->changed = true;
}

static Problem *check_open(const struct locked_stock *locked, const Sale *sale, const PutEntry *request) {
    struct arena *arena = locked->arena;
    const SaleSku *in_sale = sale_find_sku(sale, request->sku);
    const Sku *sku = in_sale ? stock_of_sku(locked, request->sku)->sku : NULL;
    if (locked->now < sale->hidden_until)
        return no_such_sale(arena, sale->sale);
    if (!sale->waitlist)
        return PROBLEM(arena, NOT_ON_SALE, "This sale has no waitlist.");
    if (!sku || in_sale->is_removed || sku->hidden)
        return PROBLEM(arena, UNKNOWN_SKU, "This sale has no SKU %s.", request->sku);
    if (sale_has_ended_for(sale, in_sale, sku, locked->now))
        return PROBLEM(arena, NOT_ON_SALE, "This sale has ended.");
    if (locked->now < sale->waitlist->opens_at)
        return PROBLEM(arena, NOT_ON_SALE, "The waitlist opens at %s.", time_format(sale->waitlist->opens_at).text);
    if (sku->limit_per_buyer && request->quantity > sku->limit_per_buyer)
        return PROBLEM(arena, LIMIT_EXCEEDED, "A buyer may have %" PRId64 " of %s.", sku->limit_per_buyer, sku->sku);
    return NULL;
}

static bool is_repeat(const Entry *entry, const PutEntry *request) {
    return entry->status >= ENTRY__STATUS__WAITING && entry->status <= ENTRY__STATUS__ORDERED &&
           strcmp(entry->sku, request->sku) == 0 && entry->quantity == request->quantity;
}

static int64_t place_of(struct locked_stock *locked, struct sale *sale, const char *name, bool was_struck) {
    if (sale->sale->drawn_at || was_struck)
        return FIRST_LATE_PLACE + sale->sale->version;
    if (!sale->seed)
        sale->seed = hmac_new(locked->arena, sale->sale->seed);
    return draw_place(sale->seed, name);
}

Problem *entry_put(struct locked_stock *locked, struct sale *sale, const PutEntry *request, struct entry **entry,
                   bool *is_new) {
    struct arena *arena = locked->arena;
    const char *name = sale_holder_name(request->buyer, request->shopper);
    const struct holder holder = holder_named(sale->sale->id, name);
    *entry = entry_of_holder(locked, holder);
    Entry *earlier = *entry ? (*entry)->entry : PB_NEW(arena, Entry);
    if (is_repeat(earlier, request))
        return NULL;

    Problem *problem = check_open(locked, sale->sale, request);
    if (!problem)
        problem = sale_check_shopper(arena, sale->sale->required_group, request->shopper);
    const bool gives_up_offer = earlier->status == ENTRY__STATUS__OFFERED;
    earlier->attempts += gives_up_offer;
    if (!problem)
        problem = allowance_check(arena, sale->sale, allowance_of(locked, sale->sale, holder), request->quantity);
    if (!problem && !*entry && sale_entry_count(sale->sale) >= MAX_ENTRIES_PER_SALE)
        problem = PROBLEM(arena, SOLD_OUT, "The waitlist is full.");
    if (problem) {
        earlier->attempts -= gives_up_offer;
        return problem;
    }
    *is_new = earlier->status != ENTRY__STATUS__WAITING && !gives_up_offer;
    if (!*entry)
        *entry = stock_add_entry(locked, holder, earlier);
    entry_change(locked, *entry,
                 *PB_NEW(arena, Entry, .status = ENTRY__STATUS__WAITING, .sku = request->sku,
                         .quantity = request->quantity, .buyer = request->buyer,
                         .person = name == request->buyer ? "" : name, .created_at = locked->now,
                         .place = place_of(locked, sale, name, earlier->was_struck), .attempts = earlier->attempts,
                         .was_struck = earlier->was_struck));
    return NULL;
}

static bool is_live(const Entry *entry) {
    return entry->status == ENTRY__STATUS__WAITING || entry->status == ENTRY__STATUS__OFFERED;
}

Problem *entry_withdraw(struct locked_stock *locked, struct entry *entry, bool is_strike) {
    Entry next = *entry->entry;
    if (next.status == ENTRY__STATUS__ORDERED)
        return PROBLEM(locked->arena, ILLEGAL_TRANSITION, "The entry has become an order. Cancel that instead.");
    if (!is_live(&next) && (next.was_struck || !is_strike))
        return NULL;
    next.attempts += next.status == ENTRY__STATUS__OFFERED && !is_strike;
    next.was_struck |= is_strike;
    next.status = is_live(&next) ? ENTRY__STATUS__WITHDRAWN : next.status;
    entry_change(locked, entry, next);
    return NULL;
}

bool entry_erase(struct locked_stock *locked, struct entry *entry) {
    Entry next = *entry->entry;
    if (!*next.buyer)
        return false;
    next.buyer = next.person = "";
    next.status = is_live(&next) ? ENTRY__STATUS__WITHDRAWN : next.status;
    entry_change(locked, entry, next);
    return true;
}
