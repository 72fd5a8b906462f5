/* Reads what WeChat Pay has signed. What is read lives in the arena. */
#pragma once

#include "services/payment-callback/providers/wechat/api.h"

MUST_CHECK bool wechat_read_transaction(struct arena *arena, const struct wechat *wechat, const json_t *transaction,
                                        struct attempt_update *update, struct error *err);
/* Replies have the status in `status`, and callbacks in `refund_status`. */
MUST_CHECK bool wechat_read_refund(const json_t *refund, const char *status_key, struct refund_update *update,
                                   struct error *err);
enum verdict wechat_read_event(struct arena *arena, const struct wechat *wechat, bytes body, struct callback *callback,
                               struct error *err);
