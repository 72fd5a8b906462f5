#pragma once

#include "services/gateway/http/exchange.h"

/* Reads the order, and again whenever it changes, until `respond_if_ready` has responded and returns true.
 * It must do so when `is_last` is set, which is once the exchange's patience is over. */
typedef bool order_watcher(struct exchange *exchange, const Order *order, bool is_last);
void watch_order(struct exchange *exchange, order_watcher *respond_if_ready);
