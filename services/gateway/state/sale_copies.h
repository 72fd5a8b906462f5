/* The gateway's copies of sales and of their waitlists, from which it answers polls. A copy follows its sale by
 * asking for the entries that have changed, with one call for all the requests that wait. */
#pragma once

#include "common/domain/limits.h"
#include "common/domain/sale.h"
#include "services/gateway/bus/client.h"
#include "services/gateway/rules/ranking.h"

/* An entry in 32 bytes. */
struct entry_copy {
    uint64_t holder, place;
    int64_t offer_expires_at;
    uint8_t status, sku, quantity;
};

struct sale_copy {
    char *name;
    struct arena arena;
    const Sale *sale;   /* NULL if there is none, or it is not known yet */
    int64_t clock_lead; /* of inventory's clock on our monotonic one */
    int64_t used_at;
    int64_t announced; /* the highest version that was heard of */
    struct sale_call {
        uint64_t id;
        int64_t sent_at;
    } latest, answered, completed; /* `completed` brought the entries up to its sale's version */

    int64_t sale_id, revision; /* of the entries */
    struct arena entry_arena;
    GHashTable *entries;
    struct ranking waiting[2 * MAX_SKUS_PER_SALE]; /* the places, for each SKU */
};

struct sale_copies {
    GHashTable *by_key;
    uint64_t *last_call_id; /* the gateway's */
};

/* How new a copy must be for one request. */
struct sale_need {
    const char *name;
    bool with_entries;
    int64_t since, version;
    uint64_t after_call;
};

void sale_copies_init(struct sale_copies *copies, uint64_t *last_call_id);
void sale_copies_drop(struct sale_copies *copies);
/* Forgets those that nobody asks for, and the least used if there are too many. */
void sale_copies_tick(struct sale_copies *copies);
void sale_copies_take_notice(struct sale_copies *copies, const Notice *notice);

bool sale_copies_has(const struct sale_copies *copies, const char *name);
struct sale_need sale_copies_need(const struct sale_copies *copies, const char *name, bool with_entries);
/* With its entries, from a call that is yet to be made. */
struct sale_need sale_copies_need_latest(const struct sale_copies *copies, const char *name);
/* NULL while the copy is too old; a call is then on its way. It lasts until the next notice or tick. */
const struct sale_copy *sale_copies_find(struct sale_copies *copies, struct bus_client *bus_client,
                                         const struct sale_need *need);

/* By inventory's clock, or a little behind it. */
int64_t sale_copy_now(const struct sale_copy *copy);
/* As its buyer sees it, or NULL. */
Entry *sale_copy_entry(const struct sale_copy *copy, struct arena *arena, const char *holder_name);
/* Gives an entry its position, and closes it if it waits in vain. */
void sale_copy_describe(const struct sale_copy *copy, Entry *entry);
