#include "common/base/append.h"
#include "common/base/clock.h"
#include "common/http/message.h"

#include <time.h>

/* Clients see these as the titles of problems, so they keep the wording of RFC 7231. */
const char *http_reason(unsigned status) {
    static const char *const reasons[] = {
        [200] = "OK",
        [201] = "Created",
        [202] = "Accepted",
        [204] = "No Content",
        [302] = "Found",
        [303] = "See Other",
        [304] = "Not Modified",
        [400] = "Bad Request",
        [401] = "Unauthorized",
        [403] = "Forbidden",
        [404] = "Not Found",
        [405] = "Method Not Allowed",
        [409] = "Conflict",
        [410] = "Gone",
        [412] = "Precondition Failed",
        [413] = "Payload Too Large",
        [422] = "Unprocessable Entity",
        [429] = "Too Many Requests",
        [431] = "Request Header Fields Too Large",
        [500] = "Internal Server Error",
        [503] = "Service Unavailable",
        [504] = "Gateway Timeout",
    };
    return status < G_N_ELEMENTS(reasons) && reasons[status] ? reasons[status] : "";
}

static const char *date_now(void) {
    static _Thread_local char text[40];
    static _Thread_local time_t written_at;
    const time_t now = clock_now() / 1000;
    if (now != written_at)
        (void)strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));
    written_at = now;
    return text;
}

void http_write_response(GString *out, const struct http_request *request, unsigned status, bytes body) {
    const bool has_body = status != HTTP_STATUS_NO_CONTENT && status != HTTP_STATUS_NOT_MODIFIED;
    append_number(append_text(out, "HTTP/1.1 "), status);
    append_text(append_text(out, " "), http_reason(status));
    append_text(append_text(out, "\r\nDate: "), date_now());
    if (has_body)
        append_number(append_text(out, "\r\nContent-Length: "), body.len);
    EACH (header, request->response_headers)
        append_text(append_text(append_text(append_text(out, "\r\n"), header->name), ": "), header->value);
    append_text(out, "\r\n\r\n");
    if (has_body && strcmp(request->method, "HEAD") != 0)
        append_bytes(out, body.data, body.len);
}
