#include "common/messaging/presence.h"

#include "common/base/clock.h"
#include <inttypes.h>

enum { ANNOUNCE_EVERY_MS = 250, READ_CLOCK_EVERY_MS = 2000 };

struct period_address presence_address(const char *address, int64_t period) {
    struct period_address named;
    g_snprintf(named.text, sizeof named.text, "%s-%" PRId64, address, period);
    return named;
}

/* While the database is down its last reading serves, so that callers are told of the outage. */
static void read_clock(struct presence *presence, struct db *db) {
    struct error err;
    const int64_t now = db_now(db);
    if (db_commit(db, &err))
        presence->clock_offset = now - clock_monotonic();
    presence->clock_due_at = clock_monotonic() + (presence->clock_offset ? READ_CLOCK_EVERY_MS : ANNOUNCE_EVERY_MS);
}

static bool subscribe_around(struct presence *presence, struct mailbox *calls, const char *address, int64_t present) {
    const int64_t first = present - PRESENCE_PERIODS_KEPT, end = present + 2;
    struct error err;
    for (int64_t period = presence->first_period; period < presence->end_period; period++)
        if (period < first || period >= end)
            mailbox_unsubscribe(calls, presence_address(address, period).text);
    for (int64_t period = first; period < end; period++)
        if ((period < presence->first_period || period >= presence->end_period) &&
            !mailbox_subscribe(calls, CHANNEL_CALL, presence_address(address, period).text, ONE_REPLICA, &err))
            return false;
    presence->first_period = first;
    presence->end_period = end;
    return true;
}

void presence_renew(struct presence *presence, const struct bus *bus, struct mailbox *calls, const char *address,
                    struct db *db) {
    if (clock_monotonic() < presence->due_at)
        return;
    if (clock_monotonic() >= presence->clock_due_at)
        read_clock(presence, db);
    presence->due_at = clock_monotonic() + ANNOUNCE_EVERY_MS;

    const int64_t now = clock_monotonic() + presence->clock_offset;
    if (!presence->clock_offset || !subscribe_around(presence, calls, address, now / PRESENCE_PERIOD_MS))
        return;
    SCOPED(arena) arena = {0};
    CallLane *lane = PB_NEW(&arena, CallLane, .address = address, .at = now);
    bus_publish(bus, CHANNEL_NOTICE, EVERY_GATEWAY, pb_pack(&arena, PB_NEW(&arena, Notice, .call_lane = lane)));
}
