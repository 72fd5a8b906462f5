/* Settings are environment variables. One declaration feeds the parser, --help and docs/settings.md. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

enum setting_kind {
    SETTING_TEXT,     /* const char *, "" when unset */
    SETTING_SECRET,   /* the same, but also read from the file that NAME_FILE names, and never shown */
    SETTING_NUMBER,   /* int64_t from min to max */
    SETTING_DURATION, /* int64_t milliseconds from min to max */
    SETTING_SWITCH,   /* bool, written "on" or "off" */
    SETTING_CHOICE,   /* int64_t, an index into choices */
    SETTING_PATTERN,  /* only documents a family of settings whose names are known at run time */
};

/* Lists of settings end in {0}, and lists of such lists in NULL. */
struct setting {
    const char *name;
    enum setting_kind kind;
    void *value;
    const char *fallback; /* NULL makes the setting required */
    int64_t min, max;
    const char *const *choices;
    const char *help;
};

MUST_CHECK bool settings_load(const struct setting *list, struct error *err);
/* On standard output: as rows of a Markdown table, or as text for --help. */
void settings_print(const struct setting *const *lists, bool as_markdown);
