#pragma once

#include "common/messaging/batch.h"

/* A page of the orders that match, newest first. It can be short, or even empty, and still have a next cursor. */
OrderList *order_search(struct batch *batch, const ListOrders *filter);
