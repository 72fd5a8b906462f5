#include "tools/operations/archive/archive.h"
#include "tools/orderly/commands.h"

#include <inttypes.h>

/* Outlasts idempotency keys, the event feed, and the providers' repeats of a callback. */
#define LEAST_AGE DAYS(7)
#define GREATEST_AGE DAYS(36500)

static struct {
    char *age, *folder;
    gboolean is_dry_run, as_json;
} given;

static int64_t age;

static const GOptionEntry options[] = {
    {"older-than", 0, 0, G_OPTION_ARG_STRING, &given.age, "How long an order must have been finished; at least 7d",
     "DURATION"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &given.folder, "The folder for the files, which must exist", "FOLDER"},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &given.is_dry_run, "Only count", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.as_json, "Print one JSON object", NULL},
    {0},
};

static void print_outcome(const struct archive *archive) {
    const int64_t *verdicts = archive->verdicts;
    const int64_t archived = given.is_dry_run ? verdicts[ARCHIVE_ORDER] : archive->removed;
    const int64_t changed_meanwhile = verdicts[ARCHIVE_ORDER] - archived;
    const int64_t active = verdicts[KEEP_ACTIVE] + changed_meanwhile;
    if (given.as_json) {
        json_auto_t *outcome = json_pack("{ss sI sI sI sI sI}", "before", time_format(archive->cutoff).text, "archived",
                                         archived, "files", archive->files, "unfinished", verdicts[KEEP_UNFINISHED],
                                         "active", active, "disagreeing", verdicts[KEEP_DISAGREEING]);
        print_json(outcome, JSON_COMPACT);
        return;
    }
    printf("Orders from before %s: %" PRId64, time_format(archive->cutoff).text, archived);
    if (given.is_dry_run)
        printf(" would be archived.\n");
    else
        printf(" archived, in %" PRId64 " file%s.\n", archive->files, plural(archive->files));
    printf("Kept: %" PRId64 " unfinished, %" PRId64 " active since, %" PRId64 " on which the books disagree.\n",
           verdicts[KEEP_UNFINISHED], active, verdicts[KEEP_DISAGREEING]);
}

static bool read_options(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    if (!given.age)
        return error_set(err, "--older-than is missing: an age such as 400d");
    if (!(given.folder && *given.folder) && !given.is_dry_run)
        return error_set(err, "--to is missing: the folder for the files");
    return option_read_duration("--older-than", given.age, LEAST_AGE, GREATEST_AGE, &age, err);
}

static bool run(G_GNUC_UNUSED const struct invocation *call, struct error *err) {
    SCOPED(archive) archive = {0};
    if (!archive_run(&archive, age, given.is_dry_run ? NULL : given.folder, err))
        return error_wrap(err, "stopped after %" PRId64 " orders", archive.removed);
    print_outcome(&archive);
    return true;
}

const struct command archive_command = {
    .name = "archive",
    .summary = "Move old, finished orders from the databases to compressed files",
    .options = options,
    .settings = {schema_url_settings, db_settings},
    .read_options = read_options,
    .run = run,
};
