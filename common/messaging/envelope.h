/* Writing envelopes, and their ids. */
#pragma once

#include "common/protobuf/pb.h"
#include "proto/bus.pb-c.h"
#include "proto/descriptors.h"

enum {
    MAX_ADDRESS_LENGTH = 48,
    ENVELOPE_ID_BYTES = 16,
    /* An envelope is closed once it reaches either. With the largest item it stays far below NATS's 1 MiB. */
    ENVELOPE_FULL_ITEMS = 256,
    ENVELOPE_FULL_BYTES = 128 * 1024,
};

/* How long the inbox remembers an envelope. Handlers cope with later duplicates in their own terms. */
#define INBOX_RETENTION HOURS(2)

struct envelope_id {
    uint8_t data[ENVELOPE_ID_BYTES];
};
#define ENVELOPE_ID(id) BYTES((id).data, ENVELOPE_ID_BYTES)

/* The lowest id of that millisecond. */
struct envelope_id envelope_id_floor(int64_t time);
int64_t envelope_id_time(bytes id);

struct envelope_writer {
    struct envelope_id id;
    GString *packed;
    uint32_t item_count;
};

/* Starts an envelope in the empty string `packed`, under a new id that carries `time`. */
struct envelope_writer envelope_start(GString *packed, const char *sender, int64_t time);
void envelope_add(struct envelope_writer *writer, const Item *item);
#define ENVELOPE_BYTES(writer) BYTES((writer).packed->str, (writer).packed->len)
bool envelope_is_full(const struct envelope_writer *writer);

/* Whether the text is safe as a word of a subject: letters, digits, '-' and '_'. */
bool bus_is_address(const char *text);
/* NULL unless the data is an envelope with a well-formed id and sender. */
Envelope *envelope_open(struct arena *arena, bytes packed);
