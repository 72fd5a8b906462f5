#pragma once

#include "common/settings.h"

#include <stdio.h>

extern const char *shared_admin_url; /* ORDERLY_ADMIN_DATABASE_URL, or "" */
extern const struct setting admin_url_settings[];

/* Brings every schema whose URL is in the environment up to this release. `report` may be NULL. */
MUST_CHECK bool migrate_all(FILE *report, struct error *err);
