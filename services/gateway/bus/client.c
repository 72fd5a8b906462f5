#include "services/gateway/bus/courier.h"

#include "common/base/random.h"
#include "common/domain/place_deadline.h"
#include "common/domain/problem.h"
#include "common/messaging/mailbox.h"

#include <string.h>

enum {
    SHORTEST_GAP_MICROSECONDS = 1000,
    LONGEST_GAP_MICROSECONDS = 20000,
    GAPS_PER_WAIT = 6,
    CHECK_EVERY_MS = 50,
    FIRST_RESEND_MS = 2000,
    LONGEST_RESEND_MS = 8000,
    MAX_BACKLOG_BYTES = 64 << 20,
};

/* The way to one address. */
struct link {
    const char *address;
    enum channel channel;
    struct envelope_writer open; /* its string is NULL until there is an item */
    int64_t last_sent_at;        /* in microseconds */
    uint64_t sent, failed_through;
    bool is_shut;
    const struct far_clock *clock; /* these two only for a queue */
    const struct backlog *backlog;
};

/* A placement envelope without a receipt. The gateway has no outbox: if it dies, these end as request_expired. */
struct parcel {
    struct envelope_id id;
    const struct link *link;
    GString *packed;
    int64_t resend_at, resends;
};

struct courier {
    const struct bus *bus;
    char name[32];
    struct arena notices;
    GHashTable *links, *parcels;
    size_t backlog_bytes;
    uint64_t generation;
    int64_t next_check_at;
};

static struct mailbox mailbox;

static guint hash_id(const void *id) {
    guint random_end = 0;
    memcpy(&random_end, (const char *)id + ENVELOPE_ID_BYTES - sizeof random_end, sizeof random_end);
    return random_end;
}

static gboolean is_same_id(const void *a, const void *b) {
    return memcmp(a, b, ENVELOPE_ID_BYTES) == 0;
}

static void free_parcel(void *parcel) {
    g_string_free(((struct parcel *)parcel)->packed, TRUE);
    g_free(parcel);
}

static void free_link(void *memory) {
    struct link *link = memory;
    if (link->open.packed)
        g_string_free(link->open.packed, TRUE);
    g_free(link);
}

struct courier *courier_new(const struct bus *bus, struct error *err) {
    struct courier *courier = g_new(struct courier, 1);
    *courier = (struct courier){.bus = bus,
                                .name = "gateway-",
                                .links = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_link),
                                .parcels = g_hash_table_new_full(hash_id, is_same_id, NULL, free_parcel)};
    uint8_t unique[6];
    random_fill(unique, sizeof unique);
    hex_encode(courier->name + strlen(courier->name), unique, sizeof unique);
    g_autofree char *no_responders = g_strconcat(courier->name, ".*", NULL);
    mailbox_init(&mailbox);
    if (mailbox_subscribe(&mailbox, bus, courier->name, err) && mailbox_subscribe(&mailbox, bus, no_responders, err) &&
        mailbox_subscribe(&mailbox, bus, EVERY_GATEWAY, err))
        return courier;
    courier_free(courier);
    return NULL;
}

void courier_free(struct courier *courier) {
    mailbox_close(&mailbox);
    arena_drop(&courier->notices);
    g_hash_table_unref(courier->links);
    g_hash_table_unref(courier->parcels);
    g_free(courier);
}

int courier_descriptor(G_GNUC_UNUSED const struct courier *courier) {
    return mailbox.descriptor;
}

static void publish_parcel(const struct courier *courier, struct parcel *parcel) {
    bus_publish(courier->bus, CHANNEL_QUEUE, parcel->link->address, BYTES(parcel->packed->str, parcel->packed->len));
    parcel->resend_at = clock_monotonic() + backoff(FIRST_RESEND_MS, LONGEST_RESEND_MS, parcel->resends++);
}

/* If nobody listens, the broker says so at the reply subject, which ends in the address. */
static bool publish_calls(const struct courier *courier, const char *address, const GString *packed) {
    g_autofree char *reply = g_strconcat(courier->name, ".", address, NULL);
    return bus_call(courier->bus, address, reply, BYTES(packed->str, packed->len));
}

static void send_envelope(struct courier *courier, struct link *link) {
    GString *packed = g_steal_pointer(&link->open.packed);
    link->sent++;
    link->last_sent_at = clock_monotonic_microseconds();
    if (link->channel == CHANNEL_CALL) {
        if (link->is_shut || !publish_calls(courier, link->address, packed))
            link->failed_through = link->sent;
        g_string_free(packed, TRUE);
        return;
    }
    struct parcel *parcel = g_memdup2(&(struct parcel){link->open.id, link, packed}, sizeof *parcel);
    g_hash_table_insert(courier->parcels, &parcel->id, parcel);
    courier->backlog_bytes += packed->allocated_len;
    publish_parcel(courier, parcel);
}

static struct link *link_to(struct courier *courier, enum channel channel, const char *address) {
    struct link *link = g_hash_table_lookup(courier->links, address);
    if (!link) {
        link = g_memdup2(&(struct link){address, channel}, sizeof *link);
        g_hash_table_insert(courier->links, (char *)address, link);
    }
    return link;
}

static void add_item(struct courier *courier, struct link *link, const Item *item) {
    if (link->open.packed && envelope_is_full(&link->open))
        send_envelope(courier, link);
    if (!link->open.packed)
        link->open = envelope_start(g_string_new(NULL), courier->name,
                                    link->clock ? far_clock_now(link->clock) + place_deadline : clock_now());
    envelope_add(&link->open, item);
}

