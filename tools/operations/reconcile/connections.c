#include "tools/operations/reconcile/connections.h"

#include "common/base/stop.h"
#include "common/domain/ids.h"
#include "common/messaging/admin.h"
#include "tools/operations/schemas.h"

/* A hold that comes late is reported to the order service, which only then releases it. */
enum { LONGEST_CHAIN_OF_MESSAGES = 2 };
/* The places in `all`. */
enum { OF_INVENTORY, OF_PAYMENT, OF_FIRST_ORDERS };

static struct db *add(struct connections *connections, enum service_id service, const char *url, const char *sender,
                      const struct order_database *orders) {
    struct db_schema *schema = arena_copy(&connections->lasting, schemas[service].db, sizeof *schema);
    schema->refuses_newer = true;
    struct db *db = database_open(&connections->lasting, schema, url, &connections->page);
    LIST_ADD(&connections->lasting, connections->all,
             (struct connection){orders ? orders->name : schema->name, sender, db, orders});
    return db;
}

bool connections_open(struct connections *connections, int64_t timeout, struct error *err) {
    for (enum service_id service = ORDER; service <= PAYMENT; service++)
        if (!*schema_urls[service])
            return error_set(err, "%s is not set. Set it, or give --dir", schemas[service].url_setting);
    connections->timeout = timeout;
    connections->orders = (struct order_cluster){.arena = &connections->page, .timeout = timeout};
    add(connections, INVENTORY, schema_urls[INVENTORY], INVENTORY_SENDER, NULL);
    add(connections, PAYMENT, schema_urls[PAYMENT], PAYMENT_SENDER, NULL);
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++)
        if (*order_urls[i])
            connections->orders.dbs[i] =
                add(connections, ORDER, order_urls[i], order_databases[i].sender, &order_databases[i]);
    connections->inventory = &connections->all.at[OF_INVENTORY];
    connections->payment = &connections->all.at[OF_PAYMENT];
    return true;
}

void connections_drop(struct connections *connections) {
    arena_drop(&connections->page);
    arena_drop(&connections->lasting);
}

const struct connection *connection_of_order(const struct connections *connections, uint64_t order_id) {
    EACH (each, connections->all)
        if (each->orders && connections->orders.map.served[each->orders->number] & SHARD_BIT(order_id_shard(order_id)))
            return each;
    return &connections->all.at[OF_FIRST_ORDERS];
}

bool connection_commit(const struct connection *connection, struct error *err) {
    return db_commit(connection->db, err) || error_wrap(err, "the %s database failed", connection->name);
}

bool connections_commit(const struct connections *connections, struct error *err) {
    bool have_all_committed = true;
    EACH (connection, connections->all)
        have_all_committed &= connection_commit(connection, err);
    return have_all_committed;
}

/* An envelope leaves its outbox only once its consumer has committed it. Ids rise, so later ones hold nobody up.
 * Timers make no difference to what is compared. */
static bool await_outbox(const struct connection *connection, int64_t timeout, struct error *err) {
    const bytes newest = outbox_newest(connection->db, TIMEOUT_QUEUE);
    for (const int64_t deadline = clock_monotonic() + timeout;;) {
        const char *queue = newest.len ? outbox_find_waiting(connection->db, TIMEOUT_QUEUE, newest) : NULL;
        if (!connection_commit(connection, err))
            return false;
        if (!queue)
            return true;
        if (!pause_before(deadline))
            return error_set(err,
                             "messages from %s to %s are still on their way after %s. See that both services and "
                             "NATS are running, or give a longer --wait",
                             connection->sender, queue, duration_format(timeout).text);
    }
}

static bool await_chains(const struct connections *connections, struct error *err) {
    const size_t most_forwards = connections->all.count - OF_FIRST_ORDERS - 1;
    for (size_t hop = 0; hop < LONGEST_CHAIN_OF_MESSAGES + most_forwards; hop++)
        EACH (connection, connections->all)
            if (!await_outbox(connection, connections->timeout, err))
                return false;
    return true;
}

/* While a shard is frozen its messages go round in a circle, so only a wait during which none was frozen counts. */
bool connections_await_messages(struct connections *connections, struct error *err) {
    struct order_cluster *orders = &connections->orders;
    const int64_t deadline = clock_monotonic() + connections->timeout;
    do {
        if (!orders_read_ownership(orders, err))
            return false;
        const int64_t versions = orders->versions;
        if (!await_chains(connections, err) || !orders_read_ownership(orders, err))
            return false;
        if (orders->versions == versions)
            return true;
    } while (pause_before(deadline));
    return error_set(err, "shards have kept moving for %s. Give a longer --wait",
                     duration_format(connections->timeout).text);
}
