#include "services/gateway/bus/client.h"

#include "common/base/random.h"
#include "common/domain/place_deadline.h"
#include "common/domain/problem.h"
#include "common/domain/routing.h"
#include "common/messaging/mailbox.h"
#include "common/messaging/presence.h"

#include <inttypes.h>
#include <string.h>

enum {
    SHORTEST_GAP_MICROSECONDS = 1000,
    LONGEST_GAP_MICROSECONDS = 20000,
    GAPS_PER_WAIT = 6,
    GAP_MICROSECONDS_PER_REQUEST = 10,
    LONGEST_CALL_GAP_MICROSECONDS = 8000,
    CHECK_EVERY_MS = 50,
    FIRST_RESEND_MS = 2000,
    LONGEST_RESEND_MS = 8000,
    MAX_NOTICES_AT_ONCE = 4096,
    MAX_BACKLOG_BYTES = 64 << 20,
    MAX_LINKS = 1024,
};

#define ENVELOPE_BIT(number) (UINT64_C(1) << (number) % 64)

/* The way to one address. */
struct link {
    char *address;
    enum channel channel;
    struct envelope_writer open; /* its string is NULL until there is an item */
    int64_t last_sent_at;        /* in microseconds */
    uint64_t sent, failed_through;
    uint64_t undelivered; /* a bit for each of the last 64 envelopes, by its number */
    bool is_circuit_open;

    struct clock_offset lane_clock; /* these three only for calls: see common/messaging/presence.h */
    int64_t period, heard_at;

    const struct clock_offset *clock; /* these two only for a queue */
    const struct backlog *backlog;
};

/* A placement envelope without a receipt. The gateway has no outbox: if it dies, these end as request_expired. */
struct pending_envelope {
    struct envelope_id id;
    const struct link *link;
    GString *packed;
    int64_t resend_at, resends;
};

struct bus_client {
    const struct bus *bus;
    char name[32];
    struct mailbox *mailbox;
    struct arena notices;
    GHashTable *links, *pending;
    size_t backlog_bytes;
    uint64_t generation;
    int64_t next_check_at;
};

static guint hash_id(const void *id) {
    guint random_end = 0;
    memcpy(&random_end, (const char *)id + ENVELOPE_ID_BYTES - sizeof random_end, sizeof random_end);
    return random_end;
}

static gboolean is_same_id(const void *a, const void *b) {
    return memcmp(a, b, ENVELOPE_ID_BYTES) == 0;
}

static void free_pending(void *envelope) {
    g_string_free(((struct pending_envelope *)envelope)->packed, TRUE);
    g_free(envelope);
}

static void free_link(void *argument) {
    struct link *link = argument;
    if (link->open.packed)
        g_string_free(link->open.packed, TRUE);
    g_free(link->address);
    g_free(link);
}

struct bus_client *bus_client_new(const struct bus *bus, struct error *err) {
    struct bus_client *client = g_new(struct bus_client, 1);
    *client = (struct bus_client){.bus = bus,
                                  .name = "gateway-",
                                  .mailbox = mailbox_new(bus),
                                  .links = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_link),
                                  .pending = g_hash_table_new_full(hash_id, is_same_id, NULL, free_pending)};
    uint8_t unique[6];
    random_fill(unique, sizeof unique);
    hex_encode(client->name + strlen(client->name), unique, sizeof unique);
    g_autofree char *no_responders = g_strconcat(client->name, ".*", NULL);
    if (mailbox_subscribe(client->mailbox, CHANNEL_NOTICE, client->name, EVERY_REPLICA, err) &&
        mailbox_subscribe(client->mailbox, CHANNEL_NOTICE, no_responders, EVERY_REPLICA, err) &&
        mailbox_subscribe(client->mailbox, CHANNEL_NOTICE, EVERY_GATEWAY, EVERY_REPLICA, err))
        return client;
    bus_client_free(client);
    return NULL;
}

void bus_client_free(struct bus_client *client) {
    mailbox_free(client->mailbox);
    arena_drop(&client->notices);
    g_hash_table_unref(client->links);
    g_hash_table_unref(client->pending);
    g_free(client);
}

int bus_client_descriptor(const struct bus_client *client) {
    return mailbox_descriptor(client->mailbox);
}

static void publish_pending(const struct bus_client *client, struct pending_envelope *envelope) {
    bus_publish(client->bus, CHANNEL_QUEUE, envelope->link->address,
                BYTES(envelope->packed->str, envelope->packed->len));
    envelope->resend_at = clock_monotonic() + backoff(FIRST_RESEND_MS, LONGEST_RESEND_MS, envelope->resends++);
}

