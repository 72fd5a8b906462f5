/* Checks of options' values, for a command's read_options. An option that was not given passes. */
#include "tools/orderly/commands.h"

bool option_check_count(const char *option, int number, int max, struct error *err) {
    return number == NOT_GIVEN || (number >= 1 && number <= max) ||
           error_set(err, "%s is %d, but must be from 1 to %d", option, number, max);
}

bool option_read_duration(const char *option, const char *text, int64_t min, int64_t max, int64_t *duration,
                          struct error *err) {
    return !text || (duration_parse(text, duration) && *duration >= min && *duration <= max) ||
           error_set(err, "%s is \"%s\", but must be a duration from %s to %s", option, text,
                     min ? duration_format(min).text : "0s", duration_format(max).text);
}
