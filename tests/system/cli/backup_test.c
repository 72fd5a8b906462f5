#include "tests/support/stack_fixture.h"

UNIT(a_backup_of_two_order_databases_becomes_a_new_stack_that_sells_after_recovery) {
    struct stack *first = new_stack(), *second = new_stack();
    stack_comes_up(first, (struct command){up_words(first, "--order-databases=2")});
    struct shop *shop = shop_of(first);
    given_stock(shop, "kettle", 10);
    struct order orders[6];
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        orders[i] = buyer_orders(shop, text("buyer%zu", i), "kettle", 1);
    const char *folder = text("%s/backup", first->folder);
    expect_success(operator_runs(shop, "backup '%s'", folder));
    expect_complaint(operator_runs(shop, "backup '%s'", folder), "Name a new folder");
    const struct order forgotten = buyer_orders(shop, "ada", "kettle", 1);
    stack_goes_down(first);

    const char *port = text("--port=%d", second->port);
    expect_complaint(ORDERLY("restore", folder, "--dir", first->dir, port), "which a restore never replaces");
    expect_complaint(ORDERLY("restore", first->folder, "--dir", second->dir, port), "is no whole backup");
    expect_success(ORDERLY("restore", folder, "--dir", second->dir, port));
    stack_comes_up(second, (struct command){up_words(second, NULL)});
    shop = shop_of(second);
    expect_problem(decided(shop, ordering(shop, "bob", "kettle", 1)), 503, "overloaded");
    expect_success(operator_runs(shop, "recover"));

    expect_problem(as_staff(shop, "GET /admin/v1/orders/%s", forgotten.id), 404, "not_found");
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        buyer_pays(shop, orders[i]);
    expect_soon(ordering(shop, "bob", "kettle", 1), 201, "{}");
    expect_stock(shop, "kettle", .available = 3, .reserved = 1, .sold = 6);
}
