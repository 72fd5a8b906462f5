/* The input is a message on a queue. It is opened as a worker would, and shown and replayed as a dead letter. */
#include "common/domain/dead_letters.h"
#include "common/messaging/dead_letter.h"
#include "tests/unit/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena) arena = {0};
    const struct dead_letter letter = {1, "orders:1", "queue", "reason", 1, BYTES(data, size)};
    const Envelope *envelope = envelope_open(&arena, letter.body);
    const bool is_valid = envelope && pb_is_valid(envelope);
    if (is_valid) { /* a worker copies items this way */
        const Envelope *copy = envelope_open(&arena, pb_pack(&arena, envelope));
        g_assert(copy && pb_is_valid(copy));
    }

    json_auto_t *shown = dead_letter_as_json(&arena, &letter);
    g_assert(arena_defer(&arena, free, json_dumps(shown, JSON_ENSURE_ASCII)));

    if (is_valid && !dead_letter_replay_refusal(dead_letter_item(&arena, &letter))) {
        const struct envelope_writer again = dead_letter_readdress(&arena, &letter, "fuzzer");
        const Envelope *replayed = envelope_open(&arena, BYTES(again.packed->str, again.packed->len));
        g_assert(replayed && replayed->n_items == 1);
        g_assert(bytes_equal(pb_pack(&arena, pb_chosen(replayed->items[0])),
                             pb_pack(&arena, pb_chosen(envelope->items[0]))));
    }
    return 0;
}
