#include "common/base/clock.h"
#include "common/http/client.h"

const char *http_reply_header(const struct http_reply *reply, const char *name) {
    EACH (header, reply->headers)
        if (g_ascii_strcasecmp(header->name, name) == 0)
            return header->value;
    return "";
}

int64_t http_retry_after(const struct http_reply *reply) {
    const int64_t seconds = g_ascii_strtoll(http_reply_header(reply, "Retry-After"), NULL, 10);
    return SECONDS(CLAMP(seconds, 0, 60));
}
