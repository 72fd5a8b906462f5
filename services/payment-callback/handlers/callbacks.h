/* Stores verified callbacks and applies their updates. */
#pragma once

#include "common/messaging/batch.h"
#include "services/payment-callback/providers/provider.h"

struct received_callback {
    const struct provider *provider;
    struct http_request *request;
    struct callback callback;
};
typedef LIST(struct received_callback) callback_list;

void callbacks_apply(struct batch *batch, callback_list callbacks);
