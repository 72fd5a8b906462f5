#include <glob.h>

#include "tests/support/scenario.h"

#define ARMABLE "ORDERLY_CRASH_FOLDER={folder}"

enum { PLENTY = 1000, MOST_SALES = 10 };

enum trait { READS_A_QUEUE = 1, COMMITS = 2, SENDS = 4, KEEPS_AN_OUTBOX = 8 };

static const struct lane {
    const char *service, *thread;
    unsigned traits;
} lanes[] = {
    {"order", "order0-placements", READS_A_QUEUE | COMMITS | SENDS},
    {"order", "order0-saga", READS_A_QUEUE | COMMITS | SENDS},
    {"order", "order0-timers", READS_A_QUEUE | COMMITS | SENDS},
    {"order", "order0-changes", COMMITS | SENDS},
    {"order", "keeper", KEEPS_AN_OUTBOX},
    {"inventory", "inventory", READS_A_QUEUE | COMMITS | SENDS},
    {"inventory", "keeper", KEEPS_AN_OUTBOX},
    {"payment-callback", "payment", READS_A_QUEUE | COMMITS},
    {"payment-callback", "callbacks", COMMITS | SENDS},
    {"payment-callback", "caller", COMMITS | SENDS},
    {"payment-callback", "keeper", KEEPS_AN_OUTBOX},
    {"timeout", "timeout", READS_A_QUEUE | COMMITS},
    {"timeout", "fire", COMMITS | SENDS},
    {"timeout", "keeper", KEEPS_AN_OUTBOX},
    {0},
};

static LIST(const char *) armed;

static void arm(enum trait trait, const char *point) {
    for (const struct lane *lane = lanes; lane->service; lane++) {
        if (!(lane->traits & trait))
            continue;
        const char *path = text("%s/orderly-%s.%.15s.%s", shop->stack->folder, lane->service, lane->thread, point);
        EXPECT(g_file_set_contents(path, "", 0, NULL));
        LIST_ADD(story_arena, armed, path);
    }
}

static const char *first_unvisited(void) {
    EACH (path, armed)
        if (g_file_test(*path, G_FILE_TEST_EXISTS))
            return *path;
    return NULL;
}

static void expect_a_death_at(const char *path) {
    glob_t marks = {0};
    EXPECT(glob(text("%s@*", path), 0, NULL, &marks) == 0 && marks.gl_pathc == 1);
    const pid_t pid = (pid_t)g_ascii_strtoll(strrchr(marks.gl_pathv[0], '@') + 1, NULL, 10);
    EXPECT(remove(marks.gl_pathv[0]) == 0);
    globfree(&marks);
    LIST_ADD(story_arena, shop->ended, pid); /* shop_recovers waits until it is gone */
}

/* The receipts that were lost may have been repeats, which leaves nothing to resend. */
static void lose_more_receipts(const char *resend_path) {
    const int lane_length = (int)(strrchr(resend_path, '.') - resend_path);
    const char *path = text("%.*s.after_taking_receipts", lane_length, resend_path);
    expect_a_death_at(path);
    EXPECT(g_file_set_contents(path, "", 0, NULL));
}

/* Buyers and staff repeat a call that failed, as the API asks of them. */
static struct order orders_stubbornly(const char *buyer, const char *sku) {
    return order_from(expect_soon(ordering(shop, buyer, sku, 1), 201, "{}"));
}

/* Takes every lane through its work: one order is paid and partly refunded, and another expires. */
static void one_sale(void) {
    const struct order forgotten = orders_stubbornly("bob", "rose"), bought = orders_stubbornly("ada", "kettle");
    const json_t *payment = expect_soon(buyer_posts(shop, bought, "payments {'provider': 'sandbox'}"), 201, "{}");
    provider_charges((struct attempt){text_at(payment, "id"), text_at(payment, "pay_url"), bought});
    expect_order(shop, bought, "paid");
    expect_soon(refunding(shop, bought, "{'amount': 300, 'reason': 'dented'}"), 201, "{}");
    expect_order_like(shop, bought, "{'refunded_total': 300, 'payments': [{}], 'refunds': [{}]}");
    expect_order(shop, forgotten, "cancelled");
    expect_sql(shop, "0",
               "SELECT count(*) FROM (TABLE orders.outbox UNION ALL TABLE inventory.outbox"
               " UNION ALL TABLE payment.outbox UNION ALL TABLE timeout.outbox) envelope");
    expect_money(shop, bought, 1000, 300);
    expect_sql(shop, "pending_payment paying paid",
               "SELECT string_agg(to_status::text, ' ' ORDER BY version) FROM orders.history WHERE order_id = %s",
               bought.id);
}

static void given_goods(void) {
    given_stock(shop, "kettle", PLENTY);
    given_sku(shop, "rose", PLENTY, "{'pay_window': '200ms'}");
}

static void sales_survive(enum trait trait, const char *point) {
    given_goods();
    arm(trait, point);
    int sales = 0;
    for (const char *unvisited = NULL; (unvisited = first_unvisited()); sales++) {
        if (sales == MOST_SALES)
            story_fails("%s was never reached", unvisited);
        if (g_str_has_suffix(unvisited, "_resend"))
            lose_more_receipts(unvisited);
        one_sale();
    }
    EACH (path, armed)
        expect_a_death_at(*path);
    shop_recovers(shop);
    expect_stock(shop, "kettle", .available = PLENTY - sales, .sold = sales);
    expect_stock(shop, "rose", .available = PLENTY);
}

SCENARIO(a_crash_after_a_pull_loses_nothing, ARMABLE) {
    sales_survive(READS_A_QUEUE, "after_pull");
}

SCENARIO(a_crash_before_a_commit_loses_nothing, ARMABLE) {
    sales_survive(COMMITS, "before_commit");
}

SCENARIO(a_crash_after_a_commit_loses_nothing, ARMABLE) {
    sales_survive(COMMITS, "after_commit");
}

SCENARIO(a_crash_before_publishing_loses_nothing, ARMABLE) {
    sales_survive(SENDS, "before_publish");
}

SCENARIO(a_crash_after_publishing_repeats_nothing, ARMABLE) {
    sales_survive(SENDS, "after_publish");
}

SCENARIO(a_crash_before_a_receipt_repeats_nothing, ARMABLE) {
    sales_survive(READS_A_QUEUE, "before_receipt");
}

SCENARIO(a_crash_after_a_receipt_loses_nothing, ARMABLE) {
    sales_survive(READS_A_QUEUE, "after_receipt");
}

SCENARIO(a_crash_before_an_acknowledgement_repeats_nothing, ARMABLE) {
    sales_survive(READS_A_QUEUE, "before_acknowledgement");
}

SCENARIO(a_crash_after_an_acknowledgement_loses_nothing, ARMABLE) {
    sales_survive(READS_A_QUEUE, "after_acknowledgement");
}

SCENARIO(a_crash_with_receipts_in_hand_repeats_nothing, ARMABLE) {
    sales_survive(KEEPS_AN_OUTBOX, "after_taking_receipts");
}

/* An outbox relay resends only what has no receipt, so these two first make it lose some. */
SCENARIO(a_crash_before_a_resend_loses_nothing, ARMABLE) {
    arm(KEEPS_AN_OUTBOX, "after_taking_receipts");
    sales_survive(KEEPS_AN_OUTBOX, "before_resend");
}

SCENARIO(a_crash_after_a_resend_repeats_nothing, ARMABLE) {
    arm(KEEPS_AN_OUTBOX, "after_taking_receipts");
    sales_survive(KEEPS_AN_OUTBOX, "after_resend");
}
