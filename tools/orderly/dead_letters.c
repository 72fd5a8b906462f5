#include "common/domain/dead_letters.h"
#include "common/messaging/admin.h"
#include "common/messaging/dead_letter.h"
#include "tools/orderly/commands.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_ROWS = 100 };

static gboolean as_json;

static struct {
    struct dead_letter_table table; /* has no name for `all` */
    int64_t number;
} chosen;

/* A command's way through the databases. */
struct visit {
    /* Says why it fails. */
    bool (*act)(const struct visit *visit, const struct dead_letter *dead_letter, struct error *err);
    const char *name; /* of the present database */
    struct db *db;
    int64_t found, failed;
};

/* Acts on the dead letters from `first` to `last` that are there now: one that is replayed may come back meanwhile. */
static bool visit_table(struct visit *visit, const struct database *database, int64_t first, int64_t last,
                        struct error *err) {
    SCOPED(arena) lasting = {0};
    SCOPED(arena) page = {0};
    struct db_schema schema = messaging_schema;
    schema.name = database->schema->db->name;
    visit->name = database->name;
    struct db *db = visit->db = database_open(&lasting, &schema, database->url, &page);
    const int64_t newest = dead_letters_last_number(db);
    for (size_t count = PAGE_ROWS; count == PAGE_ROWS; arena_drop(&page)) {
        const dead_letter_list found = dead_letters_find(db, database->name, first, MIN(last, newest), PAGE_ROWS);
        if (!db_commit(db, err))
            return error_wrap(err, "could not read the dead letters of %s", database->name);
        count = found.count;
        EACH (dead_letter, found) {
            first = dead_letter->number + 1;
            visit->found++;
            if (!visit->act(visit, dead_letter, err)) {
                (void)fprintf(stderr, "%s: %s\n", dead_letter->id, err->message);
                visit->failed++;
            }
        }
    }
    return true;
}

static bool all_went_well(const struct visit *visit, struct error *err) {
    return !visit->failed || error_set(err, "failed for %" PRId64 " of %" PRId64, visit->failed, visit->found);
}

/* A database that is down keeps nobody from the others. */
static bool visit_all(struct visit *visit, struct error *err) {
    SCOPED(arena) arena = {0};
    const database_list databases = databases_list(&arena);
    int tables = 0, unread = 0;
    EACH (database, databases) {
        if (database->schema == &schemas[GATEWAY]) /* it handles no queue */
            continue;
        tables += *database->url != '\0';
        if (!*database->url) {
            (void)fprintf(stderr, "%s: skipped, because %s is not set\n", database->name, database->url_setting);
        } else if (!visit_table(visit, database, 1, INT64_MAX, err)) {
            (void)fprintf(stderr, "%s\n", err->message);
            unread++;
        }
    }
    if (!tables)
        return error_set(err, "no database is named. Set the services' URLs, or give --dir");
    if (unread)
        return error_set(err, "%d of %d databases could not be read", unread, tables);
    if (!visit->found)
        (void)fprintf(stderr, "There are no dead letters.\n");
    return all_went_well(visit, err);
}

static bool visit_one(const char *id, struct visit *visit, struct error *err) {
    SCOPED(arena) arena = {0};
    const database_list databases = databases_list(&arena);
    const struct database *database = NULL;
    EACH (each, databases)
        database = strcmp(each->name, chosen.table.name) == 0 ? each : database;
    if (!database || !*database->url)
        return error_set(err, "%s is not set. Set it, or give --dir",
                         database ? database->url_setting : order_database_named(chosen.table.name)->url_setting);
    if (!visit_table(visit, database, chosen.number, chosen.number, err))
        return false;
    if (!visit->found)
        return error_set(err, "there is no dead letter %s; see `orderly dead-letters list`", id);
    return all_went_well(visit, err);
}

/* In ASCII, so that no text in a dead letter can steer a terminal. */
static void print_dead_letter(const struct visit *visit, const struct dead_letter *dead_letter, size_t flags) {
    json_auto_t *shown = dead_letter_as_json(db_arena(visit->db), dead_letter);
    print_json(shown, flags | JSON_ENSURE_ASCII);
}

static bool list(const struct visit *visit, const struct dead_letter *dead_letter, G_GNUC_UNUSED struct error *err) {
    g_autofree char *reason = g_strescape(dead_letter->reason, "\"");
    if (as_json)
        print_dead_letter(visit, dead_letter, JSON_COMPACT);
    else
        printf("%-14s %s  %-18s %s\n", dead_letter->id, time_format(dead_letter->created_at).text,
               dead_letter_kind(db_arena(visit->db), dead_letter), reason);
    return true;
}

static bool show(const struct visit *visit, const struct dead_letter *dead_letter, G_GNUC_UNUSED struct error *err) {
    print_dead_letter(visit, dead_letter, JSON_INDENT(2));
    return true;
}

static bool commit_taking(const struct visit *visit, struct db_rows *taken, struct error *err) {
    return db_commit(visit->db, err) && (db_next(taken) || error_set(err, "somebody else has just dealt with it"));
}

static bool replay(const struct visit *visit, const struct dead_letter *dead_letter, struct error *err) {
    const char *refusal = dead_letter_replay_refusal(dead_letter_item(db_arena(visit->db), dead_letter));
    if (refusal)
        return error_set(err, "can only be discarded: %s", refusal);
    if (!commit_taking(visit,
                       dead_letter_replay(visit->db, db_arena(visit->db), dead_letter,
                                          dead_letter_table_named(visit->name).sender),
                       err))
        return false;
    printf("Queued %s again.\n", dead_letter->id);
    return true;
}

static bool discard(const struct visit *visit, const struct dead_letter *dead_letter, struct error *err) {
    return commit_taking(visit, dead_letter_discard(visit->db, dead_letter), err) && show(visit, dead_letter, err);
}

static bool read_id(const struct invocation *call, struct error *err) {
    return dead_letter_id_parse(call->operand, &chosen.table, &chosen.number) ||
           error_set(err, "\"%s\" is no id such as orders:7, which `orderly dead-letters list` gives", call->operand);
}

static bool read_id_or_all(const struct invocation *call, struct error *err) {
    return strcmp(call->operand, "all") == 0 || read_id(call, err);
}

static bool run_list(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    return visit_all(&(struct visit){list}, err);
}

static bool run_show(const struct invocation *call, struct error *err) {
    return visit_one(call->operand, &(struct visit){show}, err);
}

static bool run_replay(const struct invocation *call, struct error *err) {
    struct visit visit = {replay};
    return chosen.table.name ? visit_one(call->operand, &visit, err) : visit_all(&visit, err);
}

static bool run_discard(const struct invocation *call, struct error *err) {
    return visit_one(call->operand, &(struct visit){discard}, err);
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
