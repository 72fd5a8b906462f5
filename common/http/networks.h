/* Which addresses a call may go to, when somebody else has chosen its URL. */
#pragma once

#include "common/base/error.h"

#include <netinet/in.h>

/* An IPv4 address is held as IPv6 maps it. */
struct networks {
    struct network {
        struct in6_addr address;
        unsigned bits;
    } at[64];
    size_t count;
};

/* Addresses and CIDR blocks, separated by commas. */
MUST_CHECK bool networks_parse(struct networks *networks, const char *text, struct error *err);
MUST_CHECK bool address_parse(const char *text, struct in6_addr *address);

/* Whether it is public, or listed. */
bool address_is_allowed(const struct in6_addr *address, const struct networks *listed);
bool socket_address_is_allowed(const struct sockaddr *address, const struct networks *listed);
/* False if its host is an address, or a name for this machine, that is not allowed. Other names are judged when they
 * are connected to. */
bool url_may_be_allowed(const char *url, const struct networks *listed);
