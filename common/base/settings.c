#include "common/base/settings.h"

#include "common/base/arena.h"
#include "common/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct arena kept_until_exit;

/* An empty variable counts as unset, as it does in most deployment templates. */
static const char *variable(const char *name) {
    const char *text = g_getenv(name);
    return text && *text ? text : NULL;
}

static bool find_text(const struct setting *setting, const char **text, struct error *err) {
    g_autofree char *file_variable = g_strconcat(setting->name, "_FILE", NULL);
    const char *path = setting->kind == SETTING_SECRET ? variable(file_variable) : NULL;
    *text = variable(setting->name);
    if (path && *text)
        return error_set(err, "%s and %s are both set; keep one", setting->name, file_variable);
    if (path) {
        char *contents = NULL;
        g_autoptr(GError) failure = NULL;
        if (!g_file_get_contents(path, &contents, NULL, &failure))
            return error_set(err, "%s: %s", file_variable, failure->message);
        *text = g_strchomp(arena_defer(&kept_until_exit, g_free, contents));
    }
    if (!*text || !**text)
        *text = setting->fallback;
    if (!*text)
        error_set(err, "%s is not set. %s", setting->name, setting->help);
    return *text != NULL;
}

/* What a value must look like; empty for free text. */
static char *describe_form(const struct setting *setting) {
    switch (setting->kind) {
    case SETTING_NUMBER:
        return g_strdup_printf("a whole number from %" PRId64 " to %" PRId64, setting->min, setting->max);
    case SETTING_DURATION:
        return g_strdup_printf("a duration from %s to %s", setting->min ? duration_format(setting->min).text : "0s",
                               duration_format(setting->max).text);
    case SETTING_SWITCH:
        return g_strdup("on or off");
    case SETTING_CHOICE: {
        g_autofree char *choices = g_strjoinv(", ", (char **)setting->choices);
        return g_strconcat("one of ", choices, NULL);
    }
    case SETTING_SECRET:
        return g_strdup("a secret, also read from the file that the name with _FILE gives");
    default:
        return g_strdup("");
    }
}

static bool parse(const struct setting *setting, const char *text) {
    int64_t *number = setting->value;
    switch (setting->kind) {
    case SETTING_NUMBER:
        return g_ascii_string_to_signed(text, 10, setting->min, setting->max, number, NULL);
    case SETTING_DURATION:
        return duration_parse(text, number) && *number >= setting->min && *number <= setting->max;
    case SETTING_SWITCH:
        *(bool *)setting->value = strcmp(text, "on") == 0;
        return strcmp(text, "on") == 0 || strcmp(text, "off") == 0;
    case SETTING_CHOICE:
        for (*number = 0; setting->choices[*number]; ++*number)
            if (strcmp(text, setting->choices[*number]) == 0)
                return true;
        return false;
    default:
        *(const char **)setting->value = text;
        return true;
    }
}

bool settings_load(const struct setting *list, struct error *err) {
    for (const struct setting *setting = list; setting->name; setting++) {
        const char *text = NULL;
        if (setting->kind == SETTING_PATTERN)
            continue;
        if (!find_text(setting, &text, err))
            return false;
        if (!parse(setting, text)) {
            g_autofree char *form = describe_form(setting);
            return error_set(err, "%s is \"%s\", but must be %s", setting->name, text, form);
        }
    }
    return true;
}

void settings_print(const struct setting *const *lists, bool as_markdown) {
    for (; *lists; lists++) {
        for (const struct setting *setting = *lists; setting->name; setting++) {
            g_autofree char *form = describe_form(setting);
            const char *fallback = !setting->fallback ? "required" : *setting->fallback ? setting->fallback : "none";
            const char *quote = as_markdown && fallback == setting->fallback ? "`" : "";
            form[0] = g_ascii_toupper(form[0]);
            printf(as_markdown ? "| `%s` | %s%s%s | %s%s%s%s |\n" : "  %s (%s%s%s)\n      %s%s%s%s\n", setting->name,
                   quote, fallback, quote, setting->help, *form ? " " : "", form, *form ? "." : "");
        }
    }
}
