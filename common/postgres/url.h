/* Postgres connection strings, in either of libpq's forms. */
#pragma once

#include "common/base/arena.h"

bool url_is_valid(const char *url);
/* Asks the server, without logging in. */
bool url_accepts_connections(const char *url);
/* One part of it, or `fallback`. */
const char *url_part(struct arena *arena, const char *url, const char *keyword, const char *fallback);
/* The database to use instead of the one in it; NULL unless the deployment is a shadow. */
const char *url_shadow_database(struct arena *arena, const char *url);
/* The database that a service reaches with it, in this deployment: live or shadow. */
const char *url_database(struct arena *arena, const char *url);
/* Whether both name the same host and port. */
bool urls_share_a_server(const char *one, const char *other);
/* The URL with another database and, unless `role` is NULL, another role and password. */
const char *url_with(struct arena *arena, const char *original, const char *database, const char *role,
                     const char *password);
