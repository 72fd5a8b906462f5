/* The committed sales and entries, and the promises about them. */
#pragma once

#include "tests/simulation/promises.h"

struct entry_record {
    const Sale *sale;
    const Entry *entry;
    const Entry *before; /* the commit that is being checked; NULL if it is new */
    int64_t changed_at;
    bool was_offered, is_newly_offered;
};

void waitlist_take_sale(const Sale *sale);
void waitlist_take_entry(int64_t sale_id, const Entry *entry);
void waitlist_take_hold(const char *sku, const char *buyer, uint64_t order_id, int64_t units);
/* P8, the draw and the limit, for what was taken since the last time. */
void waitlist_check_commit(void);

/* The buyer's, in the sale of that SKU; or NULL. */
const struct entry_record *entry_record(const char *sku, const char *buyer);
int64_t units_on_offer(const char *sku);
/* A buyer whose offer stood from `since` until now must not be refused for lack of stock. */
void check_refusal_against_offer(const char *sku, const char *buyer, int64_t units, int64_t since, const char *code);
struct unsettled find_stalled_waitlist(void);
