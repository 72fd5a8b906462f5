/* The input is a callback's id, timestamp and signature, a line each, and its body. The body is read as if it had been
 * verified, and as each reply of each kind of provider. */
#include "common/base/clock.h"
#include "common/domain/money.h"
#include "common/http/signature.h"
#include "services/payment-callback/providers/alipay/gateway.h"
#include "services/payment-callback/providers/generic/parse.h"
#include "services/payment-callback/providers/json_reading.h"
#include "services/payment-callback/providers/stripe/api.h"
#include "services/payment-callback/providers/stripe/parse.h"
#include "services/payment-callback/providers/wechat/api.h"
#include "tests/unit/fuzz/fuzz.h"

#define NOW SECONDS(1800000000)

static void check_update(const struct attempt_update *update) {
    g_assert(fuzz_is_text(update->id) && fuzz_is_text(update->pay_url));
    EACH (charge, update->charges)
        g_assert(charge->amount > 0 && charge->amount <= MONEY_MAX && fuzz_is_text(charge->reference) &&
                 fuzz_is_text(charge->currency));
}

static void check_callback(enum verdict verdict, const struct callback *callback, const struct error *err) {
    g_assert(fuzz_is_text(verdict == CALLBACK_VERIFIED ? callback->id : err->message));
    if (verdict == CALLBACK_VERIFIED && callback->attempt.id)
        check_update(&callback->attempt);
    if (verdict == CALLBACK_VERIFIED && callback->refund.id)
        g_assert(fuzz_is_text(callback->refund.id) && fuzz_is_text(callback->refund.reason));
}

static void read_as_stripe(struct arena *arena, const struct webhook *input) {
    struct error err;
    struct callback callback = {0};
    g_assert(
        !stripe_verify((char *[]){arena_text(arena, "whsec_unused"), NULL}, input->signature, input->body, NOW, &err));
    check_callback(stripe_read_event(arena, input->body, false, &callback, &err), &callback, &err);
    g_assert(fuzz_is_text(stripe_read_error(arena, &(struct http_reply){400, input->body}).cause));
}

/* A notice's fields are given as JSON, since no input can have a good signature. */
static void read_as_alipay(struct arena *arena, bytes body) {
    const struct alipay alipay = {.app_id = "1", .seller_id = "2"};
    struct error err;
    struct callback callback = {0};
    g_assert(!alipay_verify_notice(arena, &alipay, body, &err));
    const struct alipay_reply reply = alipay_read_reply(arena, &alipay, "a.b", &(struct http_reply){200, body});
    g_assert(!reply.content && fuzz_is_text(reply.cause));
    check_callback(alipay_read_notice(arena, &alipay, json_read_object(arena, body, &err), &callback, &err), &callback,
                   &err);
}

static void read_as_wechat(struct arena *arena, bytes body) {
    const struct wechat wechat = {.app_ids = (char *[]){arena_text(arena, "1"), NULL},
                                  .trusted = &(struct wechat_keys){0},
                                  .merchant_id = "2",
                                  .api_keys = (char *[]){arena_text(arena, "0123456789abcdef0123456789abcdef"), NULL}};
    struct error err;
    struct callback callback = {0};
    struct attempt_update update;
    check_callback(wechat_read_event(arena, &wechat, body, &callback, &err), &callback, &err);
    if (wechat_read_transaction(arena, &wechat, json_read_object(arena, body, &err), &update, &err))
        check_update(&update);
    g_assert(fuzz_is_text(wechat_read_reply(arena, &wechat, &(struct http_reply){400, body}).cause));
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
    if (generic_parse_event(&arena, webhook.body, "redirect", &callback, &err) && callback.attempt.id)
        check_update(&callback.attempt);
    struct attempt_update attempt = {0};
    if (generic_parse_payment(&arena, webhook.body, "P1_1", "qr", &attempt, &err))
        check_update(&attempt);
    struct refund_update refund = {0};
    if (generic_parse_refund(&arena, webhook.body, "R1_1", &refund, &err))
        g_assert(strcmp(refund.id, "R1_1") == 0 && fuzz_is_text(refund.reason));
    g_assert(fuzz_is_text(generic_parse_error_code(&arena, webhook.body)));

    webhook.body.data = arena_copy(&arena, webhook.body.data, webhook.body.len); /* real bodies end in a NUL */
    read_as_stripe(&arena, &webhook);
    read_as_alipay(&arena, webhook.body);
    read_as_wechat(&arena, webhook.body);
    return 0;
}
