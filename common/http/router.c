#include "common/http/router.h"

#include <string.h>

/* Sets `part` if the pattern matches and has one. */
static bool matches(struct arena *arena, const char *pattern, const char *path, const char **part) {
    for (; *pattern != '{'; pattern++, path++)
        if (*pattern != *path || !*pattern)
            return *pattern == *path;
    const size_t length = strcspn(path, "/");
    if (length == 0 || strcmp(path + length, strchr(pattern, '}') + 1) != 0)
        return false;
    *part = arena_copy(arena, path, length);
    return true;
}

struct http_match http_match(struct arena *arena, const struct http_route *first, size_t row_size, const char *method,
                             const char *path) {
    struct http_match miss = {.row = -1, .part = ""};
    for (int row = 0;; row++) {
        const struct http_route *route = G_STRUCT_MEMBER_P(first, row * row_size);
        const char *part = "";
        if (!route->pattern)
            return miss;
        if (!matches(arena, route->pattern, path, &part))
            continue;
        if (strcmp(route->method, method) == 0 || *route->method == '*')
            return (struct http_match){.row = row, .part = part};
        miss.part = part;
        miss.allowed = miss.allowed ? arena_printf(arena, "%s, %s", miss.allowed, route->method) : route->method;
    }
}
