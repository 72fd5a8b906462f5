/* Reads Stripe's objects, from replies and events alike. What is read lives in the arena. */
#pragma once

#include "services/payment-callback/providers/provider.h"

#include <jansson.h>

extern const struct bill_format stripe_bill_format;

/* Our id on a session or a refund; "" on one that Orderly did not make. */
const char *stripe_attempt_id(const json_t *session);
const char *stripe_refund_id(const json_t *refund);

MUST_CHECK bool stripe_read_session(struct arena *arena, const json_t *session, struct attempt_update *update,
                                    struct error *err);
MUST_CHECK bool stripe_read_refund(const json_t *refund, struct refund_update *update, struct error *err);
/* The id after which a list goes on, or "" if this is its last page. */
MUST_CHECK bool stripe_read_next_page(const json_t *list, const char **after, struct error *err);

/* For a body whose signature is good. */
enum verdict stripe_read_event(struct arena *arena, bytes body, bool is_live, struct callback *callback,
                               struct error *err);
