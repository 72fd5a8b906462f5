/* Takes a database without shards out of the shop. It can be repeated after a crash. */
#include "common/domain/ids.h"
#include "services/order/admin/shards/internal.h"

enum { SALES_A_PAGE = 20000 }; /* as in read_sales.sql */

static const char *list_homes(struct topology *topology) {
    GString *homes = arena_string(&topology->arena);
    for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
        for (unsigned number = 0; number < MAX_ORDER_DATABASES; number++)
            if (topology->map.served[number] & SHARD_BIT(shard))
                g_string_append_printf(homes, "%c%u", shard ? ',' : '{', number);
    return g_string_append_c(homes, '}')->str;
}

static void carry_sales(struct arena *arena, struct endpoint *from, struct endpoint *to) {
    for (int64_t done = 0;
         session_run(&from->session, &sql_read_sales, arena_printf(arena, "%" G_GINT64_FORMAT, done)) &&
         !to->session.failed;
         done += SALES_A_PAGE)
        session_run(&to->session, &sql_add_sales, session_text(&from->session, "rows"));
}

bool topology_retire(struct topology *topology, unsigned number, bool forgets_events, struct error *err) {
    struct endpoint *retiring = &topology->endpoints[number], *first = &topology->endpoints[0];
    if (!retiring->database || !first->database)
        return error_set(err, "%s is not set", order_databases[retiring->database ? 0 : number].url_setting);
    if (!topology_check(topology, err) || !topology_check_map(topology, 0, err))
        return false;
    if (session_run(&retiring->session, &sql_find_reason_to_stay, forgets_events ? "true" : "false"))
        return error_set(err, "%s: %s", retiring->database->name, session_text(&retiring->session, "problem"));

    const char *name = arena_printf(&topology->arena, "%u", number), *homes = list_homes(topology);
    for (struct endpoint *other = first + 1; other < first + MAX_ORDER_DATABASES; other++)
        if (other->database)
            session_run(&other->session, &sql_mark_retired, name, homes);
    if (!topology_check(topology, err))
        return false;
    session_run(&first->session, &sql_begin_trial);
    if (session_run(&first->session, &sql_mark_retired, name, homes))
        carry_sales(&topology->arena, retiring, first);
    return topology_check(topology, err) && endpoint_run(first, err, &sql_commit_retirement);
}
