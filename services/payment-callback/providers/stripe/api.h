/* Requests to Stripe, its errors, and the signatures of its events. */
#pragma once

#include "services/payment-callback/providers/provider.h"

struct stripe {
    const char *url, *authorization;
    char **webhook_secrets, **method_types;
    bool is_live;
};

/* A GET if there is no form. The idempotency key may be NULL. */
const struct http_call *stripe_request(struct arena *arena, const struct stripe *stripe, const char *path,
                                       const char *form, const char *idempotency_key);

struct stripe_error {
    const char *cause;
    bool is_rate_limit;
    const char *code;
    bool is_refusal;   /* the request is at fault, and nothing was done */
    bool will_persist; /* repeating the request is of no use */
};

struct stripe_error stripe_read_error(struct arena *arena, const struct http_reply *reply);

/* `header` is Stripe-Signature, or NULL. */
MUST_CHECK bool stripe_verify(char *const *secrets, const char *header, bytes body, int64_t now, struct error *err);
