#include "common/domain/dead_letters.h"
#include "common/messaging/dead_letter.h"
#include "common/messaging/sql.h"
#include "tools/operations/schemas.h"
#include "tools/orderly/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LETTERS_AT_ONCE = 100 };

static gboolean as_json;

static struct {
    struct dead_letter_table box; /* has no name for `all` */
    int64_t number;
} chosen;

/* One database's dead letters. */
struct box {
    const char *name;
    struct arena arena;
    struct db_schema schema;
    struct db *db;
};

/* Says why it fails. */
typedef bool letter_action(struct box *box, const struct dead_letter *letter, struct error *err);

struct tally {
    int64_t found, failed;
};

static void box_drop(struct box *box) {
    arena_drop(&box->arena);
    g_clear_pointer(&box->db, db_free);
}

/* Acts on the letters from `first` to `last` that are there now: one that is replayed may come back meanwhile. */
static bool visit_box(const struct database *place, int64_t first, int64_t last, letter_action *act,
                      struct tally *tally, struct error *err) {
    SCOPED(box) box = {place->name};
    box.schema = (struct db_schema){
        place->schema->db->name, place->url, {place->schema->db->migrations[0]}, {messaging_statements}};
    box.db = db_new(&box.schema, &box.arena);
    struct db_rows *newest = db_query(box.db, &sql_find_last_dead_letter);
    if (db_next(newest))
        last = MIN(last, db_int(newest, "id"));
    for (int count = LETTERS_AT_ONCE; count == LETTERS_AT_ONCE; arena_drop(&box.arena)) {
        struct db_rows *rows = db_query(box.db, &sql_find_dead_letters, DB_INT(first), DB_INT(last), DB_INT(count));
        if (!db_commit(box.db, err))
            return error_wrap(err, "could not read the dead letters of %s", box.name);
        for (count = 0; db_next(rows); count++, tally->found++) {
            const struct dead_letter letter = dead_letter_from_row(&box.arena, box.name, rows);
            first = letter.number + 1;
            if (!act(&box, &letter, err)) {
                (void)fprintf(stderr, "%s: %s\n", letter.id, err->message);
                tally->failed++;
            }
        }
    }
    return true;
}

static bool all_went_well(struct tally tally, struct error *err) {
    return !tally.failed || error_set(err, "failed for %" PRId64 " of %" PRId64, tally.failed, tally.found);
}

/* A database that is down keeps nobody from the others. */
static bool visit_all(letter_action *act, struct error *err) {
    SCOPED(arena) arena = {0};
    const database_list places = databases_list(&arena);
    struct tally tally = {0};
    int boxes = 0, unread = 0;
    EACH (place, places) {
        if (place->schema == &schemas[GATEWAY]) /* it handles no queue */
            continue;
        boxes += *place->url != '\0';
        if (!*place->url) {
            (void)fprintf(stderr, "%s: skipped, because %s is not set\n", place->name, place->url_setting);
        } else if (!visit_box(place, 1, INT64_MAX, act, &tally, err)) {
            (void)fprintf(stderr, "%s\n", err->message);
            unread++;
        }
    }
    if (!boxes)
        return error_set(err, "no database is named. Set the services' URLs, or give --dir");
    if (unread)
        return error_set(err, "%d of %d databases could not be read", unread, boxes);
    if (!tally.found)
        (void)fprintf(stderr, "There are no dead letters.\n");
    return all_went_well(tally, err);
}

static bool visit_one(const char *id, letter_action *act, struct error *err) {
    SCOPED(arena) arena = {0};
    const database_list places = databases_list(&arena);
    const struct database *place = NULL;
    EACH (each, places)
        place = strcmp(each->name, chosen.box.name) == 0 ? each : place;
    if (!place || !*place->url)
        return error_set(err, "%s is not set. Set it, or give --dir",
                         place ? place->url_setting : order_database_named(chosen.box.name)->url_setting);
    struct tally tally = {0};
    if (!visit_box(place, chosen.number, chosen.number, act, &tally, err))
        return false;
    if (!tally.found)
        return error_set(err, "there is no dead letter %s; see `orderly dead-letters list`", id);
    return all_went_well(tally, err);
}

