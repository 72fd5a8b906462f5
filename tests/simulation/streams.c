/* JetStream's queues: a stream for each address, and one consumer that all replicas share. */
#include "tests/simulation/broker.h"

#define ACK_WAIT SECONDS(30)
#define MAX_AGE MINUTES(10)
enum { PULL_WAIT_MS = 250 };

struct stream {
    GQueue fresh, redelivered; /* of struct stored_message */
    uint64_t delivered;
    LIST(struct queue *) readers;
};

struct stored_message {
    struct stream *stream;
    bytes payload;
    int64_t stored_at;
    bool is_out; /* with a replica, and not acknowledged */
};

struct queue {
    const struct bus *bus;
    const char *address;
    struct stream *stream;
    struct thread *reader;
};

static GHashTable *streams;

/* NULL until a consumer has declared it. */
static struct stream *stream_at(const char *address) {
    return streams ? g_hash_table_lookup(streams, address) : NULL;
}

static void offer(GQueue *list, struct stored_message *message) {
    g_queue_push_tail(list, message);
    EACH (queue, message->stream->readers)
        thread_wake((*queue)->reader);
}

void stream_append(const char *address, bytes payload) {
    struct stream *stream = stream_at(address);
    if (stream)
        offer(&stream->fresh, ARENA_NEW(&world.arena, struct stored_message, stream, payload, world.now));
}

void streams_wipe(void) {
    streams = NULL;
}

struct queue *queue_open(const struct bus *bus, const char *address, G_GNUC_UNUSED struct error *err) {
    return ARENA_NEW(&world.arena, struct queue, .bus = bus, .address = address);
}

void queue_close(G_GNUC_UNUSED struct queue *queue) {
}

static struct stream *declare(struct queue *queue) {
    if (!streams)
        streams = arena_table_by_text(&world.arena);
    if (!stream_at(queue->address))
        g_hash_table_insert(streams, (char *)queue->address, arena_alloc(&world.arena, sizeof(struct stream)));
    if (queue->stream != stream_at(queue->address)) {
        queue->stream = stream_at(queue->address);
        LIST_ADD(&world.arena, queue->stream->readers, queue);
    }
    return queue->stream;
}

static void redeliver(void *subject) {
    struct stored_message *message = subject;
    if (message->is_out)
        offer(&message->stream->redelivered, message);
    message->is_out = false;
}

bool queue_pull(struct queue *queue, struct bus_message **messages, size_t capacity, size_t *count, struct error *err) {
    *count = 0;
    if (!bus_is_connected(queue->bus))
        return error_set(err, "not connected to the broker");
    struct stream *stream = declare(queue);
    while (*count < capacity && stream->redelivered.length + stream->fresh.length > 0) {
        stream->delivered += stream->redelivered.length == 0;
        struct stored_message *stored =
            g_queue_pop_head(stream->redelivered.length ? &stream->redelivered : &stream->fresh);
        stored->is_out = world.now - stored->stored_at < MAX_AGE;
        after(ACK_WAIT, redeliver, stored);
        if (stored->is_out && !fault_strikes(MESSAGE_LOST)) {
            messages[*count] = message_new(stored->payload);
            messages[(*count)++]->stored = stored;
        }
    }
    if (*count == 0)
        queue->reader = thread_wait(PULL_WAIT_MS);
    return true;
}

bool queue_is_answering(G_GNUC_UNUSED const struct queue *queue) {
    return true;
}

void queue_acknowledge(const struct queue *queue, const struct bus_message *message) {
    if (bus_is_connected(queue->bus) && !fault_strikes(MESSAGE_LOST))
        message->stored->is_out = false;
}

void queue_return(G_GNUC_UNUSED const struct queue *queue, const struct bus_message *message, int64_t delay) {
    after(delay, redeliver, message->stored);
}

bool queue_progress(const struct bus *bus, const char *address, struct queue_progress *progress) {
    const struct stream *stream = stream_at(address);
    if (stream)
        *progress = (struct queue_progress){
            .delivered = stream->delivered, .waiting = stream->fresh.length, .has_leader = true};
    return stream && bus_is_connected(bus);
}
