/* Times and durations are int64_t milliseconds everywhere; times count from the Unix epoch. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SECONDS(count) ((count)*INT64_C(1000))
#define MINUTES(count) ((count)*SECONDS(60))
#define HOURS(count) ((count)*MINUTES(60))
#define DAYS(count) ((count)*HOURS(24))

int64_t clock_now(void);
/* Never steps; only differences mean anything. */
int64_t clock_monotonic(void);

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

/* Doubles from `first` with each failure, up to `longest`, less a random part of up to a quarter. */
int64_t backoff(int64_t first, int64_t longest, int64_t failures);
