#include "common/domain/money.h"
#include "services/payment-callback/providers/stripe/parse.h"

static bool is(const char *currency, const char *code) {
    return strcmp(currency, code) == 0;
}

/* A wrong guess would charge a hundred times too much or too little. Stripe's pages disagree about UGX, and of the
 * currencies with more than two decimals they describe only KWD. */
static bool is_in_doubt(const char *currency) {
    return is(currency, "UGX") || is(currency, "UYI") || (currency_decimals(currency) > 2 && !is(currency, "KWD"));
}

bool stripe_amount_from_ours(int64_t ours, const char *currency, int64_t *theirs, struct error *err) {
    if (is_in_doubt(currency))
        return error_set(err, "Orderly does not charge %s through Stripe", currency);
    if (is(currency, "MGA") && ours % 100 != 0)
        return error_set(err, "Stripe takes only whole units of MGA");
    if (is(currency, "KWD") && ours % 10 != 0)
        return error_set(err, "Stripe takes only amounts of KWD whose third decimal is 0");
    *theirs = is(currency, "ISK") ? ours * 100 : is(currency, "MGA") ? ours / 100 : ours;
    return true;
}

int64_t stripe_amount_to_ours(int64_t theirs, const char *currency) {
    return is(currency, "ISK") ? (theirs + 99) / 100 : is(currency, "MGA") ? theirs * 100 : theirs;
}
