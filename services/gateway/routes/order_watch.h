#pragma once

#include "services/gateway/http/request.h"

/* Reads the order, and again whenever it changes, until `respond_if_ready` has responded and returns true.
 * It must do so when `is_last` is set, which is once the request has timed out. */
typedef bool order_watcher(struct request *request, const Order *order, bool is_last);
void watch_order(struct request *request, order_watcher *respond_if_ready);
/* A watch takes over the request's `state`. This is what the route had there. */
void *state_before_watch(const struct request *request);
