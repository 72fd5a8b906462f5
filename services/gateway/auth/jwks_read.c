#include "services/gateway/auth/jwks_read.h"

#include "common/http/client.h"

#include <errno.h>

enum { FETCH_TIMEOUT_MS = 5000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool too_large(struct error *err) {
    return error_set(err, "it is larger than %d KiB", MAX_JWKS_BYTES / 1024);
}

bool jwks_read_file(struct jwks_location location, GString *out, struct error *err) {
    g_autoptr(FILE) file = fopen(location.address, "re");
    if (file) {
        g_string_set_size(out, MAX_JWKS_BYTES + 1);
        g_string_truncate(out, fread(out->str, 1, out->len, file));
    }
    if (!file || ferror(file))
        return error_set(err, "could not read %s: %s", location.address, g_strerror(errno));
    return out->len <= MAX_JWKS_BYTES || too_large(err);
}

bool jwks_check_url(const char *url, struct error *err) {
    return http_is_secure_url(url) || error_set(err, "it must be an https URL, or an http one on loopback");
}

bool jwks_read_url(struct jwks_location location, GString *out, struct error *err) {
    const bool is_plain = g_ascii_strncasecmp(location.address, "https:", strlen("https:")) != 0;
    const struct http_client_options options = {.timeout = FETCH_TIMEOUT_MS,
                                                .proxy = is_plain ? "" : NULL, /* plain text stays on this machine */
                                                .ca_file = location.ca_file,
                                                .user_agent = HTTP_USER_AGENT,
                                                .ends_on_stop = true};
    SCOPED(arena) arena = {0};
    const struct http_reply reply =
        http_fetch(&arena, &options, &(struct http_call){"GET", location.address, .max_reply_bytes = MAX_JWKS_BYTES});
    if (reply.is_too_large)
        return too_large(err);
    if (reply.failure)
        return error_set(err, "could not fetch it: %s", reply.failure);
    if (reply.status != 200)
        return error_set(err, "it answered %ld%s", reply.status,
                         reply.status / 100 == 3 ? "; redirects are not followed" : "");
    g_string_append_len(out, (const char *)reply.body.data, (gssize)reply.body.len);
    return true;
}
