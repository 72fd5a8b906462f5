#include "common/domain/limits.h"
#include "common/domain/lines.h"
#include "common/domain/problem.h"
#include "services/inventory/rules/stock.h"

#include <inttypes.h>

/* News of a parcel can come after a count that missed its units already. */
static void move(struct locked_stock *locked, struct stock *stock, int64_t at, int64_t units) {
    Sku *sku = stock->sku;
    const bool was_counted = sku->counted_at && at <= sku->counted_at;
    sku->gone -= units;
    if (was_counted) {
        stock->is_short = true;
        sku->available -= units;
    }
    if (was_counted || at > locked->now - MAX_AGE_OF_A_COUNT)
        LIST_ADD(locked->arena, locked->movements, (struct movement){sku, at, units, was_counted});
}

void stock_track(struct locked_stock *locked, struct hold *hold, const SettleStock *settlement, int64_t returned) {
    struct stock *stock = stock_of_sku(locked, hold->sku);
    const struct hold before = *hold;
    stock->sku->tracked += hold->is_tracked ? 0 : hold->quantity - hold->restocked;
    hold->is_tracked = true;
    int64_t shipped = 0;
    EACH_IN (parcel, settlement, parcels) {
        const Line *line = lines_find(parcel->lines, parcel->n_lines, hold->sku);
        shipped = MIN(shipped + (line ? line->quantity : 0), hold->quantity);
        if (shipped > hold->shipped)
            move(locked, stock, parcel->at, hold->shipped - shipped);
        hold->shipped = MAX(hold->shipped, shipped);
    }
    returned = CLAMP(returned, MAX(hold->returned, hold->shipped + hold->restocked - hold->quantity), hold->shipped);
    if (returned > hold->returned)
        move(locked, stock, settlement->at, returned - hold->returned);
    hold->returned = returned;
    if (before.is_tracked && hold->shipped == before.shipped && hold->returned == before.returned)
        return;
    hold->change = hold->change == HOLD_NEW ? HOLD_NEW : HOLD_CHANGED;
    stock_recount(stock);
}

Problem *stock_count(struct arena *arena, struct stock *stock, int64_t on_hand, int64_t counted_at, int64_t since,
                     int64_t now) {
    Sku *sku = stock->sku;
    sku_derive_on_hand(sku);
    if (!sku->count_case)
        return PROBLEM(arena, ON_HAND_UNKNOWN,
                       "Inventory is still learning which sold units of %s have shipped. Try again in a few minutes.",
                       sku->sku);
    if (counted_at > now + MINUTES(1) || counted_at < now - MAX_AGE_OF_A_COUNT)
        return problem_in_field(arena, "counted_at", "must be within the last 7 days");
    if (counted_at < sku->counted_at)
        return problem_in_field(arena, "counted_at", "is before the latest count, at %s",
                                time_format(sku->counted_at).text);
    const int64_t delta = MAX(on_hand + since, 0) - sku->on_hand;
    if (delta > MAX_STOCK - stock_total(sku))
        return problem_in_field(arena, "on_hand", "would take the stock past %" PRId64, MAX_STOCK);
    sku->counted_at = MIN(counted_at, now);
    sku->available += delta;
    stock->is_short = true;
    stock_recount(stock);
    return NULL;
}

Problem *sku_check_new_name(struct arena *arena, const char *name) {
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter != ' ' && (g_unichar_isspace(letter) || !g_unichar_isgraph(letter)))
            return problem_in_field(arena, "sku", "has the character U+%04X, which cannot be seen. Remove it", letter);
    }
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    return g_strcmp0(composed, name) == 0
               ? NULL
               : problem_in_field(arena, "sku", "has an accent apart from its letter. Write it in Unicode's form NFC");
}
