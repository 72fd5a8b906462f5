/* What tools may do with the payment-callback service's schema. */
#pragma once

#include "common/postgres/db.h"

extern const struct db_schema payment_schema;
