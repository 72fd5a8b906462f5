#include "tests/simulation/broker.h"

#include "common/messaging/mailbox.h"
#include "tests/simulation/records.h"

struct mailbox {
    struct replica *replica;
    GQueue messages;
    struct thread *reader;
};

struct subscription {
    struct mailbox *mailbox;
    enum channel channel;
    const char *address;
    enum recipients recipients;
};

/* A message on its way. */
struct packet {
    struct bus *from;
    enum channel channel;
    const char *address, *bounce_to;
    bytes payload;
    int64_t sent_at;
    struct mailbox *to; /* once the broker has chosen; NULL for a queue */
};

static LIST(struct subscription) subscriptions;
static LIST(struct packet *) kept_for_later;
static int64_t cut_until[MAX_REPLICAS][MAX_REPLICAS];

struct bus *bus_open(G_GNUC_UNUSED const char *client_name, G_GNUC_UNUSED struct error *err) {
    return ARENA_NEW(&world.arena, struct bus, .replica = running);
}

void bus_close(G_GNUC_UNUSED struct bus *bus) {
}

bool bus_is_connected(const struct bus *bus) {
    return world.now >= bus->down_until;
}

uint64_t bus_generation(void) {
    return running->service.bus->generation;
}

struct bus_message *message_new(bytes payload) {
    return g_memdup2(&(struct bus_message){.payload = payload}, sizeof(struct bus_message));
}

bytes bus_payload(const struct bus_message *message) {
    return message->payload;
}

const char *bus_bounced(struct bus_message *message) {
    return message->bounced;
}

void bus_message_free(struct bus_message *message) {
    g_free(message);
}

struct mailbox *mailbox_new(const struct bus *bus) {
    return ARENA_NEW(&world.arena, struct mailbox, .replica = bus->replica);
}

/* A simulated replica is only ever killed, and so closes nothing. */
void mailbox_free(G_GNUC_UNUSED struct mailbox *mailbox) {
}

void mailbox_drain(G_GNUC_UNUSED struct mailbox *mailbox) {
}

int mailbox_descriptor(const struct mailbox *mailbox) {
    ((struct mailbox *)mailbox)->reader = thread_wait(0);
    return -1;
}

bool mailbox_subscribe(struct mailbox *mailbox, enum channel channel, const char *address, enum recipients recipients,
                       G_GNUC_UNUSED struct error *err) {
    LIST_ADD(&world.arena, subscriptions, (struct subscription){mailbox, channel, TEXT("%s", address), recipients});
    return true;
}

void mailbox_unsubscribe(struct mailbox *mailbox, const char *address) {
    size_t kept = 0;
    EACH (each, subscriptions)
        if (each->mailbox != mailbox || !same(each->address, address))
            subscriptions.at[kept++] = *each;
    subscriptions.count = kept;
}

struct bus_message *mailbox_take(struct mailbox *mailbox, int64_t wait) {
    if (wait > 0 && mailbox->messages.length == 0)
        mailbox->reader = thread_wait(wait);
    return g_queue_pop_head(&mailbox->messages);
}

static bool is_heartbeat(const struct packet *packet) {
    SCOPED(arena) arena = {0};
    return same(packet->address, EVERY_GATEWAY) && PB_UNPACK(&arena, Notice, packet->payload)->heartbeat;
}

static void arrive(void *subject) {
    const struct packet *packet = subject;
    struct mailbox *mailbox = packet->to;
    if (!mailbox) {
        stream_append(packet->address, packet->payload);
    } else if (bus_is_connected(mailbox->replica->service.bus)) {
        struct bus_message *message = message_new(packet->payload);
        message->bounced = packet->payload.len ? NULL : strrchr(packet->address, '.') + 1;
        g_queue_push_tail(&mailbox->messages, message);
        thread_wake(mailbox->reader);
        int64_t *heard_at = &packet->from->heard_at[mailbox->replica->slot];
        *heard_at = is_heartbeat(packet) ? MAX(*heard_at, packet->sent_at) : *heard_at;
    }
}

static void deliver(const struct packet *original, struct mailbox *to) {
    struct packet *packet = arena_copy(&world.arena, original, sizeof *original);
    packet->to = to;
    if ((to && cut_until[packet->from->replica->slot][to->replica->slot] > world.now) || fault_strikes(MESSAGE_LOST))
        return;
    if (fault_strikes(MESSAGE_REPEATED))
        after(fault_duration(), arrive, packet);
    if (packet->channel != CHANNEL_NOTICE && fault_strikes(MESSAGE_REPEATED_MUCH_LATER))
        LIST_ADD(&world.arena, kept_for_later, packet);
    if (fault_strikes(MESSAGE_DELAYED))
        after(fault_duration(), arrive, packet);
    else
        arrive(packet);
}

static void forget_the_dead(void) {
    size_t kept = 0;
    EACH (each, subscriptions)
        if (!each->mailbox->replica->is_dead)
            subscriptions.at[kept++] = *each;
    subscriptions.count = kept;
}

