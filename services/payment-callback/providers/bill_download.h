/* Fetches the list of a day's money from a provider. Link `payment_providers`, and see providers.h for who there is. */
#pragma once

#include "services/payment-callback/providers/provider.h"

#include <stdio.h>

#define BILL_MAX_BYTES (INT64_C(2) << 30)

enum bill_state {
    BILL_WRITTEN,
    BILL_EMPTY,  /* the provider says that no money moved that day */
    BILL_ABSENT, /* Alipay has none: no money moved, or the bill is not ready yet */
};

/* Writes the bill of `date` (YYYY-MM-DD) to `file` as it was delivered, and flushes it. The file must be empty, and
 * open for reading too, as one from tmpfile() is. A bill that is known not to be ready is an error.
 *
 * | kind->name | The day is in | Format | A charge's reference is |
 * | generic | UTC   | CSV, as in docs/payments.md | `reference` |
 * | stripe  | UTC   | pages of /v1/balance_transactions with `source` expanded: JSON lists, one after another, of
 *                     which the last has `has_more` false | the source's `payment_intent` |
 * | alipay  | UTC+8 | ZIP of CSV files in GBK | 支付宝交易号 |
 * | wechat  | UTC+8 | CSV in UTF-8 with backticks, not compressed; its SHA-1 has been checked | 微信订单号 |
 *
 * Stripe's charges carry our id as `metadata.attempt` and its refunds as `metadata.refund`; stripe/amounts.h converts
 * their amounts. */
MUST_CHECK bool bill_download(const struct provider *provider, const char *date, FILE *file, enum bill_state *state,
                              struct error *err);
