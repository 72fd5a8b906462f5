#include "services/gateway/http/etags.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ETAGS = 16 };

const char *etag_format(struct arena *arena, uint64_t fingerprint, uint64_t of_body) {
    return arena_printf(arena, "\"%" PRIu64 ".%" PRIx64 "\"", fingerprint, of_body);
}

bool etag_is_known(const struct http_request *http, const char *etag) {
    const char *known = http_header(http, "If-None-Match");
    return known && (strstr(known, etag) || strcmp(known, "*") == 0);
}

/* A proxy that compresses makes an ETag weak, and people leave out the quotes. One that is not ours matches nothing. */
static uint64_t first_part(const char *etag) {
    etag += strspn(etag, " \t");
    etag += g_str_has_prefix(etag, "W/") ? strlen("W/") : 0;
    char *end = NULL;
    const uint64_t number = g_ascii_strtoull(etag + (*etag == '"'), &end, 10);
    return strchr(".\" ", *end) ? number : 0;
}

Precondition *input_precondition(struct input *input) {
    const struct request *request = input->request;
    const char *match = http_header(request->http, "If-Match");
    const bool must_be_new = g_strcmp0(http_header(request->http, "If-None-Match"), "*") == 0;
    if (!match && !must_be_new)
        return NULL;
    Precondition *precondition =
        PB_NEW(request->arena, Precondition, .must_exist = match != NULL, .must_be_new = must_be_new);
    if (match && strcmp(match, "*") != 0) {
        g_auto(GStrv) etags = g_strsplit(*match ? match : "0", ",", MAX_ETAGS);
        for (char **etag = etags; *etag; etag++)
            PB_ADD(request->arena, precondition, fingerprints, first_part(*etag));
    }
    return precondition;
}
