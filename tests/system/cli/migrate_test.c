#include "tests/support/stack_fixture.h"

static const char *const schemas[] = {"gateway", "orders", "inventory", "payment", "timeout"};
static const char *const url_settings[] = {
    "ORDERLY_GATEWAY_DATABASE_URL", "ORDERLY_ORDER_DATABASE_URL",   "ORDERLY_INVENTORY_DATABASE_URL",
    "ORDERLY_PAYMENT_DATABASE_URL", "ORDERLY_TIMEOUT_DATABASE_URL",
};

/* A role and a database that do not exist yet, on the stack's server. Their names and password need quoting. */
static const char *new_url(const struct stack *stack, const char *schema) {
    return text("postgresql://New%%20%s:it%%27s%%3B@127.0.0.1:%s/new-shop", schema,
                PQport(connect_to(text_at(stack->status, "postgres_url"))));
}

static const char *const *new_settings(const struct stack *stack, const char *admin_url) {
    LIST(const char *) settings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++)
        LIST_ADD(story_arena, settings, text("%s=%s", url_settings[i], new_url(stack, schemas[i])));
    LIST_ADD(story_arena, settings, text("ORDERLY_ADMIN_DATABASE_URL=%s", admin_url));
    LIST_ADD(story_arena, settings, NULL);
    return settings.at;
}

UNIT(several_runs_at_once_make_everything_and_apply_each_file_once) {
    struct stack *stack = running_stack();
    const struct command migrate = {WORDS("migrate"), new_settings(stack, text_at(stack->status, "postgres_url"))};
    const struct program runs[] = {program_starts(migrate), program_starts(migrate), program_starts(migrate)};
    const char *outputs[G_N_ELEMENTS(runs)];
    for (size_t run = 0; run < G_N_ELEMENTS(runs); run++)
        outputs[run] = expect_success(program_ends(runs[run]));
    const char *repeated = expect_success(program_ends(program_starts(migrate)));

    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++) {
        int appliers = 0;
        for (size_t run = 0; run < G_N_ELEMENTS(runs); run++)
            appliers += strstr(outputs[run], text("%s: applied", schemas[i])) != NULL;
        ck_assert_int_eq(appliers, 1);
        ck_assert_ptr_nonnull(strstr(repeated, text("%s: up to date", schemas[i])));
        ck_assert_str_eq(
            sql_in(connect_to(new_url(stack, schemas[i])), "SELECT count(*) FROM %s.migration", schemas[i]),
            sql_in(connect_to(stack_setting(stack, url_settings[i])), "SELECT count(*) FROM %s.migration", schemas[i]));
    }
}

UNIT(the_administrator_need_not_be_a_superuser) {
    struct stack *stack = running_stack();
    PGconn *superuser = connect_to(text_at(stack->status, "postgres_url"));
    sql_in(superuser, "CREATE ROLE dba LOGIN CREATEROLE CREATEDB PASSWORD 'x'");
    const char *admin_url = text("postgresql://dba:x@127.0.0.1:%s/postgres", PQport(superuser));
    ck_assert_ptr_nonnull(
        strstr(expect_success(RUN(WORDS("migrate"), new_settings(stack, admin_url))), "orders: applied"));
}

UNIT(the_roles_may_be_made_beforehand_by_somebody_else) {
    struct stack *stack = running_stack();
    PGconn *superuser = connect_to(text_at(stack->status, "postgres_url"));
    sql_in(superuser, "CREATE ROLE dba LOGIN CREATEDB PASSWORD 'x'");
    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++)
        sql_with(superuser, text("CREATE ROLE \"New %s\" LOGIN PASSWORD 'it''s;'", schemas[i]), 0, NULL);
    const char *admin_url = text("postgresql://dba:x@127.0.0.1:%s/postgres", PQport(superuser));
    ck_assert_ptr_nonnull(
        strstr(expect_success(RUN(WORDS("migrate"), new_settings(stack, admin_url))), "orders: applied"));
}

UNIT(a_role_can_reach_only_its_own_schema) {
    struct stack *stack = running_stack();
    for (size_t role = 0; role < G_N_ELEMENTS(schemas); role++) {
        PGconn *session = connect_to(stack_setting(stack, url_settings[role]));
        for (size_t schema = 0; schema < G_N_ELEMENTS(schemas); schema++) {
            PGresult *result = PQexec(session, text("SELECT FROM %s.migration", schemas[schema]));
            ck_assert_pstr_eq(PQresultErrorField(result, PG_DIAG_SQLSTATE), role == schema ? NULL : "42501");
            PQclear(result);
        }
    }
}

UNIT(a_service_refuses_an_old_schema_and_a_failed_migration_leaves_nothing) {
    struct stack *stack = running_stack();
    const char *url = stack_setting(stack, "ORDERLY_TIMEOUT_DATABASE_URL");
    PGconn *session = connect_to(url);
    sql_in(session, "DELETE FROM timeout.migration WHERE name = '001_timers'");

    const char *const *settings = WORDS(text("ORDERLY_TIMEOUT_DATABASE_URL=%s", url),
                                        text("ORDERLY_NATS_URL=%s", text_at(stack->status, "nats_url")),
                                        text("ORDERLY_METRICS_LISTEN=127.0.0.1:%d", stack->port + 99));
    expect_failure(RUN(.settings = settings, .program = ORDERLY_BIN_DIR "/orderly-timeout"), 1,
                   "it lacks 001_timers. Run `orderly migrate`");

    expect_failure(ORDERLY("migrate", "--dir", stack->dir), 1, "001_timers: relation"); /* its tables are still there */
    ck_assert_str_eq(sql_in(session, "SELECT name FROM timeout.migration WHERE name = '001_timers'"), "");
}

UNIT(migrate_says_what_it_skips_and_gives_up_on_a_lock) {
    expect_failure(ORDERLY("migrate"), 1, "no database is named");
    const struct outcome malformed =
        RUN(WORDS("migrate"), WORDS("ORDERLY_ORDER_DATABASE_URL=postgresql://a:hunter2%@["));
    expect_failure(malformed, 1, "ORDERLY_ORDER_DATABASE_URL");
    ck_assert_ptr_null(strstr(malformed.errors, "hunter2"));

    struct stack *stack = running_stack();
    const char *url = stack_setting(stack, "ORDERLY_ORDER_DATABASE_URL");
    const char *only_orders = text("ORDERLY_ORDER_DATABASE_URL=%s", url);
    const char *report = expect_success(RUN(WORDS("migrate"), WORDS(only_orders)));
    ck_assert_ptr_nonnull(strstr(report, "gateway: skipped, because ORDERLY_GATEWAY_DATABASE_URL is not set"));
    ck_assert_ptr_nonnull(strstr(report, "orders: up to date"));

    sql_in(connect_to(url), "SELECT pg_advisory_lock(hashtextextended('orderly migrate orders', 0))");
    expect_failure(RUN(WORDS("migrate"), WORDS(only_orders, "ORDERLY_MIGRATE_TIMEOUT=1s")), 1,
                   "no answer within ORDERLY_MIGRATE_TIMEOUT");
}
