/* The five services, and the schema that each one owns. */
#pragma once

#include "common/domain/addresses.h"
#include "common/postgres/db.h"

enum service_id { GATEWAY, ORDER, INVENTORY, PAYMENT, TIMEOUT, SERVICE_COUNT };

struct schema {
    const char *service; /* as in orderly-NAME */
    const char *url_setting;
    const struct db_schema *db; /* from the service's admin/ */
};

extern const struct schema schemas[SERVICE_COUNT];

/* Each is "" if it is not set. */
extern const char *schema_urls[SERVICE_COUNT];
extern const struct setting schema_url_settings[];

/* By the order database's number; each is "" if it is not set. They are loaded for every command that has
 * schema_url_settings. */
extern const char *order_urls[MAX_ORDER_DATABASES], *order_admin_urls[MAX_ORDER_DATABASES];
const struct setting *order_url_settings(void);

extern const char *shared_admin_url; /* ORDERLY_ADMIN_DATABASE_URL, or "" */
extern const struct setting admin_url_settings[];

/* Where one copy of a schema lives. */
struct database {
    const struct schema *schema;
    const char *name; /* the schema's, or orders1, orders2, ... */
    const char *url, *url_setting;
    const struct order_database *orders; /* NULL for the other services */
};
typedef LIST(struct database) database_list;

/* One for each service, even if its URL is "", and after `orders` each further order database that has a URL. */
database_list databases_list(struct arena *arena);
/* Connects at the first query, and is freed with `owner`. Its rows live in `rows`, which may be the same arena. */
struct db *database_open(struct arena *owner, const struct db_schema *schema, const char *url, struct arena *rows);
