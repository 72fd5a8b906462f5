/* The cells of a CSV bill, as delivered or as a spreadsheet wrote them again. Readers return NULL, or a complaint that
 * follows the quoted cell in a sentence. */
#include "tools/operations/reconcile/bill/reading.h"

#include "common/domain/money.h"

#include <string.h>

/* A spreadsheet keeps 15 digits of a number, and writes zeros for the rest. Ten of them in one id are no accident even
 * among millions of ids, nor are five in a column where no id has any other digit there. */
enum { KEPT_DIGITS = 15, TELLING_ZEROS_IN_AN_ID = 10, TELLING_ZEROS_IN_A_COLUMN = 5 };

const char *cell_unwrapped(struct arena *arena, const char *cell) {
    const size_t length = strlen(cell);
    if (length > 2 && g_str_has_prefix(cell, "=\"") && cell[length - 1] == '"')
        return text_trimmed(arena, cell + 2, length - 3);
    return *cell == '`' || *cell == '\'' ? text_trimmed(arena, cell + 1, length - 1) : cell;
}

static bool is_scientific(const char *cell) {
    const char *exponent = cell + strspn(cell, G_CSET_DIGITS ".,");
    if (exponent == cell || g_ascii_toupper(*exponent) != 'E')
        return false;
    const char *digits = exponent + 1 + (exponent[1] == '+');
    return (exponent[1] == '+' || strpbrk(cell, ".,")) && *digits && !digits[strspn(digits, G_CSET_DIGITS)];
}

const char *cell_check_id(struct id_evidence *evidence, const char *cell) {
    const size_t length = strspn(cell, G_CSET_DIGITS);
    size_t lost = 0;
    if (length > KEPT_DIGITS && !cell[length]) {
        lost = strspn(cell + KEPT_DIGITS, "0") == length - KEPT_DIGITS ? length - KEPT_DIGITS : 0;
        evidence->lost_digits += lost;
        evidence->keeps_all_digits |= lost == 0;
    }
    return is_scientific(cell) || lost >= TELLING_ZEROS_IN_AN_ID
               ? "is an id that a spreadsheet has rounded. " ROUNDING_ADVICE
               : NULL;
}

bool ids_are_rounded(const struct id_evidence *evidence) {
    return !evidence->keeps_all_digits && evidence->lost_digits >= TELLING_ZEROS_IN_A_COLUMN;
}

/* Many times faster than read_time. */
static bool read_delivered_time(GTimeZone *zone, const char *cell, int64_t *time) {
    if (strlen(cell) < strlen("2026-03-01 16:15:20") || cell[4] != '-' || cell[7] != '-')
        return false;
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(cell, zone);
    if (parsed)
        *time = SECONDS(g_date_time_to_unix(parsed)) + g_date_time_get_microsecond(parsed) / 1000;
    return parsed != NULL;
}

const char *cell_read_time(const struct bill *bill, const char *cell, int64_t *time) {
    static GTimeZone *zones[12 + 1 + 14]; /* by their offsets in hours, from -12 */
    GTimeZone **zone = &zones[12 + bill->format->utc_offset_hours];
    if (!*zone)
        *zone = g_time_zone_new_offset(bill->format->utc_offset_hours * 3600);
    if (read_delivered_time(*zone, cell, time))
        return NULL;

    /* The bill's day tells what 01/03/26 means. */
    int readings = 0;
    for (unsigned order = DAY_FIRST; order <= YEAR_FIRST; order <<= 1) {
        int64_t reading = 0;
        if (read_time(&(struct time_style){order, .zone = *zone}, cell, false, &reading))
            continue;
        readings += readings == 0 || reading != *time;
        *time = reading;
        if (bill->day && bill_covers(bill, reading))
            return NULL;
    }
    if (readings == 0)
        return "is not a date and time";
    return readings > 1 && !bill->day ? "could be more than one date. Name the bill's day with --date" : NULL;
}

const char *cell_read_amount(struct arena *arena, const struct bill_format *format, const struct number_style *style,
                             const char *cell, struct bill_row *row) {
    if (row->movement != MOVEMENT_CHARGE) {
        const char *minus = strstr(cell, "−");
        char *copy = arena_text(arena, cell);
        if (minus)
            memset(copy + (minus - cell), ' ', strlen("−"));
        cell = g_strdelimit(copy, "-()", ' ');
    }
    if (format->counts_minor_units)
        return read_count(arena, style, cell, 0, MONEY_MAX, &row->amount);
    return read_price(arena, style, cell + (*cell == '+'), row->currency, &row->amount);
}
