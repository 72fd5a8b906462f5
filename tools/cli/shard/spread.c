#include "tools/cli/shard/spread.h"

#include "common/clock.h"
#include "common/domain/ids.h"
#include "shard_statements.h"
#include "tools/cli/schemas.h"
#include "tools/cli/session.h"
#include "tools/cli/shard/planning.h"

bool spread_shards(unsigned databases, struct error *err) {
    SCOPED(arena) arena = {0};
    for (unsigned number = 0; databases > 1 && number < databases; number++) {
        uint64_t shards = 0;
        for (unsigned shard = 0; shard < SHARD_COUNT; shard++)
            shards |= (uint64_t)(shard * databases / SHARD_COUNT == number) << shard;
        SCOPED(session) session = session_open(order_urls[number], NULL, MINUTES(1));
        const bool is_unused = session_run(&session, &sql_assign_shards, shards_as_bigint(&arena, shards)) == 1;
        if (!session_check(&session, err))
            return error_wrap(err, "could not give order database %u its shards", number);
        if (!is_unused)
            return error_set(err, "order database %u has orders, though the folder is new", number);
    }
    return true;
}