/* False if nobody listens. */
static bool deliver_to_subscribers(const struct packet *packet) {
    struct mailbox *chosen = NULL;
    int64_t candidates = 0;
    forget_the_dead();
    EACH (each, subscriptions) {
        if (each->channel != packet->channel || !bus_is_connected(each->mailbox->replica->service.bus) ||
            !(g_str_has_suffix(each->address, "*")
                  ? strncmp(each->address, packet->address, strlen(each->address) - 1) == 0
                  : same(each->address, packet->address)))
            continue;
        if (each->recipients == EVERY_REPLICA)
            deliver(packet, each->mailbox);
        else if (between(0, candidates++) == 0)
            chosen = each->mailbox;
    }
    if (chosen)
        deliver(packet, chosen);
    return chosen;
}

static void route(void *subject) {
    const struct packet *packet = subject;
    if (packet->channel == CHANNEL_QUEUE)
        deliver(packet, NULL);
    else if (!deliver_to_subscribers(packet) && packet->bounce_to)
        deliver_to_subscribers(&(struct packet){packet->from, CHANNEL_NOTICE, packet->bounce_to});
}

static bool send(struct bus *bus, enum channel channel, const char *address, const char *bounce_to, bytes message) {
    if (!bus_is_connected(bus))
        return false;
    trace_bytes(message.data, message.len);
    const bytes payload = BYTES(arena_copy(&world.arena, message.data, message.len), message.len);
    /* What a replica sends in the step in which it froze leaves when it thaws. */
    bus->next_arrival_at = MAX(bus->next_arrival_at, MAX(world.now, bus->replica->frozen_until) + 1);
    after(bus->next_arrival_at - world.now, route,
          ARENA_NEW(&world.arena, struct packet, bus, channel, TEXT("%s", address),
                    bounce_to ? TEXT("%s", bounce_to) : NULL, payload, world.now));
    return true;
}

bool bus_publish(const struct bus *bus, enum channel channel, const char *address, bytes message) {
    return send((struct bus *)bus, channel, address, NULL, message);
}

bool bus_call(const struct bus *bus, const char *address, const char *bounce_to, bytes message) {
    return send((struct bus *)bus, CHANNEL_CALL, address, bounce_to, message);
}

/* Only public events go this way. Either they or the acknowledgement can be lost. */
bool bus_store(const struct bus *bus, G_GNUC_UNUSED enum channel channel, G_GNUC_UNUSED const char *address,
               bytes message) {
    if (!bus_is_connected(bus) || fault_strikes(MESSAGE_LOST))
        return false;
    records_note_published(message);
    return !fault_strikes(MESSAGE_LOST);
}

bool bus_declare_stream(G_GNUC_UNUSED const struct bus *bus, G_GNUC_UNUSED enum channel channel,
                        G_GNUC_UNUSED const char *address, G_GNUC_UNUSED int64_t max_age, uint64_t *last_sequence,
                        G_GNUC_UNUSED struct error *err) {
    *last_sequence = 0;
    return true;
}

/* As between two nodes of a NATS cluster: neither end is told. */
void broker_cut_link(enum fault fault) {
    const struct replica *one = any_replica(), *other = chance(60) ? any_replica_of(GATEWAY) : any_replica();
    const int64_t duration = fault_duration();
    fault_count(fault, TEXT("%s to %s for %" PRId64 " ms", one->name, other->name, duration));
    cut_until[one->slot][other->slot] = world.now + duration;
    if (chance(50))
        cut_until[other->slot][one->slot] = world.now + duration;
}

void broker_stall_link(enum fault fault) {
    struct bus *bus = any_replica()->service.bus;
    const int64_t duration = fault_duration();
    fault_count(fault, TEXT("%s for %" PRId64 " ms", bus->replica->name, duration));
    bus->next_arrival_at = MAX(bus->next_arrival_at, world.now + duration);
}

static void note_connection_change(void *bus) {
    ((struct bus *)bus)->generation++;
}

static void disconnect(struct bus *bus, int64_t duration) {
    bus->down_until = MAX(bus->down_until, world.now + duration);
    note_connection_change(bus);
    after(duration, note_connection_change, bus);
}

void broker_disconnect(enum fault fault) {
    struct bus *bus = any_replica()->service.bus;
    fault_count(fault, bus->replica->name);
    disconnect(bus, fault_duration());
}

void broker_wipe(enum fault fault) {
    fault_count(fault, "all streams");
    streams_wipe();
    const int64_t downtime = between(100, SECONDS(3));
    for (size_t slot = 0; slot < replica_count; slot++)
        disconnect(replicas[slot]->service.bus, downtime + between(0, 200));
}

void broker_repeat_old_messages(void) {
    EACH (packet, kept_for_later)
        after(between(0, SECONDS(10)), arrive, *packet);
    kept_for_later.count = 0;
}
