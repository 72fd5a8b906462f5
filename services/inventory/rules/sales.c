#include "services/inventory/rules/sales.h"
#include "common/domain/catalog.h"
#include "common/domain/limits.h"
#include "common/domain/problem.h"

#include <inttypes.h>
#include <string.h>

/* A SKU remembers an ended sale for as long as its unpaid orders may still settle. */
#define WINDOW_RETENTION (MAX_PAY_WINDOW + DAYS(8))
enum { MAX_WINDOWS = 200, MAX_SKUS_EVER = 2 * MAX_SKUS_PER_SALE };

static int64_t opening_of(int64_t starts_at, const EarlyAccess *early_access) {
    return early_access ? early_access->starts_at : starts_at;
}

static bool overlaps(const SaleWindow *window, const Sale *terms) {
    return (!window->ends_at || opening_of(terms->starts_at, terms->early_access) < window->ends_at) &&
           (!terms->ends_at || opening_of(window->starts_at, window->early_access) < terms->ends_at);
}

static Problem *check_sku(const struct locked_stock *locked, const char *name, const Sale *terms) {
    const struct stock *stock = stock_of_sku(locked, name);
    if (!stock)
        return unknown_sku(locked->arena, name);
    for (size_t i = 0; stock->sku->sales && i < stock->sku->sales->n_windows; i++) {
        const SaleWindow *other = stock->sku->sales->windows[i];
        if (strcmp(other->sale, terms->sale) != 0 && overlaps(other, terms))
            return problem_in_field(locked->arena, "skus", "name %s, which is in the sale %s at that time", name,
                                    other->sale);
        if (i + 1 >= MAX_WINDOWS && other->starts_at > locked->now)
            return problem_in_field(locked->arena, "skus", "name %s, which is in too many sales", name);
    }
    return NULL;
}

Problem *sale_check_terms(const struct locked_stock *locked, const struct sale *stored, const Sale *terms) {
    size_t skus_ever = stored ? stored->sale->n_stock : 0;
    EACH_IN (name, terms, skus) {
        Problem *problem = check_sku(locked, name, terms);
        if (problem) {
            problem->sku = name;
            return problem;
        }
        skus_ever += !stored || !sale_find_sku(stored->sale, name);
    }
    return skus_ever > MAX_SKUS_EVER
               ? problem_in_field(locked->arena, "skus", "have changed too often. Make a new sale")
               : NULL;
}

static int by_start(const void *first, const void *second) {
    const SaleWindow *a = *(SaleWindow *const *)first, *b = *(SaleWindow *const *)second;
    return (a->starts_at > b->starts_at) - (a->starts_at < b->starts_at);
}

/* `window` is NULL to take the SKU out of the sale. */
static void put_window(struct locked_stock *locked, struct stock *stock, int64_t sale_id, SaleWindow *window) {
    SaleWindows *sales = PB_NEW(locked->arena, SaleWindows);
    const SaleWindows *earlier = stock->sku->sales;
    for (size_t i = 0; earlier && i < earlier->n_windows; i++) {
        SaleWindow *other = earlier->windows[i];
        const bool is_old = other->ends_at && other->ends_at < locked->now - WINDOW_RETENTION;
        if (other->sale_id != sale_id && !(window && (is_old || earlier->n_windows - i >= MAX_WINDOWS)))
            PB_ADD(locked->arena, sales, windows, other);
    }
    if (window)
        PB_ADD(locked->arena, sales, windows, window);
    if (sales->n_windows)
        qsort(sales->windows, sales->n_windows, sizeof(SaleWindow *), by_start);
    stock->sku->sales = sales->n_windows ? sales : NULL;
    stock->changed = stock->has_new_windows = true;
}

static void add_counts(EntryCounts *sum, const EntryCounts *part) {
    sum->waiting += part->waiting;
    sum->offered += part->offered;
    sum->ordered += part->ordered;
    sum->paid += part->paid;
    sum->lapsed += part->lapsed;
    sum->withdrawn += part->withdrawn;
    sum->closed += part->closed;
}

static EntryCounts count_entries(const Sale *sale) {
    EntryCounts sum = ENTRY_COUNTS__INIT;
    EACH_IN (in_sale, sale, stock)
        add_counts(&sum, in_sale->entries);
    return sum;
}

int64_t sale_entry_count(const Sale *sale) {
    const EntryCounts sum = count_entries(sale);
    return sum.waiting + sum.offered + sum.ordered + sum.lapsed + sum.withdrawn + sum.closed;
}

