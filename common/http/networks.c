#include "common/http/networks.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <glib.h>
#include <string.h>

/* From IANA's registries of special-purpose addresses. Of IPv6, only 2000::/3 is public at all. */
#define NOT_PUBLIC                                                                                                     \
    "0.0.0.0/8,10.0.0.0/8,100.64.0.0/10,127.0.0.0/8,169.254.0.0/16,172.16.0.0/12,192.0.0.0/24,192.0.2.0/"              \
    "24,192.88.99.0/24,"                                                                                               \
    "192.168.0.0/16,198.18.0.0/15,198.51.100.0/24,203.0.113.0/24,224.0.0.0/3,2001::/23,2001:db8::/32,2002::/"          \
    "16,3fff::/20"

enum { IPV4_OFFSET = 12, BITS = 128 };

static struct in6_addr mapped(const void *ipv4) {
    struct in6_addr address = {.s6_addr = {[10] = 0xff, 0xff}};
    memcpy(address.s6_addr + IPV4_OFFSET, ipv4, sizeof(struct in_addr));
    return address;
}

bool address_parse(const char *text, struct in6_addr *address) {
    struct in_addr ipv4;
    if (inet_pton(AF_INET, text, &ipv4) != 1)
        return inet_pton(AF_INET6, text, address) == 1;
    *address = mapped(&ipv4);
    return true;
}

bool networks_parse(struct networks *networks, const char *text, struct error *err) {
    g_auto(GStrv) blocks = g_strsplit(text, ",", -1);
    for (networks->count = 0; blocks[networks->count]; networks->count++) {
        if (networks->count == G_N_ELEMENTS(networks->at))
            return error_set(err, "there may be at most %zu networks", networks->count);
        g_auto(GStrv) parts = g_strsplit(g_strstrip(blocks[networks->count]), "/", 2);
        const unsigned width = *parts && strchr(*parts, ':') ? BITS : BITS - 8 * IPV4_OFFSET;
        guint64 bits = width;
        if (!*parts || !address_parse(*parts, &networks->at[networks->count].address) ||
            (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, width, &bits, NULL)))
            return error_set(err, "\"%s\" is no network such as 10.0.0.0/8", blocks[networks->count]);
        networks->at[networks->count].bits = BITS - width + (unsigned)bits;
    }
    return true;
}

static bool contain(const struct networks *networks, const struct in6_addr *address) {
    for (const struct network *it = networks->at; it < networks->at + networks->count; it++) {
        const unsigned whole = it->bits / 8, rest = it->bits % 8;
        if (memcmp(&it->address, address, whole) == 0 &&
            (!rest || (it->address.s6_addr[whole] ^ address->s6_addr[whole]) >> (8 - rest) == 0))
            return true;
    }
    return false;
}

bool address_is_allowed(const struct in6_addr *address, const struct networks *listed) {
    static const uint8_t nat64[IPV4_OFFSET] = {0, 0x64, 0xff, 0x9b};
    const struct in6_addr meant =
        memcmp(address, nat64, sizeof nat64) == 0 ? mapped(address->s6_addr + IPV4_OFFSET) : *address;
    struct networks not_public;
    struct error ignored;
    return contain(listed, &meant) ||
           ((IN6_IS_ADDR_V4MAPPED(&meant) || meant.s6_addr[0] >> 5 == 1) &&
            networks_parse(&not_public, NOT_PUBLIC, &ignored) && !contain(&not_public, &meant));
}

bool socket_address_is_allowed(const struct sockaddr *address, const struct networks *listed) {
    if (address->sa_family == AF_INET6)
        return address_is_allowed(&((const struct sockaddr_in6 *)(const void *)address)->sin6_addr, listed);
    const struct in6_addr ipv4 = mapped(&((const struct sockaddr_in *)(const void *)address)->sin_addr);
    return address->sa_family == AF_INET && address_is_allowed(&ipv4, listed);
}

/* libcurl also reads 0x7f.1 and 2130706433 as addresses. */
bool url_may_be_allowed(const char *url, const struct networks *listed) {
    CURLU *parsed = curl_url();
    char *host = NULL;
    bool is_allowed = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                      curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    struct in6_addr address;
    if (is_allowed &&
        address_parse(g_ascii_strcasecmp(host, "localhost") == 0 ? "127.0.0.1"
                                                                 : g_strstrip(g_strdelimit(host, "[]", ' ')),
                      &address))
        is_allowed = address_is_allowed(&address, listed);
    curl_free(host);
    curl_url_cleanup(parsed);
    return is_allowed;
}
