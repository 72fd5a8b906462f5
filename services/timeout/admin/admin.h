/* What tools may do with the timeout service's schema. */
#pragma once

#include "common/postgres/db.h"

extern const struct db_schema timeout_schema;
