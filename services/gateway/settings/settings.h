#pragma once

#include "common/base/settings.h"

struct gateway_settings {
    const char *listen, *admin_listen;
    const char *allowed_origins, *demo_sandbox;
    bool direct_orders, demo;
    int64_t buyer_rate, global_rate, catalog_rate, queue_time, drain_time;
    int64_t max_connections, max_waiting;
};

extern struct gateway_settings gateway_settings;
extern const struct setting gateway_setting_list[];
