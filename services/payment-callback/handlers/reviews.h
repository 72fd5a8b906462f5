/* What staff's recheck and re-drive of an order ask of this service. */
#pragma once

#include "services/payment-callback/store/locked_payments.h"

/* These go before and after payments_lock. */
void review_want(struct locked_payments *payments, const ReviewPayments *review);
void review_apply(struct locked_payments *payments, const ReviewPayments *review);
