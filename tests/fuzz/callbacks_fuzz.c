/* The input is a callback's id, timestamp and signature, a line each, and its body. The body is read as if it had been
 * verified, and as each of a provider's replies. */
#include "common/clock.h"
#include "common/domain/money.h"
#include "common/webhook.h"
#include "services/payment-callback/generic/parse.h"
#include "tests/fuzz/fuzz.h"

#define NOW SECONDS(1800000000)

static void check_news(const struct attempt_news *news) {
    g_assert(fuzz_is_text(news->id) && fuzz_is_text(news->pay_url));
    EACH (charge, news->charges)
        g_assert(charge->amount > 0 && charge->amount <= MONEY_MAX && fuzz_is_text(charge->reference) &&
                 fuzz_is_text(charge->currency));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena) arena = {0};
    struct error err;
    const struct webhook_keys keys = {1, {{WEBHOOK_MIN_KEY_BYTES, "a key that signed nothing"}}};
    struct webhook webhook = {.body = BYTES(data, size)};
    webhook.id = fuzz_take(&arena, &webhook.body, "\n");
    webhook.timestamp = fuzz_take(&arena, &webhook.body, "\n");
    webhook.signature = fuzz_take(&arena, &webhook.body, "\n");
    if (!webhook_verify(&keys, &webhook, NOW, &err))
        g_assert(fuzz_is_text(err.message));

    struct callback callback = {0};
    if (generic_parse_event(&arena, webhook.body, "redirect", &callback, &err) && callback.attempt)
        check_news(callback.attempt);
    struct attempt_news attempt = {0};
    if (generic_parse_payment(&arena, webhook.body, "P1_1", "qr", &attempt, &err))
        check_news(&attempt);
    struct refund_news refund = {0};
    if (generic_parse_refund(&arena, webhook.body, "R1_1", &refund, &err))
        g_assert(strcmp(refund.id, "R1_1") == 0 && fuzz_is_text(refund.reason));
    g_assert(fuzz_is_text(generic_parse_error_code(&arena, webhook.body)));
    return 0;
}
