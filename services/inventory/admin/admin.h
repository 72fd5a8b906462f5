/* What tools may do with the inventory service's schema. */
#pragma once

#include "common/postgres/db.h"

extern const struct db_schema inventory_schema;
