#include "tests/support/scenario.h"

static struct call *setting_price(const char *header, int price) {
    return with_header(
        header,
        as_staff(shop, "PUT /admin/v1/skus/$kettle {'title': 'Kettle', 'price': %d, 'currency': 'USD'}", price));
}

SCENARIO(an_edit_of_a_sku_is_refused_if_a_colleague_was_first_but_not_for_a_sale) {
    expect_problem(setting_price("If-Match: *", 900), 412, "version_changed");
    expect_status(setting_price("If-None-Match: *", 900), 201);
    expect_problem(setting_price("If-None-Match: *", 900), 412, "version_changed");
    const char *read = header_of(as_staff(shop, "GET /admin/v1/skus/$kettle"), "ETag");

    staff_adjust_stock(shop, "kettle", 5);
    buyer_orders(shop, "ada", "kettle", 1);
    struct call *first = setting_price(text("If-Match: %s", read), 1100);
    expect_status(first, 200);
    expect_problem(setting_price(text("If-Match: %s", read), 1200), 412, "version_changed");
    expect_problem(setting_price("If-Match: nonsense", 1200), 412, "version_changed");
    expect_reply(setting_price(text("If-Match: %s, W/%s", read, header_of(first, "ETag")), 1300), 200,
                 "{'price': 1300}");
}

SCENARIO(a_correction_of_an_order_that_has_changed_is_refused) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    const char *read = header_of(as_staff(shop, "GET /admin/v1/orders/%s", order.id), "ETag");
    struct call *correction =
        with_header(text("If-Match: %s", read),
                    as_staff(shop, "PATCH /admin/v1/orders/%s {'shipping_address': {'city': 'Leeds'}}", order.id));
    expect_status(correction, 200);
    expect_status(as_staff(shop, "POST /admin/v1/buyers/$ada/erase"), 200);

    expect_problem(again(correction), 412, "version_changed");
    expect_order_like(shop, order, "{'shipping_address': null}");
}
