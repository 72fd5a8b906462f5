#include "tools/operations/schemas.h"

#include "services/gateway/admin/admin.h"
#include "services/inventory/admin/admin.h"
#include "services/order/admin/admin.h"
#include "services/payment-callback/admin/admin.h"
#include "services/timeout/admin/admin.h"

const struct schema schemas[SERVICE_COUNT] = {
    [GATEWAY] = {"gateway", "ORDERLY_GATEWAY_DATABASE_URL", &gateway_schema},
    [ORDER] = {"order", "ORDERLY_ORDER_DATABASE_URL", &order_schema},
    [INVENTORY] = {"inventory", "ORDERLY_INVENTORY_DATABASE_URL", &inventory_schema},
    [PAYMENT] = {"payment-callback", "ORDERLY_PAYMENT_DATABASE_URL", &payment_schema},
    [TIMEOUT] = {"timeout", "ORDERLY_TIMEOUT_DATABASE_URL", &timeout_schema},
};

const char *schema_urls[SERVICE_COUNT], *shared_admin_url;
const char *order_urls[MAX_ORDER_DATABASES], *order_admin_urls[MAX_ORDER_DATABASES];

#define URL_HELP "The service's own URL for its schema. `migrate` and `dead-letters` skip a schema that has none."

const struct setting schema_url_settings[] = {
    {"ORDERLY_GATEWAY_DATABASE_URL", SETTING_SECRET, &schema_urls[GATEWAY], "", .help = URL_HELP},
    {"ORDERLY_ORDER_DATABASE_URL", SETTING_SECRET, &schema_urls[ORDER], "", .help = URL_HELP},
    {"ORDERLY_ORDER_DATABASE_<N>_URL", SETTING_PATTERN, NULL, "",
     .help = "The same for each further order database, with N from 1 to 15."},
    {"ORDERLY_INVENTORY_DATABASE_URL", SETTING_SECRET, &schema_urls[INVENTORY], "", .help = URL_HELP},
    {"ORDERLY_PAYMENT_DATABASE_URL", SETTING_SECRET, &schema_urls[PAYMENT], "", .help = URL_HELP},
    {"ORDERLY_TIMEOUT_DATABASE_URL", SETTING_SECRET, &schema_urls[TIMEOUT], "", .help = URL_HELP},
    {0},
};

const struct setting admin_url_settings[] = {
    {"ORDERLY_ADMIN_DATABASE_URL", SETTING_SECRET, &shared_admin_url, "",
     .help = "A Postgres administrator's URL, with which `orderly migrate` first creates the missing roles, databases "
             "and schemas of the services on that host and port."},
    {"ORDERLY_ORDER_DATABASE_<N>_ADMIN_URL", SETTING_PATTERN, NULL, "",
     .help = "The same for the server of order database N, from 0 to 15. `orderly shard` needs it."},
    {0},
};

const struct setting *order_url_settings(void) {
    static struct setting list[2 * MAX_ORDER_DATABASES + 1];
    for (size_t i = 0; i < MAX_ORDER_DATABASES; i++) {
        list[2 * i] = (struct setting){order_databases[i].url_setting, SETTING_SECRET, &order_urls[i], ""};
        list[2 * i + 1] =
            (struct setting){order_databases[i].admin_url_setting, SETTING_SECRET, &order_admin_urls[i], ""};
    }
    return list;
}

database_list databases_list(struct arena *arena) {
    database_list all = {0};
    for (enum service_id service = 0; service < SERVICE_COUNT; service++) {
        const struct schema *schema = &schemas[service];
        LIST_ADD(arena, all,
                 (struct database){schema, schema->db->name, schema_urls[service], schema->url_setting,
                                   service == ORDER ? &order_databases[0] : NULL});
        for (size_t number = 1; service == ORDER && number < MAX_ORDER_DATABASES; number++) {
            const struct order_database *further = &order_databases[number];
            if (*order_urls[number])
                LIST_ADD(arena, all,
                         (struct database){schema, further->name, order_urls[number], further->url_setting, further});
        }
    }
    return all;
}

static void release_db(void *db) {
    db_free(db);
}

struct db *database_open(struct arena *owner, const struct db_schema *schema, const char *url, struct arena *rows) {
    struct db_schema *located = arena_copy(owner, schema, sizeof *schema);
    located->url = url;
    return arena_defer(owner, release_db, db_new(located, rows));
}
