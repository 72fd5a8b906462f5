/* What staff's recheck and re-drive of an order ask of this service. */
#pragma once

#include "services/payment-callback/store/locked_payments.h"

/* These go before and after store_load. */
void review_want(struct store *store, const ReviewPayments *review);
void review_carry_out(struct store *store, const ReviewPayments *review);
