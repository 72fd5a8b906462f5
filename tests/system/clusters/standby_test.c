#include "tests/system/clusters/sale.h"
#include "tests/system/clusters/servers.h"

#include <signal.h>

struct pair {
    struct server *primary, *standby;
};

static struct pair shop_opens_on_a_pair(void) {
    struct pair pair = {.primary = postgres_started("--synchronous_standby_names=standby")};
    pair.standby = standby_started(pair.primary);
    EVENTUALLY(strcmp(sql_at(pair.primary, "SELECT sync_state FROM pg_stat_replication"), "sync") == 0,
               "the standby is not synchronous");
    /* The standby comes first, so that every connection has to pass it over. libpq gives up if it lacks the role. */
    sql_at(pair.primary, "ALTER ROLE postgres SET synchronous_commit = remote_apply");
    shop_opens("ORDERLY_UP_POSTGRES_URL=postgresql://postgres:" PASSWORD
               "@127.0.0.1:%d,127.0.0.1:%d/?target_session_attrs=read-write",
               pair.standby->port, pair.primary->port);
    return pair;
}

static void standby_takes_over(struct pair pair) {
    server_dies(pair.primary);
    expect_text(sql_at(pair.standby, "SELECT pg_promote()"), "t");
}

UNIT(a_synchronous_standby_is_promoted_amid_a_sale) {
    const struct pair pair = shop_opens_on_a_pair();
    struct sale *sale = sale_begins("kettle");
    standby_takes_over(pair);
    sale_ends_well(sale);
}

UNIT(no_order_is_confirmed_before_the_standby_has_it) {
    const struct pair pair = shop_opens_on_a_pair();
    given_stock(shop, "kettle", 1);
    const pid_t receiver =
        (pid_t)g_ascii_strtoll(sql_at(pair.standby, "SELECT pid FROM pg_stat_wal_receiver"), NULL, 10);
    EXPECT(receiver > 1 && kill(receiver, SIGSTOP) == 0);
    struct call *request = finished(with_header("Prefer: wait=2", ordering(shop, "ada", "kettle", 1)));
    const char *waiting = sql_at(pair.primary, "SELECT count(*) > 0 FROM pg_stat_activity"
                                               " WHERE wait_event = 'SyncRep' AND usename = 'orderly_orders'");
    server_dies(pair.primary);
    EXPECT(kill(receiver, SIGCONT) == 0);
    expect_status(request, 202);
    expect_text(waiting, "t");

    standby_takes_over(pair);
    expect_reply(decided(shop, request), 200, "{'status': 'pending_payment'}");
    expect_stock(shop, "kettle", .reserved = 1);
    expect_promises_kept(shop);
}
