#include "tools/operations/shard/spread.h"

#include "common/base/clock.h"
#include "common/postgres/session.h"
#include "tools/operations/schemas.h"
#include "tools/operations/sql/shard.h"

bool spread_shards(unsigned databases, struct error *err) {
    g_autofree char *count = g_strdup_printf("%u", databases);
    for (unsigned number = 0; databases > 1 && number < databases; number++) {
        SCOPED(session) session = session_open(order_urls[number], NULL, MINUTES(1));
        const bool is_unused = session_run(&session, &sql_assign_shards, count) == 1;
        if (!session_check(&session, err))
            return error_wrap(err, "could not give order database %u its shards", number);
        if (!is_unused)
            return error_set(err, "order database %u has orders, though the folder is new", number);
    }
    return true;
}
