/* Finds the row of a table that takes a request. The rest of a row, and the answer if there is none, are the port's. */
#pragma once

#include "common/base/arena.h"

enum { HTTP_MAX_PARTS = 2 };

/* The first member of each row, or the whole of it. A table ends in an empty row. */
struct http_route {
    const char *method;  /* "*" for any */
    const char *pattern; /* a path, in which up to two segments may be a {part} */
};

struct http_match {
    int row;                           /* -1 if none takes the request */
    const char *parts[HTTP_MAX_PARTS]; /* what each {part} matched, still percent-encoded, or "" */
    const char *allowed; /* without a row: the methods that the path has, as for Allow, or NULL if it has none */
};

#define HTTP_MATCH(arena, table, method, path)                                                                         \
    http_match(arena, (const struct http_route *)(table), sizeof *(table), method, path)
struct http_match http_match(struct arena *arena, const struct http_route *first, size_t row_size, const char *method,
                             const char *path);
