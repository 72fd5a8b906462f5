#include "common/http/client.h"

#include <arpa/inet.h>
#include <curl/curl.h>

bool http_is_url(const char *text) {
    return g_regex_match_simple("^https?://[^/?#\\\\\\x00-\\x20\\x7f][^\\x00-\\x20\\x7f]*\\z", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcmp(host, "[::1]") == 0 || g_ascii_strcasecmp(host, "localhost") == 0;
}

bool http_is_secure_url(const char *url) {
    CURLU *parts = curl_url(); /* the parser that will also fetch it */
    char *scheme = NULL, *host = NULL;
    const bool is_secure = curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                           curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                           curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                           (strcmp(scheme, "https") == 0 || (strcmp(scheme, "http") == 0 && is_loopback(host)));
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parts);
    return is_secure;
}
