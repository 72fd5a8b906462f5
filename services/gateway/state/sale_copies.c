#include "services/gateway/state/sale_copies.h"

#include "common/domain/ids.h"
#include "common/domain/routing.h"
#include "common/telemetry/metrics.h"

enum {
    FRESH_MS = 250,   /* which bounds the harm of a lost announcement, and the age of the SKUs' counts */
    CALL_GAP_MS = 20, /* so that a busy sale costs a bounded number of calls */
    CALL_LOST_MS = 1000,
    MAX_COPIES = 256,
    MAX_ENTRIES = MAX_ENTRIES_PER_SALE + MAX_ENTRIES_PER_SALE / 4,
};
#define IDLE_LIFETIME MINUTES(10)

METRIC(calls, INFRASTRUCTURE, "orderly_sale_updates_total",
       "Calls to inventory that brought a copy of a sale up to date.");
METRIC(kept, INFRASTRUCTURE, "orderly_cached_entries", "Waitlist entries in this gateway's memory.");

static guint hash_holder(const void *entry) {
    return (guint)((const struct entry_copy *)entry)->holder;
}

static gboolean is_same_holder(const void *first, const void *second) {
    return ((const struct entry_copy *)first)->holder == ((const struct entry_copy *)second)->holder;
}

static void forget_entries(struct sale_copy *copy) {
    g_hash_table_remove_all(copy->entries);
    arena_drop(&copy->entry_arena);
    for (size_t i = 0; i < G_N_ELEMENTS(copy->waiting); i++)
        ranking_drop(&copy->waiting[i]);
    copy->revision = 0;
    copy->completed = (struct sale_call){0};
}

static void free_copy(void *subject) {
    struct sale_copy *copy = subject;
    forget_entries(copy);
    g_hash_table_unref(copy->entries);
    arena_drop(&copy->arena);
    g_free(copy->name);
    g_free(copy);
}

void sale_copies_init(struct sale_copies *copies, uint64_t *last_call_id) {
    copies->by_key = g_hash_table_new_full(NULL, NULL, NULL, free_copy);
    copies->last_call_id = last_call_id;
}

void sale_copies_drop(struct sale_copies *copies) {
    g_hash_table_unref(copies->by_key);
}

/* Names that are no sale go first, so that they cannot push out a waitlist. */
static bool is_less_useful(const struct sale_copy *copy, const struct sale_copy *other, bool lacks_room_for_entries) {
    const bool is_empty = g_hash_table_size(copy->entries) == 0,
               is_other_empty = g_hash_table_size(other->entries) == 0;
    return is_empty == is_other_empty ? copy->used_at < other->used_at : is_empty != lacks_room_for_entries;
}

static bool forget_one(struct sale_copies *copies) {
    struct sale_copy *copy = NULL, *victim = NULL;
    GHashTableIter each;
    int64_t entries = 0;
    for (g_hash_table_iter_init(&each, copies->by_key); g_hash_table_iter_next(&each, NULL, (void **)&copy);) {
        if (clock_monotonic() - copy->used_at > IDLE_LIFETIME)
            g_hash_table_iter_remove(&each);
        else
            entries += g_hash_table_size(copy->entries);
    }
    metric_set(&kept, 0, entries);
    if (entries <= MAX_ENTRIES && g_hash_table_size(copies->by_key) <= MAX_COPIES)
        return false;
    for (g_hash_table_iter_init(&each, copies->by_key); g_hash_table_iter_next(&each, NULL, (void **)&copy);)
        if (!victim || is_less_useful(copy, victim, entries > MAX_ENTRIES))
            victim = copy;
    return victim && g_hash_table_remove(copies->by_key, ID_KEY(sale_key(victim->name)));
}

void sale_copies_tick(struct sale_copies *copies) {
    while (forget_one(copies)) {
    }
}

static struct sale_copy *find_copy(const struct sale_copies *copies, uint64_t key) {
    return g_hash_table_lookup(copies->by_key, ID_KEY(key));
}

static void put_entry(struct sale_copy *copy, struct entry_copy next) {
    struct entry_copy *entry = g_hash_table_lookup(copy->entries, &next);
    if (!entry) {
        entry = ARENA_NEW(&copy->entry_arena, struct entry_copy, next.holder);
        g_hash_table_add(copy->entries, entry);
    }
    if (entry->status == ENTRY__STATUS__WAITING)
        ranking_remove(&copy->waiting[entry->sku], entry->place);
    *entry = next;
    if (entry->status == ENTRY__STATUS__WAITING)
        ranking_add(&copy->waiting[entry->sku], entry->place);
}

static void take_update(struct sale_copy *copy, const SaleUpdate *update) {
    arena_drop(&copy->arena);
    copy->sale = update->sale ? PB_UNPACK(&copy->arena, Sale, pb_pack(&copy->arena, update->sale)) : NULL;
    copy->clock_lead = update->at - clock_monotonic();
    copy->answered = copy->latest;
    const int64_t sale_id = copy->sale ? copy->sale->id : 0, version = copy->sale ? copy->sale->version : 0;
    if (sale_id != copy->sale_id || update->after != copy->revision) {
        forget_entries(copy);
        copy->announced = version;
    }
    for (size_t i = 0; i < update->n_holders; i++)
        put_entry(copy, (struct entry_copy){update->holders[i], update->places[i], update->expiries[i],
                                            (uint8_t)update->statuses[i], (uint8_t)update->skus[i],
                                            (uint8_t)update->quantities[i]});
    copy->sale_id = sale_id;
    copy->revision = update->through;
    if (copy->revision >= version)
        copy->completed = copy->latest;
    metric_add(&calls, 0, 1);
}

