#include "services/gateway/auth/jwks_read.h"

#include "common/base/stop.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>

enum { FETCH_TIMEOUT_MS = 5000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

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

static bool is_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcmp(host, "[::1]") == 0 || g_ascii_strcasecmp(host, "localhost") == 0;
}

bool jwks_check_url(const char *url, struct error *err) {
    CURLU *parts = curl_url(); /* the parser that will also fetch it */
    char *scheme = NULL, *host = NULL;
    const bool is_safe = curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                         curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                         curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                         (strcmp(scheme, "https") == 0 || (strcmp(scheme, "http") == 0 && is_loopback(host)));
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parts);
    return is_safe || error_set(err, "it must be an https URL, or an http one on loopback");
}

static size_t gather(char *data, G_GNUC_UNUSED size_t one, size_t size, void *destination) {
    GString *out = destination;
    if (out->len + size > MAX_JWKS_BYTES)
        return 0;
    g_string_append_len(out, data, (gssize)size);
    return size;
}

static int should_give_up(G_GNUC_UNUSED void *context, G_GNUC_UNUSED curl_off_t to_receive,
                          G_GNUC_UNUSED curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                          G_GNUC_UNUSED curl_off_t sent) {
    return stop_is_requested();
}

bool jwks_read_url(struct jwks_location location, GString *out, struct error *err) {
    g_autoptr(CURL) curl = curl_easy_init();
    if (!curl)
        return error_set(err, "could not start libcurl");
    curl_easy_setopt(curl, CURLOPT_URL, location.address);
    if (*location.ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, location.ca_file);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "orderly/" ORDERLY_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)FETCH_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, gather);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, out);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_give_up);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (g_ascii_strncasecmp(location.address, "https:", strlen("https:")) != 0)
        curl_easy_setopt(curl, CURLOPT_PROXY, ""); /* plain text stays on this machine */

    const CURLcode result = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_WRITE_ERROR)
        return too_large(err);
    if (result != CURLE_OK)
        return error_set(err, "could not fetch it: %s", curl_easy_strerror(result));
    if (status != 200)
        return error_set(err, "it answered %ld%s", status, status / 100 == 3 ? "; redirects are not followed" : "");
    return true;
}
