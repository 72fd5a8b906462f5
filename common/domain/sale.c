#include "common/domain/sale.h"

#include "common/domain/problem.h"

#include <inttypes.h>

const SaleWindow *sale_of_sku(const Sku *sku, int64_t now) {
    const SaleWindow *found = NULL;
    for (size_t i = 0; sku->sales && i < sku->sales->n_windows && (!found || (found->ends_at && found->ends_at <= now));
         i++)
        found = sku->sales->windows[i];
    return found;
}

bool sku_is_hidden(const Sku *sku, int64_t now) {
    const SaleWindow *window = sale_of_sku(sku, now);
    return sku->hidden || (window && now < window->hidden_until);
}

static bool is_in_group(const Shopper *shopper, const char *group) {
    for (size_t i = 0; shopper && i < shopper->n_groups; i++)
        if (strcmp(shopper->groups[i], group) == 0)
            return true;
    return false;
}

Problem *sale_check_shopper(struct arena *arena, const char *required_group, const Shopper *shopper) {
    if (*required_group && !is_in_group(shopper, required_group))
        return PROBLEM(arena, FORBIDDEN, "This sale is only for the group %s.", required_group);
    if (shopper && shopper->counts_by_person && !*shopper->person)
        return PROBLEM(arena, FORBIDDEN, "This sale counts by person, and the request names none.");
    return NULL;
}

static Problem *check_period(struct arena *arena, const Sku *sku, int64_t starts_at, int64_t ends_at, int64_t now) {
    if (ends_at && now >= ends_at)
        return PROBLEM(arena, NOT_ON_SALE, "The sale of %s ended at %s.", sku->sku, time_format(ends_at).text);
    if (now < starts_at)
        return PROBLEM(arena, NOT_ON_SALE, "The sale of %s starts at %s.", sku->sku, time_format(starts_at).text);
    return NULL;
}

Problem *sale_check_open(struct arena *arena, const Sku *sku, const Shopper *shopper, int64_t now) {
    const SaleWindow *window = sale_of_sku(sku, now);
    Problem *problem = check_period(arena, sku, sku->sale_starts_at, sku->sale_ends_at, now);
    if (!problem && window) {
        const bool is_early = window->early_access && is_in_group(shopper, window->early_access->group);
        problem = check_period(arena, sku, is_early ? window->early_access->starts_at : window->starts_at,
                               window->ends_at, now);
    }
    if (!problem && sku->paused)
        problem = PROBLEM(arena, NOT_ON_SALE, "The sale of %s is paused.", sku->sku);
    return problem || !window ? problem : sale_check_shopper(arena, window->required_group, shopper);
}

Problem *sale_check_stock(struct arena *arena, const Sku *sku, int64_t quantity) {
    if (quantity <= sku->available)
        return NULL;
    Problem *problem = sku->available == 0
                           ? PROBLEM(arena, SOLD_OUT, "%s is sold out.", sku->sku)
                           : PROBLEM(arena, SOLD_OUT, "%s has only %" PRId64 " left.", sku->sku, sku->available);
    problem->may_return = quantity <= sku->available + sku->reserved;
    return problem;
}

Problem *sale_check_waitlist(struct arena *arena, const Sku *sku, const SaleSku *in_sale) {
    const int64_t least = in_sale ? sale_least_waiting(in_sale) : 0;
    if (!least || least > sku->available)
        return NULL;
    return PROBLEM(arena, OFFER_REQUIRED,
                   "Others are waiting for %s. Join the waitlist, and order when it is your turn.", sku->sku);
}

SaleSku *sale_find_sku(const Sale *sale, const char *sku) {
    EACH_IN (in_sale, sale, stock)
        if (strcmp(in_sale->sku, sku) == 0)
            return in_sale;
    return NULL;
}

int64_t sale_least_waiting(const SaleSku *in_sale) {
    for (size_t i = 0; i < in_sale->n_waiting_by_quantity; i++)
        if (in_sale->waiting_by_quantity[i] > 0)
            return (int64_t)i + 1;
    return 0;
}

const char *sale_holder_name(const char *buyer, const Shopper *shopper) {
    return shopper && shopper->counts_by_person && *shopper->person ? shopper->person : buyer;
}

int64_t draw_place(struct hmac *seed, const char *holder_name) {
    return (int64_t)(digest_prefix(hmac_of(seed, TEXT_BYTES(holder_name))) >> 4);
}

const char *draw_key_format(struct arena *arena, int64_t place) {
    return arena_printf(arena, "%015" PRIx64, (uint64_t)place);
}

void sale_copy_terms(Sale *to, const Sale *from) {
    to->title = from->title;
    to->skus = from->skus;
    to->n_skus = from->n_skus;
    to->starts_at = from->starts_at;
    to->ends_at = from->ends_at;
    to->limit_case = from->limit_case;
    to->limit_per_buyer = from->limit_per_buyer;
    to->attempts_case = from->attempts_case;
    to->attempts_per_buyer = from->attempts_per_buyer;
    to->hidden_until = from->hidden_until;
    to->required_group = from->required_group;
    to->early_access = from->early_access;
    to->waitlist = from->waitlist;
}

uint64_t sale_fingerprint(struct arena *arena, const Sale *sale) {
    Sale *terms = PB_NEW(arena, Sale, .id = sale->id);
    sale_copy_terms(terms, sale);
    const bytes packed = pb_pack(arena, terms);
    return digest_prefix(digest_of(packed.data, packed.len)) | 1;
}
