/* Gives a new order database its number and its shards. */
#include "services/order/admin/shards/internal.h"

void orders_give_number(struct session *migration, const char *number) {
    session_run(migration, &sql_name_order_database, number);
}

bool orders_check_number(struct session *migration, const char *number, struct error *err) {
    return session_run(migration, &sql_find_other_number, number) == 0 ||
           error_set(err, "it leads to order database %s", session_text(migration, "number"));
}

bool orders_spread_shards(const char *const *urls, unsigned databases, struct error *err) {
    g_autofree char *count = g_strdup_printf("%u", databases);
    for (unsigned number = 0; databases > 1 && number < databases; number++) {
        SCOPED(session) session = session_open(urls[number], NULL, MINUTES(1));
        const bool is_unused = session_run(&session, &sql_assign_shards, count) == 1;
        if (!session_check(&session, err))
            return error_wrap(err, "could not give order database %u its shards", number);
        if (!is_unused)
            return error_set(err, "order database %u has orders, though the folder is new", number);
    }
    return true;
}
