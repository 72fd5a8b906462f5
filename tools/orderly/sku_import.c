#include "tools/orderly/commands.h"

#include <errno.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static gboolean is_dry_run;
static struct format_options given;

static struct catalog_format format;

static const GOptionEntry options[] = {
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry_run, "Show the changes, and make none", NULL},
    {"encoding", 0, 0, G_OPTION_ARG_STRING, &given.encoding, "The file's character set (UTF-8)", "NAME"},
    {"decimal", 0, 0, G_OPTION_ARG_STRING, &given.decimal, "The decimal mark, if the file leaves it open",
     "point|comma"},
    {"date-order", 0, 0, G_OPTION_ARG_STRING, &given.date_order, "How to read 01/02/2026", "dmy|mdy|ymd"},
    {"timezone", 0, 0, G_OPTION_ARG_STRING, &given.timezone, "For times without an offset, as in Europe/Berlin",
     "ZONE"},
    {"currency", 0, 0, G_OPTION_ARG_STRING, &given.currency, "For a file without that column", "CODE"},
    {"column", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.columns,
     "The file's name for one of ours, as in price=\"Sale price\"", "OURS=NAME"},
    {0},
};

static bool read_options(const struct invocation *call, struct error *err) {
    return catalog_format_read(call->arena, given, &format, err);
}

/* Reads one byte past the limit, for the catalog to notice. */
static bool read_file(struct arena *arena, const char *path, bytes *contents, struct error *err) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    contents->data = arena_defer(arena, g_free, g_malloc(MAX_SHEET_BYTES + 1));
    contents->len = file ? fread(contents->data, 1, MAX_SHEET_BYTES + 1, file) : 0;
    return (file && !ferror(file)) || error_set(err, "could not read %s: %s", path, g_strerror(errno));
}

static bool is_faultless(const struct catalog *catalog, const char *path, struct error *err) {
    EACH (fault, catalog->faults)
        (void)fprintf(stderr, "%s\n", *fault);
    if (catalog->fault_count > catalog->faults.count)
        (void)fprintf(stderr, "... and %zu more.\n", catalog->fault_count - catalog->faults.count);
    return catalog->fault_count == 0 || error_set(err, "%s has %zu error%s; nothing was imported", path,
                                                  catalog->fault_count, plural((int64_t)catalog->fault_count));
}

static bool run(const struct invocation *call, struct error *err) {
    bytes contents;
    if (!read_file(call->arena, call->operand, &contents, err))
        return false;
    struct catalog *catalog = catalog_read(call->arena, contents, format);
    if (!is_faultless(catalog, call->operand, err))
        return false;
    if (catalog->header.layout->marks[0])
        (void)fprintf(stderr, "Reading an export of %s. Skipping %zu row%s without a SKU or a price of its own.\n",
                      catalog->header.layout->name, catalog->skipped, plural((int64_t)catalog->skipped));
    EACH (name, catalog->header.ignored)
        (void)fprintf(stderr, "Ignoring the column %s.\n", text_quoted(call->arena, *name));

    struct report report = {is_dry_run ? stdout : NULL};
    if (!catalog_upload(catalog, &admin_api, true, &report, err) || !is_faultless(catalog, call->operand, err))
        return false;
    if (is_dry_run) {
        printf("Dry run: %zu to create, %zu to change, %zu unchanged.\n", report.created, report.changed,
               report.unchanged);
        return true;
    }
    report = (struct report){stdout};
    if (!catalog_upload(catalog, &admin_api, false, &report, err))
        return false;
    printf("%zu created, %zu changed, %zu unchanged.\n", report.created, report.changed, report.unchanged);
    return true;
}

const struct command sku_import_command = {
    .name = "sku import",
    .operand = "FILE",
    .summary = "Create and update SKUs and their stock from a CSV file",
    .options = options,
    .settings = {admin_api_settings},
    .read_options = read_options,
    .run = run,
};
