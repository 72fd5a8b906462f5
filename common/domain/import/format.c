#include "common/domain/import/catalog.h"
#include "common/domain/money.h"

#include <string.h>

static bool is(const char *option, const char *word) {
    return option && g_ascii_strcasecmp(option, word) == 0;
}

static void release_zone(void *zone) {
    g_time_zone_unref(zone);
}

/* GLib also takes POSIX rules, in which UTC+8 lies west of Greenwich, and any file's path. */
GTimeZone *zone_named(struct arena *arena, const char *name) {
    const bool is_posix_rule = g_ascii_isalpha(*name) && strpbrk(name, G_CSET_DIGITS) && !strchr(name, '/');
    return is_posix_rule || *name == '/' || strstr(name, "..")
               ? NULL
               : arena_defer(arena, release_zone, g_time_zone_new_identifier(name));
}

static const char *or_null(const char *option) {
    return option && *option ? option : NULL;
}

static bool read_column_names(struct arena *arena, char *const *given, struct column_name *names, struct error *err) {
    const column_list known = known_columns(arena);
    for (size_t i = 0; given && given[i]; i++) {
        const char *equals = strchr(given[i], '='),
                   *ours = equals ? text_trimmed(arena, given[i], (size_t)(equals - given[i])) : "";
        bool is_known = false;
        EACH (column, known)
            is_known |= strcmp(column->term->name, ours) == 0;
        if (!is_known || i == MAX_NAMED_COLUMNS)
            return error_set(err, "--column is \"%s\", but must be like price=\"Variant Price\", at most %d times",
                             given[i], MAX_NAMED_COLUMNS);
        names[i] = (struct column_name){ours, equals + 1};
    }
    return true;
}

bool catalog_format_read(struct arena *arena, struct format_options given, struct catalog_format *format,
                         struct error *err) {
    *format = (struct catalog_format){or_null(given.encoding) ? given.encoding : "UTF-8"};
    format->times.given = is(given.date_order, "dmy")   ? DAY_FIRST
                          : is(given.date_order, "mdy") ? MONTH_FIRST
                          : is(given.date_order, "ymd") ? YEAR_FIRST
                                                        : 0;
    if (or_null(given.date_order) && !format->times.given)
        return error_set(err, "--date-order is \"%s\", but must be dmy, mdy or ymd", given.date_order);
    if (or_null(given.timezone) && !(format->times.zone = zone_named(arena, given.timezone)))
        return error_set(err, "--timezone is \"%s\", but must be like Europe/Berlin, UTC or +08:00", given.timezone);
    format->currency = or_null(given.currency) ? arena_defer(arena, g_free, g_ascii_strup(given.currency, -1)) : NULL;
    if (format->currency && currency_decimals(format->currency) < 0)
        return error_set(err, "--currency is \"%s\", but must be an ISO 4217 code such as USD", given.currency);
    return decimal_mark_named(or_null(given.decimal), &format->numbers.given, err) &&
           read_column_names(arena, given.columns, format->columns, err);
}
