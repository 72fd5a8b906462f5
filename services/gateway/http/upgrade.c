#include "services/gateway/http/upgrade.h"

#include <jansson.h>

/* Each is the end of a route's pattern. Without members, the whole route is new. */
static const struct {
    const char *method, *ending;
    const char *members;
} additions[] = {
    {"POST", "/v1/orders",
     "quote unit_price currency included_tax shipping_tax shipping_included_tax pay_window external_ref groups person "
     "replaces ignore_sale_rules billing_address email company district lines.discount lines.tax"},
    {"PATCH", "/admin/v1/orders/{id}", "billing_address email company district"},
    {"PATCH", "/v1/orders/{id}"},
    {"POST", "/admin/v1/orders/{id}/payments"},
    {"POST", "/payments", "method openid app_id client_ip locale"},
    {"POST", "/refund-requests", "lines"},
    {"POST", "/refunds", "returned shipping expected_amount"},
    {"POST", "/ship", "force"},
    {"POST", "/prepare", "force"},
    {"POST", "/restocks"},
    {"POST", "/refunds/preview"},
    {"POST", "/extend"},
    {"POST", "/retry"},
    {"POST", "/abandon"},
    {"POST", "/confirm"},
    {"POST", "/sku-imports", "on_hand hidden"},
    {"PUT", "/skus/{sku}", "hidden"},
    {"PUT", "/stock"},
    {"PUT", "/sales/{sale}"},
    {"POST", "/tokens", "expires_at"},
};

bool is_upgrading(const struct gateway *gateway) {
    return clock_monotonic() < gateway->older_release_until;
}

static bool uses(const json_t *object, const char *within, const char *const *members) {
    for (void *at = json_object_iter((json_t *)object); at; at = json_object_iter_next((json_t *)object, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        g_autofree char *path = g_strjoin(".", within, name, NULL);
        const bool is_set = strcmp(name, "hidden") != 0 || json_is_true(value);
        if (is_set && (g_strv_contains(members, name) || g_strv_contains(members, path)))
            return true;
        if (*within || strcmp(name, "metadata") == 0)
            continue;
        for (size_t i = 0; i < MAX(json_array_size(value), 1); i++)
            if (uses(json_is_array(value) ? json_array_get(value, i) : value, name, members))
                return true;
    }
    return false;
}

bool is_new_in_this_release(const struct http_route *route, bytes body) {
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++) {
        if (strcmp(route->method, additions[i].method) != 0 || !g_str_has_suffix(route->pattern, additions[i].ending))
            continue;
        if (!additions[i].members)
            return true;
        json_auto_t *object = json_loadb((const char *)body.data, body.len, 0, NULL);
        g_auto(GStrv) members = g_strsplit(additions[i].members, " ", -1);
        return uses(object, "", (const char *const *)members);
    }
    return false;
}
