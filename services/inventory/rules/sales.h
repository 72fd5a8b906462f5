/* The rules of sales and their waitlists. They read and change the locked stock, and nothing else. */
#pragma once

#include "common/domain/sale.h"
#include "services/inventory/rules/locked_stock.h"

/* sales.c. These need all of the sale's SKUs, old and new. */

Problem *sale_check_terms(const struct locked_stock *locked, const struct sale *stored, const Sale *terms);
void sale_put_terms(struct locked_stock *locked, struct sale *stored, const Sale *terms);
Problem *sale_delete(struct locked_stock *locked, struct sale *stored);
/* A copy as callers see it: with its SKUs' state, and without a seed that is still secret. */
Sale *sale_describe(const struct locked_stock *locked, const Sale *sale);

int64_t sale_entry_count(const Sale *sale);
bool sale_has_ended_for(const Sale *sale, const SaleSku *in_sale, const Sku *sku, int64_t now);

/* allowance.c */

/* What a buyer may still have in a sale. */
struct allowance {
    int64_t units; /* beside those of an offer; INT64_MAX if there is no limit */
    bool has_attempts;
};
struct allowance allowance_of(const struct locked_stock *locked, const Sale *sale, struct holder holder);
/* limit_exceeded or too_many_attempts, or NULL. */
Problem *allowance_check(struct arena *arena, const Sale *sale, struct allowance allowance, int64_t units);

/* entries.c */

/* The one door for changes to an entry. It keeps the counts, and reserves and frees an offer's units. */
void entry_change(struct locked_stock *locked, struct entry *entry, Entry next);
Problem *entry_put(struct locked_stock *locked, struct sale *sale, const PutEntry *request, struct entry **entry,
                   bool *is_new);
Problem *entry_withdraw(struct locked_stock *locked, struct entry *entry, bool is_strike);
/* False if there was nothing to erase. */
bool entry_erase(struct locked_stock *locked, struct entry *entry);

/* offers.c */

/* Does what the clock asks of a sale that has just been locked: the draw, once. */
void sale_catch_up(struct locked_stock *locked, struct sale *stored);
/* The largest quantity of the SKU that could be offered now, pace aside; 0 if nobody waits for so few. */
int64_t sale_offerable_units(const struct locked_stock *locked, const Sale *sale, const SaleSku *in_sale);
bool sale_has_all_skus(const struct locked_stock *locked, const Sale *sale);
/* How many offers its pace allows now, up to `most`. */
int64_t sale_offers_allowed(const struct locked_stock *locked, const Sale *sale, int64_t most);
/* For each of the foremost waiting entries, in their order. */
void entry_offer(struct locked_stock *locked, struct entry *entry);
/* For an offer whose time is up. */
void entry_lapse(struct locked_stock *locked, struct entry *entry);
/* Sets when the timed lane is next needed. With only some of the SKUs at hand, it can only bring that forward. */
void sale_plan(const struct locked_stock *locked, struct sale *stored);

int64_t hold_request_time(const struct locked_stock *locked, const HoldStock *request);
/* The buyer's offer for that SKU, if the order came in time for it; or NULL. */
struct entry *offer_for_line(const struct locked_stock *locked, const HoldStock *request, const char *sku);
/* Keeps the order's offers from lapsing until it has come, or until the time-out. */
void offers_claim(struct locked_stock *locked, const HoldStock *request, int64_t timeout);
void offers_unclaim(struct locked_stock *locked, const HoldStock *request);
/* Tells the entry whose offer became this hold how it ended. Its units are free again if it was released. */
void entry_follow_hold(struct locked_stock *locked, const struct hold *hold, SettleStock__Cause cause);
