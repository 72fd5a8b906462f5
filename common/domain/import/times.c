/* Times and durations as people type them. Readers return NULL, or a complaint that follows the quoted cell. */
#include "common/domain/import/sheet.h"

#include "common/base/clock.h"

#include <stdlib.h>
#include <string.h>

#define NOT_A_TIME "is not a date and time. Write it like 2026-11-27 09:00 +01:00"

/* A date of three parts, each a number or a month's name, and then perhaps a time of day and a zone. */
static const char time_pattern[] =
    "^ (?: (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* [.,]* \\s* )?"
    "(?<first>  [0-9]{1,4} | [a-z]{3,9} ) (?:st|nd|rd|th)? [-/.,\\s年]+"
    "(?<second> [0-9]{1,2} | [a-z]{3,9} ) (?:st|nd|rd|th)? [-/.,\\s月]+"
    "(?<third>  [0-9]{1,4} ) [.日]?"
    "(?: (?:T | ,? \\s+ (?:at\\s)? | (?<=日))"
    "    (?<hour> [0-9]{1,2} ) (?= : | \\s*[ap]\\.?m )"
    "    (?: : (?<minute> [0-9]{2} ) (?: : (?<seconds> [0-9]{2} ) (?: [.,] (?<fraction> [0-9]{1,9} ) )? )? )?"
    "    (?: \\s* (?<half> [ap] ) \\.?m\\.? )?"
    "    \\s* (?<utc> Z | UTC | GMT )? (?<offset> [-+] [0-9]{1,2} (?: :?[0-9]{2} )? )?"
    ")? $";

static GMatchInfo *match(GRegex **compiled, const char *pattern, const char *text) {
    if (!*compiled)
        *compiled = g_regex_new(pattern, G_REGEX_EXTENDED | G_REGEX_CASELESS, 0, NULL);
    GMatchInfo *parts = NULL;
    if (!g_regex_match(*compiled, text, 0, &parts))
        g_clear_pointer(&parts, g_match_info_free);
    return parts;
}

static GMatchInfo *match_time(const char *cell) {
    static GRegex *compiled;
    return match(&compiled, time_pattern, cell);
}

/* In lower case; empty if the part is absent. */
static struct short_text part(const GMatchInfo *parts, const char *name) {
    g_autofree char *text = g_match_info_fetch_named(parts, name);
    g_autofree char *lower = g_ascii_strdown(text ? text : "", -1);
    struct short_text copy;
    g_strlcpy(copy.text, lower, sizeof copy.text);
    return copy;
}

static int number(const char *digits) {
    return (int)strtol(digits, NULL, 10);
}

/* 0 if it is none. */
static int month_number(const char *text) {
    static const char *const names[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(names[i], text))
            return (int)i + 1;
    return number(text);
}

struct date {
    int year, month, day;
};

/* Its year is 0 if the parts make no date in that order. */
static struct date date_in_order(const GMatchInfo *parts, enum date_order order) {
    const struct short_text first = part(parts, "first"), second = part(parts, "second"), third = part(parts, "third");
    const char *year = order == YEAR_FIRST ? first.text : third.text;
    const char *day = order == YEAR_FIRST ? third.text : order == DAY_FIRST ? first.text : second.text;
    const struct date date = {number(year) + (strlen(year) == 2 ? 2000 : 0),
                              month_number(order == MONTH_FIRST ? first.text : second.text), number(day)};
    const bool is_valid = date.year > 1970 && date.year <= 9999 && date.day <= 31 &&
                          g_date_valid_dmy((GDateDay)date.day, (GDateMonth)date.month, (GDateYear)date.year);
    return is_valid ? date : (struct date){0};
}

static unsigned fitting_orders(const GMatchInfo *parts) {
    unsigned orders = 0;
    for (unsigned order = DAY_FIRST; order <= YEAR_FIRST; order <<= 1)
        orders |= date_in_order(parts, order).year ? order : 0;
    /* 27-Nov-26 is one of Excel's own formats. */
    return orders & DAY_FIRST && g_ascii_isalpha(part(parts, "second").text[0]) ? DAY_FIRST : orders;
}

static bool is_one(unsigned orders) {
    return __builtin_popcount(orders) == 1;
}

/* A month's name or a leading four-digit year is clear in any file, and says nothing about its other dates. */
static bool depends_on_custom(const GMatchInfo *parts) {
    const struct short_text first = part(parts, "first");
    return strlen(first.text) <= 2 && g_ascii_isdigit(part(parts, "second").text[0]);
}

void time_style_observe(struct time_style *style, const char *cell) {
    g_autoptr(GMatchInfo) parts = *cell ? match_time(cell) : NULL;
    if (parts && depends_on_custom(parts) && is_one(fitting_orders(parts)))
        style->seen |= fitting_orders(parts);
}

