/* Times and durations are int64_t milliseconds unless a name says otherwise; times count from the Unix epoch.
 * Only clock.c reads the system's clocks, so a test can link another in its place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SECONDS(count) ((count)*INT64_C(1000))
#define MINUTES(count) ((count)*SECONDS(60))
#define HOURS(count) ((count)*MINUTES(60))
#define DAYS(count) ((count)*HOURS(24))

int64_t clock_now_microseconds(void);
/* Never steps; only differences mean anything. */
int64_t clock_monotonic_microseconds(void);
#define clock_now() (clock_now_microseconds() / 1000)
#define clock_monotonic() (clock_monotonic_microseconds() / 1000)

struct short_text {
    char text[32];
};

/* RFC 3339 in UTC, with milliseconds. */
struct short_text time_format(int64_t time);
/* RFC 3339 with any offset, from 1970 to 9999. */
bool time_parse(const char *text, int64_t *time);

/* "500ms", "3s", "15m", "2h" or "7d". Formatting picks the largest unit that loses nothing. */
struct short_text duration_format(int64_t duration);
bool duration_parse(const char *text, int64_t *duration);
