#include "tests/system/clusters/sale.h"
#include "tests/system/clusters/servers.h"

enum { FIRST_MINOR_WITH_PREPARED_STATEMENTS = 21 };

static const char *program(void) {
    const char *chosen = g_getenv("CLUSTERS_PGBOUNCER");
    return chosen ? chosen : "/usr/sbin/pgbouncer";
}

/* A PgBouncer that does not run is no reason to skip: the test then fails. */
static const char *lacks_prepared_statements(void) {
    const char *words[] = {program(), "--version", NULL};
    g_autofree char *version = NULL;
    const bool is_old =
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &version, NULL, NULL, NULL) &&
        g_str_has_prefix(version, "PgBouncer 1.") &&
        g_ascii_strtoll(version + strlen("PgBouncer 1."), NULL, 10) < FIRST_MINOR_WITH_PREPARED_STATEMENTS;
    return is_old ? "set CLUSTERS_PGBOUNCER to a PgBouncer of 1.21 or later" : NULL;
}

/* The administrator keeps its sessions, because `migrate` holds a lock across transactions while it makes roles. */
static struct server *pooler_started(const struct server *postgres, const char *pooling) {
    const int port = spare_port();
    const char *config =
        server_file("pgbouncer.ini",
                    "[databases]\n* = host=127.0.0.1 port=%d auth_user=postgres\n"
                    "[users]\npostgres = pool_mode=session\n"
                    "[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"
                    "auth_type = scram-sha-256\nauth_file = %s\nmax_client_conn = 200\n%s\n",
                    postgres->port, port, server_file("users", "\"postgres\" \"" PASSWORD "\"\n"), pooling);
    return server_started("pgbouncer", port, "%s '%s'", program(), config);
}

static void sales_go_through(struct server *pooler) {
    shop_opens("ORDERLY_UP_POSTGRES_URL=%s", postgres_url(pooler->port));
    sale_ends_well(sale_begins("kettle"));
    struct sale *sale = sale_begins("teapot");
    server_restarts(pooler);
    sale_ends_well(sale);
}

UNIT(pgbouncer_pools_sessions) {
    sales_go_through(pooler_started(postgres_started(""), "pool_mode = session\ndefault_pool_size = 40"));
}

UNIT_UNLESS(pgbouncer_pools_transactions, lacks_prepared_statements) {
    const struct server *postgres = postgres_started("");
    sales_go_through(
        pooler_started(postgres, "pool_mode = transaction\ndefault_pool_size = 3\nmax_prepared_statements = 200"));
    expect_text(sql_at(postgres, "SELECT count(*) <= 3 FROM pg_stat_activity WHERE usename = 'orderly_orders'"), "t");
}
