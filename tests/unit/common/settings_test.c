#include "common/base/clock.h"
#include "common/base/settings.h"
#include "tests/support/unit.h"

#include <unistd.h>

static const char *secret;
static int64_t count, window, level;
static bool is_on;

static const struct setting settings[] = {
    {"EXAMPLE_SECRET", SETTING_SECRET, &secret, .help = "It signs things."},
    {"EXAMPLE_COUNT", SETTING_NUMBER, &count, "4", 1, 10},
    {"EXAMPLE_WINDOW", SETTING_DURATION, &window, "15m", 100, HOURS(1)},
    {"EXAMPLE_SWITCH", SETTING_SWITCH, &is_on, "on"},
    {"EXAMPLE_LEVEL", SETTING_CHOICE, &level, "loud", .choices = (const char *const[]){"quiet", "loud", NULL}},
    {"EXAMPLE_<NAME>_URL", SETTING_PATTERN},
    {0},
};

/* Empty if the settings load. */
static const char *complaint(void) {
    static struct error err;
    return settings_load(settings, &err) ? "" : err.message;
}

static const char *complaint_about(const char *name, const char *value) {
    g_setenv("EXAMPLE_SECRET", "hush", true);
    g_setenv(name, value, true);
    const char *message = complaint();
    g_unsetenv(name);
    return message;
}

UNIT(what_is_unset_or_empty_takes_its_default) {
    ck_assert_str_eq(complaint_about("EXAMPLE_COUNT", ""), "");
    ck_assert(count == 4 && window == MINUTES(15) && is_on && level == 1);
}
END_TEST

UNIT(the_ends_of_a_range_are_in_it) {
    ck_assert(!*complaint_about("EXAMPLE_COUNT", "10") && count == 10);
    ck_assert(!*complaint_about("EXAMPLE_WINDOW", "100ms") && window == 100);
    ck_assert(!*complaint_about("EXAMPLE_WINDOW", "60m") && window == HOURS(1));
    ck_assert(!*complaint_about("EXAMPLE_SWITCH", "off") && !is_on);
    ck_assert(!*complaint_about("EXAMPLE_LEVEL", "quiet") && level == 0);
}
END_TEST

UNIT(an_unfit_value_is_named_with_what_would_fit) {
    ck_assert_str_eq(complaint_about("EXAMPLE_COUNT", "11"),
                     "EXAMPLE_COUNT is \"11\", but must be a whole number from 1 to 10");
    ck_assert_str_eq(complaint_about("EXAMPLE_WINDOW", "99ms"),
                     "EXAMPLE_WINDOW is \"99ms\", but must be a duration from 100ms to 1h");
    ck_assert_str_eq(complaint_about("EXAMPLE_SWITCH", "true"), "EXAMPLE_SWITCH is \"true\", but must be on or off");
    ck_assert_str_eq(complaint_about("EXAMPLE_LEVEL", "LOUD"),
                     "EXAMPLE_LEVEL is \"LOUD\", but must be one of quiet, loud");
    ck_assert(*complaint_about("EXAMPLE_COUNT", "4x") && *complaint_about("EXAMPLE_WINDOW", "500"));
}
END_TEST

UNIT(a_missing_setting_is_explained) {
    ck_assert_str_eq(complaint(), "EXAMPLE_SECRET is not set. It signs things.");
}
END_TEST

UNIT(a_secret_comes_from_a_file_without_its_last_newline_but_not_from_both) {
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    ck_assert(g_file_set_contents(path, "two words\n", -1, NULL));
    g_setenv("EXAMPLE_SECRET_FILE", path, true);
    const bool loaded = !*complaint();
    unlink(path);
    ck_assert(loaded);
    ck_assert_str_eq(secret, "two words");

    ck_assert(g_str_has_prefix(complaint(), "EXAMPLE_SECRET_FILE: "));
    ck_assert_str_eq(complaint_about("EXAMPLE_SECRET", "hush"),
                     "EXAMPLE_SECRET and EXAMPLE_SECRET_FILE are both set; keep one");
}
END_TEST
