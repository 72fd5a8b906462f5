#include "services/gateway/settings.h"

struct gateway_settings gateway_settings;

const struct setting gateway_setting_list[] = {
    {"ORDERLY_LISTEN", SETTING_TEXT, &gateway_settings.listen, "127.0.0.1:8080",
     .help = "Where to serve buyers, in plain HTTP. Put TLS in front of it."},
    {"ORDERLY_ADMIN_LISTEN", SETTING_TEXT, &gateway_settings.admin_listen, "127.0.0.1:8081",
     .help = "Where to serve staff and the shop's back end."},
    {"ORDERLY_ALLOWED_ORIGINS", SETTING_TEXT, &gateway_settings.allowed_origins, "",
     .help = "The shop's origins, such as `https://shop.example`, separated by commas: for CORS and for `return_url`."},
    {"ORDERLY_DIRECT_ORDERS", SETTING_SWITCH, &gateway_settings.direct_orders, "on",
     .help = "Whether buyers may place orders. If not, only the shop's back end does, so no buyer skips its fees."},
    {"ORDERLY_MAX_CONNECTIONS", SETTING_NUMBER, &gateway_settings.max_connections, "16384", 16, 1000000,
     .help = "The most buyers' connections, and so the most waiting requests."},
    {0},
};
