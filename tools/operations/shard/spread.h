#pragma once

#include "common/base/error.h"

/* Gives each of the first order databases an equal run of shards, without a move. It is for databases that no service
 * has used, and can be repeated after a crash. */
MUST_CHECK bool spread_shards(unsigned databases, struct error *err);