static const char *read_date(const struct time_style *style, const GMatchInfo *parts, struct date *date) {
    unsigned orders = fitting_orders(parts);
    if (!orders)
        return "is not a day of the calendar after 1970";
    if (style->given && depends_on_custom(parts) && !(orders &= style->given))
        return "is not a date in the order that --date-order names";
    if (is_one(style->seen) && orders & style->seen)
        orders = style->seen;
    *date = (struct date){0};
    for (unsigned order = DAY_FIRST; order <= YEAR_FIRST; order <<= 1) {
        const struct date reading = orders & order ? date_in_order(parts, order) : *date;
        if (date->year && memcmp(date, &reading, sizeof reading) != 0)
            return "could be more than one date. Give the order of day, month and year with --date-order dmy, mdy or "
                   "ymd";
        *date = reading;
    }
    return NULL;
}

/* What a clock on the wall shows, counted as if it were UTC. */
static bool read_wall_time(const GMatchInfo *parts, struct date date, int64_t *seconds) {
    int hour = number(part(parts, "hour").text);
    const char half = part(parts, "half").text[0];
    if (half && (hour < 1 || hour > 12))
        return false;
    hour = half ? hour % 12 + (half == 'p' ? 12 : 0) : hour;
    g_autoptr(GDateTime) wall = g_date_time_new_utc(
        date.year, date.month, date.day, hour, number(part(parts, "minute").text), number(part(parts, "seconds").text));
    *seconds = wall ? g_date_time_to_unix(wall) : 0;
    return wall != NULL;
}

static const char *read_offset(const char *text, int *offset) {
    const char *digits = *text ? text + 1 : text;
    const size_t length = strlen(digits);
    const int minutes = length > 2 ? number(digits + length - 2) : 0;
    const int hours = length > 2 && !strchr(digits, ':') ? number(digits) / 100 : number(digits);
    *offset = (*text == '-' ? -60 : 60) * (hours * 60 + minutes);
    return hours > 14 || minutes > 59 ? "has an offset that no time zone has" : NULL;
}

static int offset_at(GTimeZone *zone, int64_t second) {
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, second));
}

static const char *find_offset(GTimeZone *zone, int64_t wall, int *offset) {
    const int64_t day = DAYS(1) / SECONDS(1);
    const int earlier = offset_at(zone, wall - day), later = offset_at(zone, wall + day);
    const bool earlier_fits = offset_at(zone, wall - earlier) == earlier;
    const bool later_fits = offset_at(zone, wall - later) == later;
    *offset = earlier_fits ? earlier : later;
    if (earlier != later && earlier_fits == later_fits)
        return "is skipped or comes twice when the clocks change. Add its offset, as in +01:00";
    return NULL;
}

const char *read_time(const struct time_style *style, const char *cell, bool is_end, int64_t *time) {
    g_autoptr(GMatchInfo) parts = match_time(cell);
    if (!parts)
        return NOT_A_TIME;
    struct date date;
    const char *complaint = read_date(style, parts, &date);
    if (complaint)
        return complaint;
    int64_t wall = 0;
    if (!read_wall_time(parts, date, &wall))
        return "is not a time of day";
    if (date.year == 9999) { /* it stands for "never", so neither the hour nor the zone matters */
        *time = SECONDS(wall);
        return NULL;
    }
    if (is_end && !part(parts, "hour").text[0])
        return "could mean the start or the end of that day. Add the time, as in 23:59:59";

    const bool has_zone = part(parts, "utc").text[0] || part(parts, "offset").text[0];
    if (!has_zone && !style->zone)
        return "has no time zone. Name it, as in --timezone Europe/Berlin, or add an offset such as +01:00 to the time";
    int offset = 0;
    complaint = has_zone ? read_offset(part(parts, "offset").text, &offset) : find_offset(style->zone, wall, &offset);
    g_autofree char *milliseconds = g_strdup_printf("%s000", part(parts, "fraction").text);
    milliseconds[3] = '\0';
    *time = SECONDS(wall - offset) + number(milliseconds);
    return complaint;
}

const char *read_duration(const char *cell, int64_t *duration) {
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"ms", 1}, {"s", SECONDS(1)}, {"m", MINUTES(1)}, {"h", HOURS(1)}, {"d", DAYS(1)}};
    static GRegex *in_units, *like_a_clock;
    g_autoptr(GMatchInfo) parts = match(&in_units,
                                        "^ (?: (?<d>[0-9]{1,9}) \\s* d(?:ays?)? \\s* )?"
                                        "  (?: (?<h>[0-9]{1,9}) \\s* h(?:(?:ou)?rs?)? \\s* )?"
                                        "  (?: (?<m>[0-9]{1,9}) \\s* m(?:in(?:ute)?s?)? \\s* )?"
                                        "  (?: (?<s>[0-9]{1,9}) \\s* s(?:ec(?:ond)?s?)? \\s* )?"
                                        "  (?: (?<ms>[0-9]{1,9}) \\s* ms )? $",
                                        cell);
    if (!parts)
        parts = match(&like_a_clock, "^ (?<h>[0-9]{1,3}) : (?<m>[0-5][0-9]) : (?<s>[0-5][0-9]) $", cell);
    if (!parts)
        return "is not a duration with a unit. Write it like 90s, 15m or 2h";
    *duration = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        *duration += number(part(parts, units[i].name).text) * units[i].length;
    return NULL;
}
