#include "tests/system/clusters/sale.h"
#include "tests/system/clusters/servers.h"

#include <nats/nats.h>

enum { NODES = 3 };

struct cluster {
    struct server *nodes[NODES];
    const char *url;
};

static struct cluster cluster_started(void) {
    struct cluster cluster = {0};
    const int routes[NODES] = {spare_port(), spare_port(), spare_port()};
    GString *url = arena_string(story_arena);
    for (int i = 0; i < NODES; i++) {
        const char *config = text("authorization { user: orderly, password: " PASSWORD " }\n"
                                  "cluster { name: shop, listen: \"127.0.0.1:%d\","
                                  " routes: [\"nats://127.0.0.1:%d\", \"nats://127.0.0.1:%d\"] }",
                                  routes[i], routes[(i + 1) % NODES], routes[(i + 2) % NODES]);
        cluster.nodes[i] = nats_started(text("nats%d", i), spare_port(), config);
        g_string_append_printf(url, "%snats://orderly:" PASSWORD "@127.0.0.1:%d", i ? "," : "", cluster.nodes[i]->port);
    }
    cluster.url = url->str;
    return cluster;
}

/* NULL unless the stream has a leader, and a copy that is up to date on every other node. */
static struct server *leader_if_whole(const struct cluster *cluster, const char *stream) {
    natsConnection *connection = NULL;
    jsCtx *jetstream = NULL;
    jsStreamInfo *info = NULL;
    struct server *leader = NULL;
    if (natsConnection_ConnectTo(&connection, cluster->url) == NATS_OK &&
        natsConnection_JetStream(&jetstream, connection, NULL) == NATS_OK &&
        js_GetStreamInfo(&info, jetstream, stream, NULL, NULL) == NATS_OK) {
        int copies = 1;
        for (int i = 0; i < info->Cluster->ReplicasLen; i++)
            copies += info->Cluster->Replicas[i]->Current;
        for (int i = 0; i < NODES && copies == NODES; i++)
            if (g_strcmp0(info->Cluster->Leader, cluster->nodes[i]->name) == 0)
                leader = cluster->nodes[i];
    }
    jsStreamInfo_Destroy(info);
    jsCtx_Destroy(jetstream);
    natsConnection_Destroy(connection);
    return leader;
}

static struct server *leader_of(const struct cluster *cluster, const char *stream) {
    struct server *leader;
    EVENTUALLY((leader = leader_if_whole(cluster, stream)), "%s is not on all three nodes", stream);
    return leader;
}

UNIT(three_nats_servers_lose_one_leader_after_another) {
    const struct cluster cluster = cluster_started();
    shop_opens("ORDERLY_UP_NATS_URL=%s ORDERLY_STREAM_REPLICAS=3", cluster.url);
    const char *const streams[] = {"orderly-order0-placements", "orderly-order0-saga"};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        struct server *leader = leader_of(&cluster, streams[i]);
        struct sale *sale = sale_begins(text("kettle%zu", i));
        server_dies(leader);
        sale_ends_well(sale);
        server_restarts(leader);
    }
    leader_of(&cluster, "orderly-orders");
}
