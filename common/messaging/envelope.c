#include "common/messaging/envelope.h"

#include "common/base/random.h"

enum { TIME_BYTES = 6 };

struct envelope_id envelope_id_floor(int64_t time) {
    struct envelope_id id = {0};
    for (int i = TIME_BYTES - 1; i >= 0; i--, time >>= 8)
        id.data[i] = (uint8_t)time;
    return id;
}

int64_t envelope_id_time(bytes id) {
    int64_t time = 0;
    for (size_t i = 0; i < TIME_BYTES && i < id.len; i++)
        time = time << 8 | id.data[i];
    return time;
}

struct envelope_writer envelope_start(GString *packed, const char *sender, int64_t time) {
    struct envelope_writer writer = {.id = envelope_id_floor(time), .packed = packed};
    random_fill(writer.id.data + TIME_BYTES, ENVELOPE_ID_BYTES - TIME_BYTES);
    Envelope head = ENVELOPE__INIT;
    head.id = ENVELOPE_ID(writer.id);
    head.sender = sender;
    pb_append(packed, &head);
    return writer;
}

void envelope_add(struct envelope_writer *writer, const Item *item) {
    Item narrow = *item;
    struct pb_narrow_type room;
    pb_narrow(&narrow, &room);
    Envelope part = ENVELOPE__INIT;
    part.items = (Item *[]){&narrow};
    part.n_items = 1;
    pb_append(writer->packed, &part);
    writer->item_count++;
}

bool envelope_is_full(const struct envelope_writer *writer) {
    return writer->item_count >= ENVELOPE_FULL_ITEMS || writer->packed->len >= ENVELOPE_FULL_BYTES;
}

bool bus_is_address(const char *text) {
    const size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return length > 0 && length <= MAX_ADDRESS_LENGTH && text[length] == '\0';
}

Envelope *envelope_open(struct arena *arena, bytes packed) {
    Envelope *envelope = PB_UNPACK(arena, Envelope, packed);
    return envelope && envelope->id.len == ENVELOPE_ID_BYTES && bus_is_address(envelope->sender) ? envelope : NULL;
}
