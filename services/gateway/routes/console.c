#include "console_pages.h"
#include "services/gateway/routes/routes.h"

/* Relative, like every address in the pages, so that a proxy can put the admin port under a prefix. */
static void redirect_to_console(struct request *request) {
    http_add_header(request->http, "Location", "console/");
    request_end(request, 302, NULL, HTTP_TEXT(""));
}

static void get_file(struct request *request) {
    pages_respond(request, console_pages, request->http->path + strlen("/console/"), PAGES_POLICY);
}

// clang-format off
const struct route console_routes[] = {
    {{"GET", "/"},                     redirect_to_console, OPEN},
    {{"GET", "/console"},              redirect_to_console, OPEN},
    {{"GET", "/console/"},             get_file,            OPEN},
    {{"GET", "/console/{file}"},       get_file,            OPEN},
    {{"GET", "/console/lib/{file}"},   get_file,            OPEN},
    {{"GET", "/console/rules/{file}"}, get_file,            OPEN},
    {{"GET", "/console/views/{file}"}, get_file,            OPEN},
    {{"GET", "/console/words/{file}"}, get_file,            OPEN},
    {{0}},
};
// clang-format on
