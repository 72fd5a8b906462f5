#include "common/base/clock.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *suffix;
    int64_t length;
} units[] = {{"d", DAYS(1)}, {"h", HOURS(1)}, {"m", MINUTES(1)}, {"s", SECONDS(1)}, {"ms", 1}};

struct short_text time_format(int64_t time) {
    /* Neighbouring calls mostly show the same few seconds, and strftime is a large part of writing a reply. */
    static _Thread_local struct {
        time_t second;
        struct short_text shown;
    } recent[7];
    const time_t second = (time_t)(CLAMP(time, 0, INT64_C(253402300799999)) / 1000);
    const size_t slot = (size_t)second % G_N_ELEMENTS(recent);
    if (recent[slot].second != second || !recent[slot].shown.text[0]) {
        struct tm parts;
        recent[slot].second = second;
        (void)strftime(recent[slot].shown.text, sizeof(struct short_text), "%FT%T.000Z", gmtime_r(&second, &parts));
    }
    struct short_text shown = recent[slot].shown;
    char *digit = shown.text + strlen("2026-01-01T00:00:00.00");
    for (int64_t rest = MAX(time, 0) % 1000; rest; rest /= 10)
        *digit-- = (char)('0' + rest % 10);
    return shown;
}

bool time_parse(const char *text, int64_t *time) {
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(upper, NULL);
    if (!parsed)
        return false;
    *time = SECONDS(g_date_time_to_unix(parsed)) + g_date_time_get_microsecond(parsed) / 1000;
    return *time >= 0;
}

struct short_text duration_format(int64_t duration) {
    size_t unit = 0;
    while (duration % units[unit].length != 0)
        unit++;
    struct short_text shown;
    g_snprintf(shown.text, sizeof shown.text, "%" PRId64 "%s", duration / units[unit].length, units[unit].suffix);
    return shown;
}

bool duration_parse(const char *text, int64_t *duration) {
    const size_t digits = strspn(text, "0123456789");
    for (size_t unit = 0; digits > 0 && digits <= 10 && unit < G_N_ELEMENTS(units); unit++) {
        if (strcmp(text + digits, units[unit].suffix) == 0) {
            *duration = g_ascii_strtoll(text, NULL, 10) * units[unit].length;
            return true;
        }
    }
    return false;
}
