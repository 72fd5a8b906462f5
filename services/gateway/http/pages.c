#include "services/gateway/http/pages.h"

#include "services/gateway/http/respond.h"

static const char *content_type_of(const char *name) {
    static const struct {
        const char *suffix, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i].suffix))
            return types[i].type;
    return "text/plain; charset=utf-8";
}

static void respond_with_file(struct request *request, const struct embedded_file *file, const char *policy) {
    struct http_request *http = request->http;
    http_add_header(http, "ETag", file->etag);
    http_add_header(http, "Cache-Control", "no-cache"); /* an upgrade shows at the next load */
    http_add_header(http, "Content-Security-Policy", policy);
    http_add_header(http, "X-Content-Type-Options", "nosniff");
    http_add_header(http, "Referrer-Policy", "no-referrer");
    http_add_header(http, "Cross-Origin-Resource-Policy", "same-origin");
    const char *known = http_header(http, "If-None-Match");
    if (known && strstr(known, file->etag))
        request_end(request, 304, NULL, HTTP_TEXT(""));
    else
        request_end(request, 200, content_type_of(file->name), HTTP_TEXT(file->text));
}

void pages_respond(struct request *request, const struct embedded_file *files, const char *name, const char *policy) {
    const struct embedded_file *file = files;
    while (file->name && strcmp(file->name, *name ? name : "index.html") != 0)
        file++;
    if (file->name)
        respond_with_file(request, file, policy);
    else
        REFUSE(request, NOT_FOUND, "There is no such page.");
}
