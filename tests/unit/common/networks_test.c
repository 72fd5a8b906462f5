#include "common/http/networks.h"
#include "tests/support/unit.h"

static struct networks listing(const char *text) {
    struct networks networks;
    struct error err;
    ck_assert_msg(networks_parse(&networks, text, &err), "%s", err.message);
    return networks;
}

static bool allows(const char *listed, const char *text) {
    const struct networks networks = listing(listed);
    struct in6_addr address;
    ck_assert_msg(address_parse(text, &address), "%s", text);
    return address_is_allowed(&address, &networks);
}

UNIT(only_public_addresses_are_allowed_by_default) {
    static const char *const refused[] = {"0.0.0.0",
                                          "10.1.2.3",
                                          "100.64.0.1",
                                          "127.0.0.1",
                                          "127.255.255.254",
                                          "169.254.0.1",
                                          "172.16.0.1",
                                          "172.31.255.255",
                                          "192.168.1.1",
                                          "198.18.0.1",
                                          "224.0.0.1",
                                          "255.255.255.255",
                                          "::",
                                          "::1",
                                          "::ffff:127.0.0.1",
                                          "::ffff:10.0.0.1",
                                          "64:ff9b::a00:1",
                                          "2002:7f00:1::",
                                          "fc00::1",
                                          "fd12::1",
                                          "fe80::1",
                                          "ff02::1"};
    static const char *const allowed[] = {"1.1.1.1",    "100.63.255.255", "100.128.0.0", "172.15.255.255",
                                          "172.32.0.0", "::ffff:1.1.1.1", "2606:4700::1"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        ck_assert_msg(!allows("", refused[i]), "%s is allowed", refused[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(allowed); i++)
        ck_assert_msg(allows("", allowed[i]), "%s is refused", allowed[i]);
}
END_TEST

UNIT(a_listed_network_is_allowed_to_its_edges) {
    static const char listed[] = "10.2.0.0/15, 127.0.0.1,fd00::/8";
    ck_assert(allows(listed, "10.2.0.0") && allows(listed, "10.3.255.255") && allows(listed, "fd12::1"));
    ck_assert(allows(listed, "127.0.0.1") && allows(listed, "::ffff:127.0.0.1"));
    ck_assert(!allows(listed, "10.1.255.255") && !allows(listed, "10.4.0.0") && !allows(listed, "127.0.0.2"));
}
END_TEST

UNIT(a_list_that_is_not_of_networks_is_refused) {
    struct networks networks;
    struct error err;
    for (const char *const *text = (const char *const[]){"shop.example", "10.0.0.0/33", "::/129", "10.0.0.0/", NULL};
         *text; text++)
        ck_assert_msg(!networks_parse(&networks, *text, &err), "%s is taken", *text);
}
END_TEST

UNIT(a_private_address_is_seen_however_a_url_spells_it) {
    const struct networks none = listing("");
    static const char *const urls[] = {
        "http://127.0.0.1/", "http://localhost:8080/", "http://LOCALHOST/",       "http://2130706433/",
        "http://0x7f.1/",    "http://[::1]/",          "http://[::ffff:7f00:1]/", "http://shop.example@10.0.0.1/"};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++)
        ck_assert_msg(!url_may_be_allowed(urls[i], &none), "%s is allowed", urls[i]);
    ck_assert(url_may_be_allowed("https://shop.example/hooks", &none));
}
END_TEST
