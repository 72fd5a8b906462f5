#pragma once

#include "common/base/settings.h"

#include <stdio.h>

extern const struct setting migrate_settings[];

/* Brings every schema whose URL is in the environment up to this release. `report` may be NULL. */
MUST_CHECK bool migrate_all(FILE *report, struct error *err);
