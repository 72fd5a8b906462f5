#include "common/http/router.h"

#include <string.h>

struct segment {
    const char *start;
    size_t length;
};

static bool matches(const char *pattern, const char *path, struct segment *parts) {
    for (; *pattern != '{'; pattern++, path++)
        if (*pattern != *path || !*pattern)
            return *pattern == *path;
    *parts = (struct segment){path, strcspn(path, "/")};
    return parts->length && matches(strchr(pattern, '}') + 1, path + parts->length, parts + 1);
}

struct http_match http_match(struct arena *arena, const struct http_route *first, size_t row_size, const char *method,
                             const char *path) {
    struct http_match match = {.row = -1, .parts = {"", ""}};
    for (int row = 0;; row++) {
        const struct http_route *route = G_STRUCT_MEMBER_P(first, row * row_size);
        struct segment parts[HTTP_MAX_PARTS] = {0};
        if (!route->pattern)
            return match;
        if (!matches(route->pattern, path, parts))
            continue;
        for (size_t i = 0; i < HTTP_MAX_PARTS; i++)
            match.parts[i] = parts[i].length ? arena_copy(arena, parts[i].start, parts[i].length) : "";
        if (strcmp(route->method, method) == 0 || *route->method == '*') {
            match.row = row;
            match.allowed = NULL;
            return match;
        }
        match.allowed = match.allowed ? arena_printf(arena, "%s, %s", match.allowed, route->method) : route->method;
    }
}
