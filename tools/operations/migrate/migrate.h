#pragma once

#include "common/base/error.h"

#include <stdio.h>

/* Brings every schema whose URL is in the environment up to this release. `report` may be NULL. */
MUST_CHECK bool migrate_all(FILE *report, struct error *err);