struct call_receipt courier_call(struct courier *courier, const char *address, const Item *item) {
    struct link *link = link_to(courier, CHANNEL_CALL, address);
    add_item(courier, link, item);
    return (struct call_receipt){link, link->sent + 1};
}

bool courier_call_failed(struct call_receipt receipt) {
    return receipt.envelope <= receipt.link->failed_through;
}

void courier_shut(struct courier *courier, const char *address, bool is_shut) {
    struct link *link = link_to(courier, CHANNEL_CALL, address);
    link->is_shut = is_shut;
    if (is_shut)
        link->failed_through = link->sent;
}

Problem *courier_refusal(const struct courier *courier, struct arena *arena) {
    if (!bus_is_connected(courier->bus))
        return PROBLEM(arena, UNAVAILABLE,
                       "The gateway cannot reach the broker. Repeat the request with the same key.");
    if (courier->backlog_bytes > MAX_BACKLOG_BYTES)
        return PROBLEM(arena, OVERLOADED, "Too many requests are waiting. Repeat the request with the same key.");
    return NULL;
}

struct placement_receipt courier_place(struct courier *courier, struct destination destination, const Item *item) {
    struct link *link = link_to(courier, CHANNEL_QUEUE, destination.queue);
    link->clock = destination.clock;
    link->backlog = destination.backlog;
    add_item(courier, link, item);
    return (struct placement_receipt){link->open.id, link->open.item_count - 1};
}

static void take_receipts(struct courier *courier, const Notice *notice) {
    for (const bytes *id = notice->receipts; id && id < notice->receipts + notice->n_receipts; id++) {
        const struct parcel *parcel =
            id->len == ENVELOPE_ID_BYTES ? g_hash_table_lookup(courier->parcels, id->data) : NULL;
        if (parcel) {
            courier->backlog_bytes -= parcel->packed->allocated_len;
            g_hash_table_remove(courier->parcels, id->data);
        }
    }
}

void courier_receive(struct courier *courier, void (*take)(const Notice *notice, void *context), void *context) {
    GQueue messages = mailbox_empty(&mailbox);
    for (struct bus_message *message = NULL; (message = g_queue_pop_head(&messages)); bus_message_free(message)) {
        const char *bounced = bus_bounced(message);
        struct link *deserted = bounced ? g_hash_table_lookup(courier->links, bounced) : NULL;
        if (deserted)
            deserted->failed_through = deserted->sent;
        arena_drop(&courier->notices);
        const Notice *notice = PB_UNPACK(&courier->notices, Notice, bus_payload(message));
        if (notice) {
            take_receipts(courier, notice);
            take(notice, context);
        }
    }
}

void courier_hasten_resends(struct courier *courier) {
    GHashTableIter each;
    struct parcel *parcel = NULL;
    for (g_hash_table_iter_init(&each, courier->parcels); g_hash_table_iter_next(&each, NULL, (void **)&parcel);) {
        parcel->resend_at = MIN(parcel->resend_at, clock_monotonic());
        parcel->resends = 0;
    }
}

static void check_what_was_sent(struct courier *courier) {
    const uint64_t generation = bus_generation();
    const bool has_reconnected = generation != courier->generation, is_connected = bus_is_connected(courier->bus);
    courier->generation = generation;
    GHashTableIter each;
    struct link *link = NULL;
    for (g_hash_table_iter_init(&each, courier->links); g_hash_table_iter_next(&each, NULL, (void **)&link);)
        if (!is_connected)
            link->failed_through = link->sent;

    const int64_t now = clock_monotonic();
    struct parcel *parcel = NULL;
    for (g_hash_table_iter_init(&each, courier->parcels); g_hash_table_iter_next(&each, NULL, (void **)&parcel);) {
        if (far_clock_now(parcel->link->clock) >= envelope_id_time(ENVELOPE_ID(parcel->id))) {
            courier->backlog_bytes -= parcel->packed->allocated_len;
            g_hash_table_iter_remove(&each);
        } else if (is_connected &&
                   (has_reconnected || now >= parcel->resend_at + backlog_patience(parcel->link->backlog))) {
            parcel->resends = has_reconnected ? 0 : parcel->resends;
            publish_parcel(courier, parcel);
        }
    }
    courier->next_check_at = now + CHECK_EVERY_MS;
}

/* A lone request leaves at once, and those that follow within the gap share an envelope. Placements that will wait in
 * a queue anyway spend a part of that time here, since fuller envelopes make the queue move faster. */
static int64_t send_gap(const struct link *link) {
    const int64_t share =
        link->channel == CHANNEL_QUEUE ? backlog_expected_wait(link->backlog) * 1000 / GAPS_PER_WAIT : 0;
    return CLAMP(share, SHORTEST_GAP_MICROSECONDS, LONGEST_GAP_MICROSECONDS);
}

bool courier_send(struct courier *courier) {
    const int64_t now = clock_monotonic_microseconds();
    bool is_holding_back = false;
    GHashTableIter each;
    struct link *link = NULL;
    for (g_hash_table_iter_init(&each, courier->links); g_hash_table_iter_next(&each, NULL, (void **)&link);) {
        if (link->open.packed && now - link->last_sent_at >= send_gap(link))
            send_envelope(courier, link);
        is_holding_back |= link->open.packed != NULL;
    }
    if (now / 1000 >= courier->next_check_at)
        check_what_was_sent(courier);
    return is_holding_back;
}

bool courier_has_backlog(const struct courier *courier) {
    return courier->backlog_bytes > 0;
}
