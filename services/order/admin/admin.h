/* What tools may do with the order service's schema. */
#pragma once

#include "common/postgres/db.h"

extern const struct db_schema order_schema;
