#include "services/gateway/settings/settings.h"

#include "common/base/clock.h"

struct gateway_settings gateway_settings;

const struct setting gateway_setting_list[] = {
    {"ORDERLY_LISTEN", SETTING_TEXT, &gateway_settings.listen, "127.0.0.1:8080",
     .help = "Where to serve buyers. `:8080` is every address, of IPv4 and IPv6."},
    {"ORDERLY_ADMIN_LISTEN", SETTING_TEXT, &gateway_settings.admin_listen, "127.0.0.1:8081",
     .help = "Where to serve staff and the shop's back end."},
    {"ORDERLY_ALLOWED_ORIGINS", SETTING_TEXT, &gateway_settings.allowed_origins, "",
     .help = "The shop's origins, such as `https://shop.example`, separated by commas: for CORS and for `return_url`."},
    {"ORDERLY_DIRECT_ORDERS", SETTING_SWITCH, &gateway_settings.direct_orders, "on",
     .help = "Whether buyers may place orders without a quote. Turn it off if the shop adds fees or tax."},
    {"ORDERLY_BUYER_RATE", SETTING_NUMBER, &gateway_settings.buyer_rate, "1", 0, 10000,
     .help = "Placements a second for each buyer at each gateway, with a burst of 5. Reads, and other changes, each "
             "get 20 times as many. `0` is no limit."},
    {"ORDERLY_GLOBAL_RATE", SETTING_NUMBER, &gateway_settings.global_rate, "0", 0, 10000000,
     .help = "Placements a second over all gateways, which share it equally. `0` leaves it to the backlog."},
    {"ORDERLY_CATALOG_RATE", SETTING_NUMBER, &gateway_settings.catalog_rate, "2000", 0, 1000000,
     .help = "Reads of SKUs a second, at each gateway, that need no token and miss the cache. `0` is no limit."},
    {"ORDERLY_QUEUE_TIME", SETTING_DURATION, &gateway_settings.queue_time, "10s", 100, MINUTES(10),
     .help =
         "A placement is refused with 503 if it would wait longer than this, or than a third of the placing deadline. "
         "Once a queue has stood for 10 s, the limit is 500 ms until it clears."},
    {"ORDERLY_MAX_WAITING", SETTING_NUMBER, &gateway_settings.max_waiting, "12000", 1, 1000000,
     .help = "The most buyers' requests that wait for an outcome or a change. Beyond it, a placement gets its 202 at "
             "once and a long poll gets 503. Placements can use at most 7/8 of this limit, and so can long polls."},
    {"ORDERLY_MAX_CONNECTIONS", SETTING_NUMBER, &gateway_settings.max_connections, "16384", 16, 1000000,
     .help = "The most buyers' connections. Keep it above `ORDERLY_MAX_WAITING`, to leave room for quick calls. Beyond "
             "it, the longest idle one makes room."},
    {"ORDERLY_DRAIN_TIME", SETTING_DURATION, &gateway_settings.drain_time, "0s", 0, MINUTES(10),
     .help = "After SIGTERM, how long an idle connection stays open for one last request. Above the load balancer's "
             "idle time-out, no request can meet a closing connection."},
    {"ORDERLY_DEMO", SETTING_SWITCH, &gateway_settings.demo, "off",
     .help = "Whether to serve the sample shop, where anyone can sign in as a made-up buyer. Never for a real shop."},
    {"ORDERLY_DEMO_SANDBOX", SETTING_TEXT, &gateway_settings.demo_sandbox, "",
     .help = "The origin of the sandbox provider, where the sample shop's simulated buyers may pay."},
    {0},
};