/* If nobody listens, the broker says so at the reply subject, which ends in the envelope's number and the address. */
static bool publish_calls(const struct bus_client *client, const struct link *link, const GString *packed) {
    const bool is_heard = link->heard_at && clock_monotonic() - link->heard_at < PRESENCE_SILENCE_MS;
    g_autofree char *reply = g_strdup_printf("%s.%" PRIu64 "-%s", client->name, link->sent, link->address);
    return bus_call(client->bus, is_heard ? presence_address(link->address, link->period).text : link->address, reply,
                    BYTES(packed->str, packed->len));
}

static void note_undelivered(struct link *link, uint64_t envelope) {
    link->failed_through = link->sent;
    if (link->sent - envelope < 64)
        link->undelivered |= ENVELOPE_BIT(envelope);
}

static void send_envelope(struct bus_client *client, struct link *link) {
    GString *packed = g_steal_pointer(&link->open.packed);
    link->sent++;
    link->last_sent_at = clock_monotonic_microseconds();
    if (link->channel == CHANNEL_CALL) {
        link->undelivered &= ~ENVELOPE_BIT(link->sent);
        if (link->is_circuit_open || !publish_calls(client, link, packed))
            note_undelivered(link, link->sent);
        g_string_free(packed, TRUE);
        return;
    }
    struct pending_envelope *envelope =
        g_memdup2(&(struct pending_envelope){link->open.id, link, packed}, sizeof *envelope);
    g_hash_table_insert(client->pending, &envelope->id, envelope);
    client->backlog_bytes += packed->allocated_len;
    publish_pending(client, envelope);
}

static struct link *link_to(struct bus_client *client, enum channel channel, const char *address) {
    struct link *link = g_hash_table_lookup(client->links, address);
    if (!link) {
        link = g_memdup2(&(struct link){g_strdup(address), channel}, sizeof *link);
        g_hash_table_insert(client->links, link->address, link);
    }
    return link;
}

static void add_item(struct bus_client *client, struct link *link, const Item *item) {
    if (link->open.packed && envelope_is_full(&link->open))
        send_envelope(client, link);
    if (!link->open.packed)
        link->open = envelope_start(g_string_new(NULL), client->name,
                                    link->clock ? clock_offset_now(link->clock) + place_deadline : clock_now());
    envelope_add(&link->open, item);
}

/* Without the lane's clock no deadline can be kept, so the call gets one that has passed. A lane of 1.0.0 tells no
 * clock, and keeps no deadline. */
static int64_t deadline_at(const struct link *link) {
    return link->heard_at ? clock_offset_now(&link->lane_clock) + CALL_DEADLINE_MS : 1;
}

struct call_receipt bus_client_call(struct bus_client *client, const char *address, Item *item) {
    struct link *link = link_to(client, CHANNEL_CALL, address);
    item->deadline = call_needs_deadline(pb_chosen(item)) ? deadline_at(link) : 0;
    add_item(client, link, item);
    return (struct call_receipt){link, link->sent + 1, item->deadline != 0};
}

bool bus_client_call_failed(struct call_receipt receipt) {
    const struct link *link = receipt.link;
    if (receipt.envelope > link->failed_through)
        return false;
    return !receipt.has_deadline ||
           (link->sent - receipt.envelope < 64 && link->undelivered & ENVELOPE_BIT(receipt.envelope));
}

void bus_client_set_circuit(struct bus_client *client, const char *address, bool is_circuit_open) {
    struct link *link = link_to(client, CHANNEL_CALL, address);
    link->is_circuit_open = is_circuit_open;
    if (is_circuit_open)
        link->failed_through = link->sent;
}

Problem *bus_client_refusal(const struct bus_client *client, struct arena *arena) {
    if (!bus_is_connected(client->bus))
        return PROBLEM(arena, UNAVAILABLE,
                       "The gateway cannot reach the broker. Repeat the request with the same key.");
    if (client->backlog_bytes > MAX_BACKLOG_BYTES)
        return PROBLEM(arena, OVERLOADED, "Too many requests are waiting. Repeat the request with the same key.");
    return NULL;
}

struct placement_receipt bus_client_place(struct bus_client *client, struct destination destination, const Item *item) {
    struct link *link = link_to(client, CHANNEL_QUEUE, destination.queue);
    link->clock = destination.clock;
    link->backlog = destination.backlog;
    add_item(client, link, item);
    return (struct placement_receipt){link->open.id, link->open.item_count - 1};
}

static void take_receipts(struct bus_client *client, const Notice *notice) {
    for (const bytes *id = notice->receipts; id && id < notice->receipts + notice->n_receipts; id++) {
        const struct pending_envelope *envelope =
            id->len == ENVELOPE_ID_BYTES ? g_hash_table_lookup(client->pending, id->data) : NULL;
        if (envelope) {
            client->backlog_bytes -= envelope->packed->allocated_len;
            g_hash_table_remove(client->pending, id->data);
        }
    }
}