void sale_copies_take_notice(struct sale_copies *copies, const Notice *notice) {
    EACH_IN (announcement, notice, announcements) {
        struct sale_copy *copy =
            announcement->kind == ANNOUNCEMENT__KIND__SALE ? find_copy(copies, announcement->id) : NULL;
        if (copy)
            copy->announced = MAX(copy->announced, announcement->version);
    }
    EACH_IN (answer, notice, answers) {
        struct sale_copy *copy = answer->body_case == ANSWER__BODY_SALE_UPDATE
                                     ? find_copy(copies, sale_key(answer->sale_update->name))
                                     : NULL;
        if (copy && answer->call_id == copy->latest.id && answer->call_id != copy->answered.id)
            take_update(copy, answer->sale_update);
    }
}

bool sale_copies_has(const struct sale_copies *copies, const char *name) {
    return find_copy(copies, sale_key(name));
}

struct sale_need sale_copies_need(const struct sale_copies *copies, const char *name, bool with_entries) {
    const struct sale_copy *copy = find_copy(copies, sale_key(name));
    return (struct sale_need){name, with_entries, clock_monotonic() - FRESH_MS, copy ? copy->announced : 0,
                              *copies->last_call_id};
}

struct sale_need sale_copies_need_latest(const struct sale_copies *copies, const char *name) {
    return (struct sale_need){name, true, INT64_MAX, .after_call = *copies->last_call_id};
}

int64_t sale_copy_now(const struct sale_copy *copy) {
    return clock_monotonic() + copy->clock_lead;
}

static bool is_draw_due(const struct sale_copy *copy) {
    const Sale *sale = copy->sale;
    return sale && sale->waitlist && !sale->drawn_at && sale_copy_now(copy) >= sale->starts_at;
}

static void ask(struct sale_copies *copies, struct bus_client *bus_client, struct sale_copy *copy, bool with_entries) {
    SCOPED(arena) arena = {0};
    FollowSale *request = PB_NEW(&arena, FollowSale, .sale = copy->name, .with_entries = with_entries,
                                 .sale_id = copy->sale_id, .after = copy->revision);
    const void *message = is_draw_due(copy) ? PB_NEW(&arena, DrawSale, .request = request) : (void *)request;
    copy->latest = (struct sale_call){++*copies->last_call_id, clock_monotonic()};
    bus_client_call(bus_client, address_of(message, NULL),
                    pb_choose(PB_NEW(&arena, Item, .call_id = copy->latest.id), message));
}

const struct sale_copy *sale_copies_find(struct sale_copies *copies, struct bus_client *bus_client,
                                         const struct sale_need *need) {
    const uint64_t key = sale_key(need->name);
    struct sale_copy *copy = find_copy(copies, key);
    if (!copy) {
        copy = g_new0(struct sale_copy, 1);
        copy->name = g_strdup(need->name);
        copy->entries = g_hash_table_new(hash_holder, is_same_holder);
        g_hash_table_insert(copies->by_key, ID_KEY(key), copy);
    }
    const int64_t now = copy->used_at = clock_monotonic();
    const struct sale_call basis = need->with_entries ? copy->completed : copy->answered;
    const int64_t version = need->with_entries ? copy->revision : copy->sale ? copy->sale->version : 0;
    const bool is_fresh =
        !is_draw_due(copy) &&
        (basis.id > need->after_call || (basis.id && basis.sent_at >= need->since && version >= need->version));
    const bool is_loading = need->with_entries && copy->completed.id != copy->answered.id;
    const int64_t gap = copy->latest.id != copy->answered.id ? CALL_LOST_MS
                        : is_fresh                           ? FRESH_MS / 2
                        : is_loading                         ? 0
                                                             : CALL_GAP_MS;
    if (!copy->latest.id || now - copy->latest.sent_at >= gap)
        ask(copies, bus_client, copy, need->with_entries || copy->revision > 0);
    return is_fresh ? copy : NULL;
}

void sale_copy_describe(const struct sale_copy *copy, Entry *entry) {
    const Sale *sale = copy->sale;
    size_t sku = 0;
    while (sku < sale->n_stock && strcmp(sale->stock[sku]->sku, entry->sku) != 0)
        sku++;
    if (entry->status != ENTRY__STATUS__OFFERED)
        entry->offer_expires_at = 0;
    if (entry->status != ENTRY__STATUS__WAITING || sku == sale->n_stock)
        return;
    if (sale->stock[sku]->is_closed) {
        entry->status = ENTRY__STATUS__CLOSED;
    } else if (sale->drawn_at) {
        entry->rank_case = ENTRY__RANK_POSITION;
        entry->position = 1 + ranking_count_below(&copy->waiting[sku], (uint64_t)entry->place);
    }
}

Entry *sale_copy_entry(const struct sale_copy *copy, struct arena *arena, const char *holder_name) {
    const struct entry_copy wanted = {digest_prefix(digest_of(holder_name, strlen(holder_name)))};
    const struct entry_copy *found = g_hash_table_lookup(copy->entries, &wanted);
    if (!found)
        return NULL;
    Entry *entry = PB_NEW(arena, Entry, .status = found->status,
                          .sku = arena_text(arena, copy->sale->stock[found->sku]->sku), .quantity = found->quantity,
                          .offer_expires_at = found->offer_expires_at, .place = (int64_t)found->place);
    sale_copy_describe(copy, entry);
    return entry;
}
