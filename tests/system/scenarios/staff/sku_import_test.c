#include <glib/gstdio.h>

#include "tests/support/scenario.h"

#define HEADER "sku,title,price,currency,stock"

/* `option` may be NULL. */
static struct outcome importing(const char *csv, const char *option) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("skus-XXXXXX.csv", &path, NULL), NULL);
    EXPECT(g_file_set_contents(path, with_own_names(csv), -1, NULL));
    const struct outcome outcome = ORDERLY("sku", "import", path, "--dir", shop->stack->dir, option);
    g_unlink(path);
    return outcome;
}

static void expect_run(struct outcome run, int status, const char *pattern) {
    if (run.status != status || !g_pattern_match_simple(with_own_names(pattern), status ? run.errors : run.output))
        story_fails("the import ended with %d and printed\n%.2000s%.2000s", run.status, run.output, run.errors);
}

static json_t *ledger_of(const char *sku) {
    return whole_list(as_staff(shop, "GET /admin/v1/skus/%s/ledger", own(sku)));
}

static struct call *posting(const char *skus) {
    return as_staff(shop, "POST /admin/v1/sku-imports {'skus': [%s]}", skus);
}

static const char *sku_with(const char *sku, const char *members) {
    return text("{'sku': '$%s', 'title': 'T', 'price': 1000, 'currency': 'USD', %s}", sku, members);
}

SCENARIO(a_spreadsheet_imported_twice_during_a_sale_changes_nothing) {
    const char *sheet = "\xEF\xBB\xBF"
                        "Autumn sale;;;;\r\nSKU;Title;Price;Currency;Stock\r\n$kettle;Kettle;1.049,90 €;eur;5\r\n";
    expect_run(importing(sheet, "--dry-run"), 0,
               "create $kettle: title \"Kettle\", price 1049.90 EUR, stock 5\nDry run: 1 to create, *");
    expect_problem(as_staff(shop, "GET /admin/v1/skus/$kettle"), 404, "not_found");

    expect_run(importing(sheet, NULL), 0, "create $kettle: *\n1 created, 0 changed, 0 unchanged.\n");
    expect_order_like(shop, given_paid_order(shop, "ada", "kettle", 1), "{'total': 104990, 'currency': 'EUR'}");
    buyer_orders(shop, "bob", "kettle", 2);
    expect_run(importing(sheet, NULL), 0, "0 created, 0 changed, 1 unchanged.\n");
    expect_stock(shop, "kettle", .available = 2, .reserved = 2, .sold = 1);
    expect_like(ledger_of("kettle"), "[{'delta': 5, 'total': 5, 'reason': 'Import', 'actor': 'local-admin'}]");
}

SCENARIO(an_import_keeps_rules_without_a_column_and_clears_those_with_an_empty_cell) {
    given_sku(shop, "kettle", 5, "{'title': 'T', 'limit_per_buyer': 2, 'pay_window': '5m', 'seller': 'acme'}");
    expect_run(
        importing(HEADER ",pay_window,paused\n$kettle,T,12.50,USD,3,,yes", NULL), 0,
        "change $kettle: price 10.00 USD -> 12.50 USD, stock 5 -> 3, paused no -> yes, pay_window 5m -> none\n*");
    expect_reply(as_staff(shop, "GET /admin/v1/skus/$kettle"), 200,
                 "{'limit_per_buyer': 2, 'seller': 'acme', 'pay_window': null, 'paused': true, 'available': 3}");
    expect_like(ledger_of("kettle"), "[{'delta': -2, 'total': 3}, {'delta': 5}]");
}

SCENARIO(an_import_opens_a_sold_out_sale_again) {
    given_stock(shop, "kettle", 1);
    buyer_orders(shop, "ada", "kettle", 1);
    expect_problem(ordering(shop, "bob", "kettle", 1), 409, "sold_out");
    expect_run(importing(HEADER "\n$kettle,T,10,USD,2", NULL), 0, "*stock 1 -> 2*");
    expect_soon(ordering(shop, "bob", "kettle", 1), 201, "{'status': 'pending_payment'}");
}

SCENARIO(a_fault_in_the_last_row_of_a_long_file_stops_all_of_it) {
    given_stock(shop, "kettle", 5);
    buyer_orders(shop, "ada", "kettle", 3);
    GString *rows = g_string_append(arena_string(story_arena), HEADER "\n");
    g_autofree char *letters = g_strnfill(200, 'x');
    g_autoptr(GString) wide_title = g_string_new(letters);
    g_string_replace(wide_title, "x", "🫖", 0); /* so that a request is full before it has 100 SKUs */
    for (int i = 0; i < 250; i++)
        g_string_append_printf(rows, "$mug%d,%s,1,USD,1\n", i, i < 100 ? wide_title->str : "Mug");

    expect_run(importing(text("%s$kettle,T,free,USD,5", rows->str), NULL), 1, "Row 252, column price: *");
    expect_run(importing(text("%s$kettle,T,10,USD,2", rows->str), NULL), 1,
               "Row 252, column stock: A stock of 2 is less than the 3 reserved *nothing was imported\n");
    expect_problem(as_staff(shop, "GET /admin/v1/skus/$mug0"), 404, "not_found");
    expect_run(importing(text("%s$kettle,T,10,USD,3", rows->str), NULL), 0,
               "*\n250 created, 1 changed, 0 unchanged.\n");
    expect_stock(shop, "mug249", .available = 1);
}

SCENARIO(equal_imports_at_the_same_moment_count_once) {
    for (int stock = 7; stock <= 9; stock += 2) { /* first they race to create, then to change */
        const char *kettle = sku_with("kettle", text("'stock': %d", stock)), *mug = sku_with("mug", "'stock': 1");
        struct burst imports = {0};
        for (int i = 0; i < 10; i++)
            burst_add(&imports, posting(text("%s, %s", kettle, mug)));
        expect_replies(&imports, 9, 200, "{'data': [{'outcome': 'unchanged'}, {'outcome': 'unchanged'}]}");
        expect_replies(&imports, 10, 200, "{'dry_run': false}");
    }
    expect_like(ledger_of("kettle"), "[{'delta': 2, 'total': 9}, {'delta': 7}]");
}

SCENARIO(an_import_request_is_applied_whole_or_not_at_all) {
    given_stock(shop, "kettle", 5);
    buyer_orders(shop, "ada", "kettle", 3);
    const char *mug = sku_with("mug", "'stock': 1");
    expect_like(
        expect_problem(posting(text("%s, %s", mug, sku_with("kettle", "'stock': 2"))), 409, "insufficient_stock"),
        "{'sku': '$kettle'}");
    expect_invalid(posting(text("%s, %s", mug, mug)), "sku");
    expect_invalid(posting(text("%s, %s", mug, sku_with("cup", "'stock': -1"))), "stock");
    expect_invalid(posting(text("%s, %s", mug, sku_with("cup", "'paused': true"))), "stock");
    expect_invalid(posting(""), "skus");
    expect_invalid(as_staff(shop, "POST /admin/v1/sku-imports {'dry_run': 'yes', 'skus': [%s]}", mug), "dry_run");
    expect_invalid(as_staff(shop, "POST /admin/v1/sku-imports {'dryrun': true, 'skus': [%s]}", mug), "dryrun");
    expect_problem(with_token(NULL, posting(mug)), 401, "unauthenticated");
    expect_problem(as_staff(shop, "GET /admin/v1/skus/$mug"), 404, "not_found");
}
