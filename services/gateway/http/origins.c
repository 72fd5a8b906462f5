#include "services/gateway/http/origins.h"

static GStrv origins;

bool is_origin(const char *text) {
    return g_regex_match_simple("^https?://([a-z0-9._-]+|\\[[0-9a-f:]+\\])(:[0-9]+)?/?\\z", text, G_REGEX_RAW, 0);
}

bool origins_load(const char *list, struct error *err) {
    g_autofree char *lower = g_ascii_strdown(list, -1);
    origins = g_strsplit(lower, ",", -1);
    for (char **origin = origins; *origin; origin++) {
        if (!is_origin(g_strstrip(*origin)))
            return error_set(err,
                             "ORDERLY_ALLOWED_ORIGINS has \"%s\", which is not an origin such as https://shop.example",
                             *origin);
        if (g_str_has_suffix(*origin, "/"))
            *strrchr(*origin, '/') = '\0';
        if (g_str_has_suffix(*origin, g_str_has_prefix(*origin, "https:") ? ":443" : ":80")) /* browsers omit it */
            *strrchr(*origin, ':') = '\0';
    }
    return true;
}

const char *origins_first(struct arena *arena) {
    return *origins ? arena_printf(arena, "%s/", *origins) : "";
}

bool origins_allow_url(const char *url) {
    for (const char *at = url; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == ' ')
            return false;
    for (char **origin = origins; *origin; origin++)
        if (g_ascii_strncasecmp(url, *origin, strlen(*origin)) == 0 && strchr("/?#", url[strlen(*origin)]))
            return true;
    return false;
}

void origins_add_headers(struct http_request *http, bool is_preflight) {
    if (!*origins)
        return;
    const char *origin = http_header(http, "Origin");
    http_add_header(http, "Vary", "Origin");
    if (!origin || !g_strv_contains((const char *const *)origins, origin))
        return;
    http_add_header(http, "Access-Control-Allow-Origin", origin);
    if (!is_preflight) {
        http_add_header(http, "Access-Control-Expose-Headers",
                        "Location, ETag, Retry-After, Date, Idempotent-Replayed, traceparent");
        return;
    }
    http_add_header(http, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
    http_add_header(http, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match, Prefer, traceparent, "
                    "tracestate, baggage");
    http_add_header(http, "Access-Control-Max-Age", "7200");
}
