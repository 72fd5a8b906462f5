#include "common/messaging/dead_letter.h"

#include "common/messaging/sql.h"
#include "common/protobuf/pb_json.h"

#include <inttypes.h>
#include <string.h>

static struct dead_letter dead_letter_from_row(struct arena *arena, const char *table_name, const struct db_rows *row) {
    const int64_t number = db_int(row, "id");
    return (struct dead_letter){.number = number,
                                .id = arena_printf(arena, "%s:%" PRId64, table_name, number),
                                .queue = db_text(row, "queue"),
                                .reason = db_text(row, "reason"),
                                .created_at = db_time(row, "created_at"),
                                .body = db_bytes(row, "body")};
}

dead_letter_list dead_letters_find(struct db *db, const char *table_name, int64_t first, int64_t last, int64_t limit) {
    dead_letter_list found = {0};
    struct db_rows *rows = db_query(db, &sql_find_dead_letters, DB_INT(first), DB_INT(last), DB_INT(limit));
    while (db_next(rows))
        LIST_ADD(db_arena(db), found, dead_letter_from_row(db_arena(db), table_name, rows));
    return found;
}

int64_t dead_letters_last_number(struct db *db) {
    struct db_rows *row = db_query(db, &sql_find_last_dead_letter);
    return db_next(row) ? db_int(row, "id") : 0;
}

struct db_rows *dead_letter_discard(struct db *db, const struct dead_letter *letter) {
    return db_query(db, &sql_discard_dead_letter, DB_INT(letter->number));
}

static Item *item_of(const Envelope *envelope) {
    return envelope && envelope->n_items == 1 && pb_chosen(envelope->items[0]) ? envelope->items[0] : NULL;
}

Item *dead_letter_item(struct arena *arena, const struct dead_letter *letter) {
    return item_of(envelope_open(arena, letter->body));
}

const char *dead_letter_kind(struct arena *arena, const struct dead_letter *letter) {
    const Item *item = dead_letter_item(arena, letter);
    return item ? pb_type_name(pb_chosen(item)) : "unreadable";
}

static json_t *hex_as_json(struct arena *arena, bytes data) {
    return json_string(hex_encode(arena_alloc(arena, 2 * data.len + 1), data.data, data.len));
}

static json_t *text_as_json(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *dead_letter_as_json(struct arena *arena, const struct dead_letter *letter) {
    json_t *shown = json_pack("{ss so so ss ss}", "id", letter->id, "queue", text_as_json(letter->queue), "reason",
                              text_as_json(letter->reason), "created_at", time_format(letter->created_at).text, "kind",
                              dead_letter_kind(arena, letter));
    const Envelope *envelope = envelope_open(arena, letter->body);
    const Item *item = item_of(envelope);
    if (item) {
        json_object_set_new(shown, "sender", json_string(envelope->sender));
        GString *json = arena_string(arena);
        pb_write_json(json, item, FOR_DEBUGGING);
        json_object_set_new(shown, "item", json_loadb(json->str, json->len, 0, NULL));
    } else {
        json_object_set_new(shown, "bytes", hex_as_json(arena, letter->body));
    }
    return shown;
}

struct envelope_writer dead_letter_readdress(struct arena *arena, const struct dead_letter *letter,
                                             const char *sender) {
    Item *item = dead_letter_item(arena, letter);
    item->call_id = 0;
    struct envelope_writer envelope = envelope_start(arena_string(arena), sender, clock_now());
    envelope_add(&envelope, item);
    return envelope;
}

struct db_rows *dead_letter_replay(struct db *db, struct arena *arena, const struct dead_letter *letter,
                                   const char *sender) {
    const struct envelope_writer envelope = dead_letter_readdress(arena, letter, sender);
    return db_query(db, &sql_replay_dead_letter, DB_INT(letter->number), DB_BYTES(ENVELOPE_ID(envelope.id)),
                    DB_BYTES(ENVELOPE_BYTES(envelope)));
}
