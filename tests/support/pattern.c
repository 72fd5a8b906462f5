#include "tests/support/pattern.h"

static void release(void *value) {
    json_decref(value);
}

json_t *json_from(const char *source, size_t size) {
    return arena_defer(story_arena, release, json_loadb(source, size, JSON_REJECT_DUPLICATES, NULL));
}

json_t *json_spelled(const char *source) {
    const char *spelled = spelled_out(source);
    json_t *value = json_from(spelled, strlen(spelled));
    if (!value)
        story_fails("the scenario wrote something that is not JSON: %s", spelled);
    return value;
}

const char *json_shown(const json_t *value) {
    return value ? arena_defer(story_arena, free, json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT)) : "(nothing)";
}

static bool matches(const json_t *value, json_t *pattern) {
    if (json_is_object(pattern) && json_is_object(value)) {
        const char *name;
        json_t *member;
        json_object_foreach(pattern, name, member) {
            if (!matches(json_object_get(value, name), member))
                return false;
        }
        return true;
    }
    if (json_is_array(pattern) && json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(pattern); i++)
            if (!matches(json_array_get(value, i), json_array_get(pattern, i)))
                return false;
        return json_array_size(value) == json_array_size(pattern);
    }
    if (g_strcmp0(json_string_value(pattern), "*") == 0)
        return value && !json_is_null(value);
    return json_equal(value, pattern);
}

bool is_like(const json_t *value, const char *pattern) {
    return matches(value, json_spelled(pattern));
}

void expect_like(const json_t *value, const char *format, ...) {
    const char *pattern = FORMATTED(format);
    if (!is_like(value, pattern))
        story_fails("expected %s\n  got %s", spelled_out(pattern), json_shown(value));
}

json_t *those_like(const json_t *array, const char *format, ...) {
    json_t *pattern = json_spelled(FORMATTED(format)), *found = json_spelled("[]");
    EACH_ELEMENT(element, (json_t *)array)
    if (matches(element, pattern))
        json_array_append(found, element);
    return found;
}

json_t *value_at(const json_t *value, const char *path) {
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    json_t *found = (json_t *)value;
    for (char **step = steps; *step; step++)
        found = json_is_array(found) ? json_array_get(found, strtoul(*step, NULL, 10)) : json_object_get(found, *step);
    if (!found)
        story_fails("there is no %s in %s", path, json_shown(value));
    return found;
}

const char *text_at(const json_t *value, const char *path) {
    const json_t *found = value_at(value, path);
    if (!json_is_string(found))
        story_fails("%s is no string in %s", path, json_shown(value));
    return json_string_value(found);
}

int64_t number_at(const json_t *value, const char *path) {
    const json_t *found = value_at(value, path);
    if (!json_is_integer(found))
        story_fails("%s is no integer in %s", path, json_shown(value));
    return json_integer_value(found);
}

int64_t time_at(const json_t *value, const char *path) {
    int64_t time;
    if (!time_parse(text_at(value, path), &time))
        story_fails("%s is no time in %s", path, json_shown(value));
    return time;
}
