/* Reads what Alipay has signed. What is read lives in the arena. */
#pragma once

#include "services/payment-callback/providers/alipay/gateway.h"

/* A member such as "12.30", in fen. */
MUST_CHECK bool alipay_read_yuan(const json_t *object, const char *key, int64_t *fen, struct error *err);
/* From the answer to a query, or from a notice. */
MUST_CHECK bool alipay_read_trade(struct arena *arena, const json_t *trade, struct attempt_update *update,
                                  struct error *err);
enum verdict alipay_read_notice(struct arena *arena, const struct alipay *alipay, const json_t *notice,
                                struct callback *callback, struct error *err);
