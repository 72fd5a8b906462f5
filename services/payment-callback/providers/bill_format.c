#include "services/payment-callback/providers/bill_format.h"

#include <glib.h>
#include <string.h>

bool bill_movement_named(const struct bill_format *format, const char *word, enum movement *movement) {
    for (size_t i = 0; format->types[i].word; i++) {
        *movement = format->types[i].movement;
        if (g_ascii_strcasecmp(word, format->types[i].word) == 0)
            return true;
    }
    *movement = MOVEMENT_OTHER;
    return format->has_further_types && *word;
}

int64_t bill_day_of(const struct bill_format *format, int64_t time) {
    return time - (time + HOURS(format->utc_offset_hours)) % DAYS(1);
}

struct short_text bill_date_of(const struct bill_format *format, int64_t time) {
    struct short_text date = time_format(time + HOURS(format->utc_offset_hours));
    date.text[strlen("YYYY-MM-DD")] = '\0';
    return date;
}
