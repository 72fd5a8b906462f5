#include "tools/operations/archive/archive.h"
#include "tools/operations/schemas.h"
#include "tools/orderly/commands.h"
#include "tools/orderly/options.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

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

struct outcome {
    int64_t archived, files, unfinished, active, disagreeing;
};

static struct outcome outcome_of(const struct archive *archive) {
    const int64_t *verdicts = archive->verdicts;
    const int64_t archived = given.is_dry_run ? verdicts[ARCHIVE_ORDER] : archive->removed;
    const int64_t changed_meanwhile = verdicts[ARCHIVE_ORDER] - archived;
    return (struct outcome){archived, archive->files, verdicts[KEEP_UNFINISHED],
                            verdicts[KEEP_ACTIVE] + changed_meanwhile, verdicts[KEEP_DISAGREEING]};
}

static void print_json(struct outcome outcome, int64_t cutoff) {
    json_auto_t *object = json_pack("{ss sI sI sI sI sI}", "before", time_format(cutoff).text, "archived",
                                    outcome.archived, "files", outcome.files, "unfinished", outcome.unfinished,
                                    "active", outcome.active, "disagreeing", outcome.disagreeing);
    json_dumpf(object, stdout, JSON_COMPACT);
    putchar('\n');
}

static void print_text(struct outcome outcome, int64_t cutoff) {
    printf("Orders from before %s: %" PRId64, time_format(cutoff).text, outcome.archived);
    if (given.is_dry_run)
        printf(" would be archived.\n");
    else
        printf(" archived, in %" PRId64 " file%s.\n", outcome.files, outcome.files == 1 ? "" : "s");
    printf("Kept: %" PRId64 " unfinished, %" PRId64 " active since, %" PRId64 " on which the books disagree.\n",
           outcome.unfinished, outcome.active, outcome.disagreeing);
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
    if (given.as_json)
        print_json(outcome_of(&archive), archive.cutoff);
    else
        print_text(outcome_of(&archive), archive.cutoff);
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
