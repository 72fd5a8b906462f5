#include "tests/system/scenarios/sales/drop.h"

const char *time_from_now(int64_t delay) {
    return text("%s", time_format(clock_now() + delay).text);
}

struct call *putting_drop(struct shop *shop, const char *fields_format, ...) {
    json_t *body = json_spelled(
        text("{'title': 'The drop', 'skus': ['$small', '$large'], 'starts_at': '%s'}", time_from_now(-HOURS(1))));
    json_object_update(body, json_spelled(text("{%s}", FORMATTED(fields_format))));
    const char *written = json_shown(body);
    return with_raw_body(written, strlen(written), as_staff(shop, "PUT /admin/v1/sales/$drop"));
}

json_t *given_drop(struct shop *shop, int64_t units_of_each, const char *fields_format, ...) {
    given_stock(shop, "small", units_of_each);
    given_stock(shop, "large", units_of_each);
    return expect_status(putting_drop(shop, "%s", FORMATTED(fields_format)), 201);
}

struct call *entering(struct shop *shop, const char *buyer, const char *sku, int64_t quantity) {
    return as_buyer(shop, buyer, "PUT /v1/sales/$drop/entry {'sku': '$%s', 'quantity': %" PRId64 "}", sku, quantity);
}

void buyers_enter(struct shop *shop, const char *buyers) {
    g_auto(GStrv) names = g_strsplit(buyers, " ", -1);
    for (char **name = names; *name; name++)
        expect_status(entering(shop, *name, "small", 1), 201);
}

json_t *expect_entry(struct shop *shop, const char *buyer, const char *status) {
    return expect_soon(as_buyer(shop, buyer, "GET /v1/sales/$drop/entry"), 200, "{'status': '%s'}", status);
}

void expect_position(struct shop *shop, const char *buyer, int64_t position) {
    expect_soon(as_buyer(shop, buyer, "GET /v1/sales/$drop/entry"), 200,
                "{'status': 'waiting', 'position': %" PRId64 "}", position);
}