static void take_bounce(struct bus_client *client, const char *word) {
    char *rest = NULL;
    const uint64_t envelope = g_ascii_strtoull(word, &rest, 10);
    struct link *link = *rest ? g_hash_table_lookup(client->links, rest + 1) : NULL;
    if (link)
        note_undelivered(link, envelope);
}

static void take_presence(struct bus_client *client, const CallLane *lane) {
    if (!bus_is_address(lane->address) || g_hash_table_size(client->links) >= MAX_LINKS)
        return;
    struct link *link = link_to(client, CHANNEL_CALL, lane->address);
    const int64_t period = lane->at / PRESENCE_PERIOD_MS;
    clock_offset_observe(&link->lane_clock, lane->at);
    /* An earlier one was delayed. If nothing else comes any more, the clock was set back. */
    if (period >= link->period || clock_monotonic() - link->heard_at >= PRESENCE_SILENCE_MS) {
        link->period = period;
        link->heard_at = clock_monotonic();
    }
}

void bus_client_receive(struct bus_client *client, void (*take)(const Notice *notice, void *context), void *context) {
    struct bus_message *message = NULL;
    for (int taken = 0; taken < MAX_NOTICES_AT_ONCE && (message = mailbox_take(client->mailbox, 0)); taken++) {
        const char *bounced = bus_bounced(message);
        if (bounced)
            take_bounce(client, bounced);
        arena_drop(&client->notices);
        const Notice *notice = PB_UNPACK(&client->notices, Notice, bus_payload(message));
        if (notice && notice->call_lane) {
            take_presence(client, notice->call_lane);
        } else if (notice) {
            take_receipts(client, notice);
            take(notice, context);
        }
        bus_message_free(message);
    }
}

void bus_client_hasten_resends(struct bus_client *client) {
    GHashTableIter each;
    struct pending_envelope *envelope = NULL;
    for (g_hash_table_iter_init(&each, client->pending); g_hash_table_iter_next(&each, NULL, (void **)&envelope);) {
        envelope->resend_at = MIN(envelope->resend_at, clock_monotonic());
        envelope->resends = 0;
    }
}

static void check_what_was_sent(struct bus_client *client) {
    const uint64_t generation = bus_generation();
    const bool has_reconnected = generation != client->generation, is_connected = bus_is_connected(client->bus);
    client->generation = generation;
    GHashTableIter each;
    struct link *link = NULL;
    for (g_hash_table_iter_init(&each, client->links); g_hash_table_iter_next(&each, NULL, (void **)&link);)
        if (!is_connected)
            link->failed_through = link->sent;

    const int64_t now = clock_monotonic();
    struct pending_envelope *envelope = NULL;
    for (g_hash_table_iter_init(&each, client->pending); g_hash_table_iter_next(&each, NULL, (void **)&envelope);) {
        if (clock_offset_now(envelope->link->clock) >= envelope_id_time(ENVELOPE_ID(envelope->id))) {
            client->backlog_bytes -= envelope->packed->allocated_len;
            g_hash_table_iter_remove(&each);
        } else if (is_connected &&
                   (has_reconnected || now >= envelope->resend_at + backlog_resend_delay(envelope->link->backlog))) {
            envelope->resends = has_reconnected ? 0 : envelope->resends;
            publish_pending(client, envelope);
        }
    }
    client->next_check_at = now + CHECK_EVERY_MS;
}

/* A lone request leaves at once, and those that follow within the gap share an envelope. Requests that will wait in a
 * crowd anyway spend a part of that time here, since fuller envelopes make the crowd move faster. */
static int64_t send_gap(const struct link *link, size_t open_requests) {
    const int64_t share = link->channel == CHANNEL_QUEUE ? backlog_expected_wait(link->backlog) * 1000 / GAPS_PER_WAIT
                                                         : MIN((int64_t)open_requests * GAP_MICROSECONDS_PER_REQUEST,
                                                               LONGEST_CALL_GAP_MICROSECONDS);
    return CLAMP(share, SHORTEST_GAP_MICROSECONDS, LONGEST_GAP_MICROSECONDS);
}

bool bus_client_send(struct bus_client *client, size_t open_requests) {
    const int64_t now = clock_monotonic_microseconds();
    bool is_holding_back = false;
    GHashTableIter each;
    struct link *link = NULL;
    for (g_hash_table_iter_init(&each, client->links); g_hash_table_iter_next(&each, NULL, (void **)&link);) {
        if (link->open.packed && now - link->last_sent_at >= send_gap(link, open_requests))
            send_envelope(client, link);
        is_holding_back |= link->open.packed != NULL;
    }
    if (now / 1000 >= client->next_check_at)
        check_what_was_sent(client);
    return is_holding_back;
}

bool bus_client_has_backlog(const struct bus_client *client) {
    return client->backlog_bytes > 0;
}
