/* Reads Stripe's objects, from replies and events alike. What is read lives in the arena. */
#pragma once

#include "services/payment-callback/providers/provider.h"

#include "common/base/error.h"
#include <jansson.h>
#include <stdint.h>

extern const struct bill_format stripe_bill_format;

/* Writes no more of a page of balance transactions than the bill's reader needs, which is a twentieth. */
void stripe_write_page(FILE *file, const json_t *page);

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

/* amounts.c. Stripe counts a few currencies in another unit than ISO 4217 does. Currencies are in capitals here. */
/* Fails for an amount that Stripe's unit cannot express, and for a currency whose unit there is in doubt. */
MUST_CHECK bool stripe_amount_from_ours(int64_t ours, const char *currency, int64_t *theirs, struct error *err);
/* Rounds up, so that money is never read as none. */
int64_t stripe_amount_to_ours(int64_t theirs, const char *currency);