/* In ASCII, so that no text in a letter can steer a terminal. */
static void print_json(struct box *box, const struct dead_letter *letter, size_t flags) {
    json_auto_t *shown = dead_letter_as_json(&box->arena, letter);
    json_dumpf(shown, stdout, flags | JSON_ENSURE_ASCII);
    putchar('\n');
}

static bool list(struct box *box, const struct dead_letter *letter, G_GNUC_UNUSED struct error *err) {
    g_autofree char *reason = g_strescape(letter->reason, "\"");
    if (as_json)
        print_json(box, letter, JSON_COMPACT);
    else
        printf("%-14s %s  %-18s %s\n", letter->id, time_format(letter->created_at).text,
               dead_letter_kind(&box->arena, letter), reason);
    return true;
}

static bool show(struct box *box, const struct dead_letter *letter, G_GNUC_UNUSED struct error *err) {
    print_json(box, letter, JSON_INDENT(2));
    return true;
}

static bool commit_taking(struct box *box, struct db_rows *taken, struct error *err) {
    return db_commit(box->db, err) && (db_next(taken) || error_set(err, "somebody else has just dealt with it"));
}

static bool replay(struct box *box, const struct dead_letter *letter, struct error *err) {
    const char *refusal = dead_letter_replay_refusal(dead_letter_item(&box->arena, letter));
    if (refusal)
        return error_set(err, "can only be discarded: %s", refusal);
    if (!commit_taking(box, dead_letter_replay(box->db, &box->arena, letter, dead_letter_table_named(box->name).sender),
                       err))
        return false;
    printf("Queued %s again.\n", letter->id);
    return true;
}

static bool discard(struct box *box, const struct dead_letter *letter, struct error *err) {
    return commit_taking(box, db_query(box->db, &sql_discard_dead_letter, DB_INT(letter->number)), err) &&
           show(box, letter, err);
}

static bool read_id(const struct invocation *call, struct error *err) {
    return dead_letter_id_parse(call->operand, &chosen.box, &chosen.number) ||
           error_set(err, "\"%s\" is no id such as orders:7, which `orderly dead-letters list` gives", call->operand);
}

static bool read_id_or_all(const struct invocation *call, struct error *err) {
    return strcmp(call->operand, "all") == 0 || read_id(call, err);
}

static bool run_list(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return visit_all(list, err);
}

static bool run_show(const struct invocation *call, struct error *err) {
    return visit_one(call->operand, show, err);
}

static bool run_replay(const struct invocation *call, struct error *err) {
    return chosen.box.name ? visit_one(call->operand, replay, err) : visit_all(replay, err);
}

static bool run_discard(const struct invocation *call, struct error *err) {
    return visit_one(call->operand, discard, err);
}

static const GOptionEntry list_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print each in full, as one line of JSON", NULL},
    {0},
};

const struct command dead_letters_list_command = {
    .name = "dead-letters list",
    .summary = "List the items that services have set aside",
    .options = list_options,
    .settings = {schema_url_settings, db_settings},
    .run = run_list,
};

const struct command dead_letters_show_command = {
    .name = "dead-letters show",
    .operand = "ID",
    .summary = "Print one as JSON",
    .settings = {schema_url_settings, db_settings},
    .read_options = read_id,
    .run = run_show,
};

const struct command dead_letters_replay_command = {
    .name = "dead-letters replay",
    .operand = "ID",
    .summary = "Have one handled again, or with `all` every one",
    .settings = {schema_url_settings, db_settings},
    .read_options = read_id_or_all,
    .run = run_replay,
};

const struct command dead_letters_discard_command = {
    .name = "dead-letters discard",
    .operand = "ID",
    .summary = "Delete one for good, and print it",
    .settings = {schema_url_settings, db_settings},
    .read_options = read_id,
    .run = run_discard,
};