void sale_put_terms(struct locked_stock *locked, struct sale *stored, const Sale *terms) {
    struct arena *arena = locked->arena;
    Sale *sale = stored->sale;
    sale_copy_terms(sale, terms);
    EACH_IN (in_sale, sale, stock)
        in_sale->is_removed = true;
    EACH_IN (name, terms, skus) {
        if (!sale_find_sku(sale, name))
            PB_ADD(arena, sale, stock, PB_NEW(arena, SaleSku, .sku = name, .entries = PB_NEW(arena, EntryCounts)));
        sale_find_sku(sale, name)->is_removed = false;
    }
    SaleWindow *window =
        PB_NEW(arena, SaleWindow, .sale_id = sale->id, .sale = sale->sale, .starts_at = sale->starts_at,
               .ends_at = sale->ends_at, .hidden_until = sale->hidden_until, .required_group = sale->required_group,
               .early_access = sale->early_access, .has_entries = sale->waitlist || sale_entry_count(sale) > 0);
    EACH_IN (in_sale, sale, stock)
        put_window(locked, stock_of_sku(locked, in_sale->sku), sale->id, in_sale->is_removed ? NULL : window);
    sale->next_lapse_at = count_entries(sale).offered ? locked->now : 0; /* the new terms may end some offers */
    sale->version++;
    stored->changed = true;
    sale_catch_up(locked, stored);
}

Problem *sale_delete(struct locked_stock *locked, struct sale *stored) {
    Sale *sale = stored->sale;
    const EntryCounts counts = count_entries(sale);
    const bool has_ended = sale->ends_at && sale->ends_at <= locked->now;
    if (counts.offered || (counts.waiting && !has_ended))
        return PROBLEM(locked->arena, ILLEGAL_TRANSITION,
                       "Buyers are waiting in this sale, or hold offers. End it first.");
    EACH_IN (in_sale, sale, stock)
        put_window(locked, stock_of_sku(locked, in_sale->sku), sale->id, NULL);
    sale->is_deleted = stored->changed = true;
    sale->waitlist = NULL;
    sale->version++;
    return NULL;
}

static SaleSku__State state_of(const Sale *sale, const Sku *sku, const SaleSku *in_sale, int64_t now) {
    const int64_t least = sale_least_waiting(in_sale);
    if (sale_has_ended_for(sale, in_sale, sku, now))
        return SALE_SKU__STATE__ENDED;
    if (now < MAX(sale->starts_at, sku->sale_starts_at))
        return SALE_SKU__STATE__UPCOMING;
    if (sku->paused)
        return SALE_SKU__STATE__PAUSED;
    if (sku->available > 0 && (!sale->waitlist || !least || least > sku->available))
        return SALE_SKU__STATE__ON_SALE;
    return sale->waitlist && sku->available + sku->reserved > 0 ? SALE_SKU__STATE__WAITLIST : SALE_SKU__STATE__SOLD_OUT;
}

/* Waiting entries only show as closed. So they keep their places, should stock be added or the sale be extended. */
static void describe_sku(const struct locked_stock *locked, const Sale *sale, SaleSku *in_sale) {
    const Sku *sku = stock_of_sku(locked, in_sale->sku)->sku;
    in_sale->title = sku->title;
    in_sale->price = sku->price;
    in_sale->currency = sku->currency;
    in_sale->available = sku->available;
    in_sale->reserved = sku->reserved;
    in_sale->sold = sku->sold;
    in_sale->is_hidden = sku->hidden;
    in_sale->state = state_of(sale, sku, in_sale, locked->now);
    in_sale->is_closed = in_sale->state == SALE_SKU__STATE__ENDED || !sale->waitlist ||
                         (in_sale->state == SALE_SKU__STATE__SOLD_OUT && sku->sold > 0);
    if (in_sale->is_closed) {
        in_sale->entries->closed += in_sale->entries->waiting;
        in_sale->entries->waiting = 0;
    }
    in_sale->waiting = in_sale->entries->waiting;
    if (!sale->waitlist)
        in_sale->n_waiting_by_quantity = 0;
}

Sale *sale_describe(const struct locked_stock *locked, const Sale *sale) {
    struct arena *arena = locked->arena;
    Sale *shown = PB_UNPACK(arena, Sale, pb_pack(arena, sale));
    EACH_IN (in_sale, shown, stock)
        describe_sku(locked, sale, in_sale);
    const EntryCounts sum = count_entries(shown);
    shown->entries = arena_copy(arena, &sum, sizeof sum);
    shown->seed = BYTES(NULL, 0);
    if (!sale->waitlist && !sale->drawn_at)
        return shown;
    const struct digest commitment = digest_of(sale->seed.data, sale->seed.len);
    shown->draw =
        PB_NEW(arena, Draw, .drawn_at = sale->drawn_at,
               .commitment = hex_encode(arena_alloc(arena, 2 * sizeof commitment + 1), &commitment, sizeof commitment));
    if (sale->drawn_at)
        shown->draw->seed = hex_encode(arena_alloc(arena, 2 * sale->seed.len + 1), sale->seed.data, sale->seed.len);
    return shown;
}

bool sale_has_ended_for(const Sale *sale, const SaleSku *in_sale, const Sku *sku, int64_t now) {
    return in_sale->is_removed || (sale->ends_at && now >= sale->ends_at) ||
           (sku->sale_ends_at && now >= sku->sale_ends_at);
}
