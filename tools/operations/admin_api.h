/* Calls to a gateway, for commands that work through the API. */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"

#include <jansson.h>

struct admin_api {
    const char *url, *token;
};

/* The JSON of a success, which lives as long as the arena; or NULL. The request must be safe to repeat, since it is
 * repeated a few times if the gateway is busy. `body` may be NULL. */
json_t *admin_api_call(struct arena *arena, const struct admin_api *api, const char *method, const char *path,
                       const char *body, struct error *err);

typedef bool list_visitor(void *context, const json_t *element, struct error *err);
/* Visits every element of every page. `path` has a query already. */
MUST_CHECK bool admin_api_list(const struct admin_api *api, const char *path, list_visitor *visit, void *context,
                               struct error *err);
