/* The sold-out gate: a request for a SKU that is known to be sold out, paused or not on sale is refused after one
 * batched read, with no write anywhere. The read lets a winner's repeat through to its order. */
#pragma once

#include "services/gateway/http/request.h"

/* Responds with the refusal, or calls `go_on`, at once or later. */
void pass_gate(struct request *request, PlaceOrder *message, void (*go_on)(struct request *, const PlaceOrder *));
