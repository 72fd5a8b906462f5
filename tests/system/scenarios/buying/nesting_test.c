#include "common/base/json_writer.h"
#include "common/domain/messages.h"
#include "tests/support/scenario.h"

/* An object of that many levels. */
static const char *nested(int levels) {
    g_autofree char *opening = g_strnfill((size_t)levels - 1, '['), *closing = g_strnfill((size_t)levels - 1, ']');
    return text("{\"a\":%s\"[{\"%s}", opening, closing);
}

static struct call *ordering_nested(int levels) {
    return ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'metadata': %s}", nested(levels));
}

SCENARIO(metadata_has_at_most_32_levels) {
    given_stock(shop, "kettle", 1);
    expect_invalid(ordering_nested(33), "metadata");
    expect_invalid(ordering_nested(2000), "metadata");
    expect_problem(ordering_nested(20000), 422, "invalid_request");
    expect_reply(ordering_nested(32), 201, "{'metadata': %s}", nested(32));
}

SCENARIO(deeper_metadata_that_is_stored_already_is_shown_as_text) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    const char *deep = nested(2000);
    const bytes field = pb_pack(story_arena, PB_NEW(story_arena, Order, .metadata = BYTES(deep, strlen(deep))));
    sql(shop,
        "SET LOCAL session_replication_role = replica; UPDATE orders.orders SET document = document || '\\x%s' "
        "WHERE id = %s",
        hex_encode(arena_alloc(story_arena, 2 * field.len + 1), field.data, field.len), order.id);

    expect_text(text_at(expect_order(shop, order, "pending_payment"), "metadata.too_deep"), deep);
}
