/* Reads and checks the JSON of the generic protocol. What is read lives in the arena. */
#pragma once

#include "services/payment-callback/providers/provider.h"

/* A reply must be about `id`. A pay_url that is unfit for the action reads as "", so that it cannot hide a charge. */
MUST_CHECK bool generic_parse_payment(struct arena *arena, bytes body, const char *id, const char *action,
                                      struct attempt_update *update, struct error *err);
MUST_CHECK bool generic_parse_refund(struct arena *arena, bytes body, const char *id, struct refund_update *update,
                                     struct error *err);
/* Sets the update of a callback. */
MUST_CHECK bool generic_parse_event(struct arena *arena, bytes body, const char *action, struct callback *callback,
                                    struct error *err);
/* The `code` of an error, or "". */
const char *generic_parse_error_code(struct arena *arena, bytes body);
