#include "tests/simulation/waitlist.h"

#include "tests/simulation/databases.h"

#define HAS_STATUS(entry, name) ((entry) && (entry)->status == ENTRY__STATUS__##name)

struct sale_hold {
    const char *sku, *buyer;
    uint64_t order_id;
    int64_t units;
};

static LIST(Sale *) sales;
static LIST(struct entry_record *) entries;
static LIST(struct sale_hold) holds;
static size_t checked_holds;

static int64_t inventory_now(void) {
    return world.now + database_named("inventory")->skew;
}

static const Sale *sale_of(const char *sku) {
    EACH (sale, sales)
        EACH_IN (name, *sale, skus)
            if (same(name, sku))
                return *sale;
    return NULL;
}

static struct entry_record *find_entry(const Sale *sale, const char *buyer) {
    EACH (record, entries)
        if ((*record)->sale == sale && same((*record)->entry->buyer, buyer))
            return *record;
    return NULL;
}

const struct entry_record *entry_record(const char *sku, const char *buyer) {
    return find_entry(sale_of(sku), buyer);
}

static Sale *find_sale(int64_t id) {
    EACH (sale, sales)
        if ((*sale)->id == id)
            return *sale;
    return NULL;
}

void waitlist_take_sale(const Sale *sale) {
    Sale *earlier = find_sale(sale->id);
    if (!earlier) {
        LIST_ADD(&world.arena, sales, (Sale *)sale);
        return;
    }
    REQUIRE(sale->sale,
            bytes_equal(earlier->seed, sale->seed) && (!earlier->drawn_at || earlier->drawn_at == sale->drawn_at),
            "P8: the draw was run again");
    *earlier = *sale;
}

void waitlist_take_entry(int64_t sale_id, const Entry *entry) {
    struct entry_record *record = find_entry(find_sale(sale_id), entry->buyer);
    note("%s commits the entry of %s for %" PRId64 " of %s as %s, at place %" PRId64, running->name, entry->buyer,
         entry->quantity, entry->sku, pb_enum_name(&entry__status__descriptor, (int)entry->status).text, entry->place);
    if (!record) {
        record = ARENA_NEW(&world.arena, struct entry_record, find_sale(sale_id));
        LIST_ADD(&world.arena, entries, record);
    }
    record->is_newly_offered = HAS_STATUS(entry, OFFERED) && HAS_STATUS(record->entry, WAITING);
    record->was_offered |= HAS_STATUS(entry, OFFERED);
    record->entry = entry;
    record->changed_at = world.now;
}

void waitlist_take_hold(const char *sku, const char *buyer, uint64_t order_id, int64_t units) {
    if (sale_of(sku))
        LIST_ADD(&world.arena, holds, ((struct sale_hold){sku, buyer, order_id, units}));
}

int64_t units_on_offer(const char *sku) {
    int64_t units = 0;
    EACH (record, entries)
        units +=
            HAS_STATUS((*record)->entry, OFFERED) && same((*record)->entry->sku, sku) ? (*record)->entry->quantity : 0;
    return units;
}

static void check_place(const struct entry_record *record) {
    const Sale *sale = record->sale;
    const Entry *entry = record->entry;
    g_autofree char *key =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, sale->seed.data, sale->seed.len, entry->buyer, -1);
    key[15] = '\0';
    if (!sale->drawn_at && !entry->was_struck)
        REQUIRE(entry->sku, entry->place == g_ascii_strtoll(key, NULL, 16), "P8: the place of %s is not by the draw",
                entry->buyer);
    else
        EACH (other, entries)
            REQUIRE(entry->sku, (*other)->sale != sale || !(*other)->before || (*other)->before->place < entry->place,
                    "P8: the late entry of %s is not at the back", entry->buyer);
}

static void check_offer(const Entry *offer) {
    const int64_t free_units = sku_record(offer->sku)->available + offer->quantity;
    EACH (record, entries) {
        const Entry *other = (*record)->entry;
        REQUIRE(offer->sku,
                !HAS_STATUS(other, WAITING) || !same(other->sku, offer->sku) || other->place > offer->place ||
                    other->quantity > free_units,
                "P8: the offer to %s overtook %s", offer->buyer, other->buyer);
    }
}

static void check_hold(const struct sale_hold *hold) {
    const Sale *sale = sale_of(hold->sku);
    const struct entry_record *own = find_entry(sale, hold->buyer);
    const bool had_offer = own && HAS_STATUS(own->before, OFFERED) && same(own->before->sku, hold->sku);
    const int64_t without_offer = hold->units - (had_offer ? own->before->quantity : 0);
    EACH (each, entries) {
        const struct entry_record *record = *each;
        const bool has_waited = HAS_STATUS(record->before, WAITING) && record->before->place == record->entry->place &&
                                (HAS_STATUS(record->entry, WAITING) || record->is_newly_offered);
        REQUIRE(hold->sku,
                !has_waited || !same(record->entry->sku, hold->sku) || record->before->quantity > without_offer,
                "P8: order %" PRIu64 " overtook %s", hold->order_id, record->entry->buyer);
    }
    int64_t owned = 0;
    EACH (other, holds) {
        const struct hold_record *now = g_hash_table_lookup(sku_record(other->sku)->holds, ID_KEY(other->order_id));
        owned += same(other->buyer, hold->buyer) && sale_of(other->sku) == sale ? now->reserved + now->sold : 0;
    }
    REQUIRE(hold->sku, owned <= sale->limit_per_buyer, "%s is over the sale's limit", hold->buyer);
}

void waitlist_check_commit(void) {
    for (; checked_holds < holds.count; checked_holds++)
        check_hold(&holds.at[checked_holds]);
    EACH (record, entries) {
        if (!(*record)->before || (*record)->before->place != (*record)->entry->place)
            check_place(*record);
        if ((*record)->is_newly_offered)
            check_offer((*record)->entry);
    }
    EACH (record, entries) {
        (*record)->before = (*record)->entry;
        (*record)->is_newly_offered = false;
    }
}

void check_refusal_against_offer(const char *sku, const char *buyer, int64_t units, int64_t since, const char *code) {
    const struct entry_record *record = entry_record(sku, buyer);
    const Entry *entry = record ? record->entry : NULL;
    REQUIRE(sku,
            !HAS_STATUS(entry, OFFERED) || !same(entry->sku, sku) || entry->quantity < units ||
                record->changed_at >= since || entry->offer_expires_at < inventory_now() ||
                !(same(code, "sold_out") || same(code, "offer_required")),
            "P8: %s has an offer, and was refused as %s", buyer, code);
}

struct unsettled find_stalled_waitlist(void) {
    EACH (record, entries) {
        const Entry *entry = (*record)->entry;
        const Sale *sale = (*record)->sale;
        const struct sku_record *sku = sku_record(entry->sku);
        if (HAS_STATUS(entry, OFFERED) && entry->lapses_at < inventory_now() - SECONDS(5))
            return (struct unsettled){entry->sku, "P5: an offer does not lapse"};
        if (HAS_STATUS(entry, WAITING) && entry->quantity <= sku->available && !sku->paused &&
            inventory_now() > sale->starts_at && inventory_now() < sale->ends_at &&
            sale->next_offer_microseconds / 1000 < inventory_now() - SECONDS(2))
            return (struct unsettled){entry->sku, "P8: an entry waits beside free units"};
    }
    return (struct unsettled){0};
}
