/* Signed requests to WeChat Pay, and the signatures and encryption of what it sends. */
#pragma once

#include "services/payment-callback/providers/provider.h"
#include "services/payment-callback/providers/rsa.h"

#include <jansson.h>

struct wechat_key {
    const char *id; /* PUB_KEY_ID_…, or a platform certificate's serial number */
    EVP_PKEY *key;
};

struct wechat {
    LIST(const char *) urls;
    const char *app_id, *merchant_id, *serial;
    EVP_PKEY *private_key;
    LIST(struct wechat_key) trusted;
    char **api_keys;
};

/* A GET if there is no body. */
const struct http_call *wechat_request(struct arena *arena, const struct wechat *wechat, const char *url,
                                       const char *body);

/* The headers Wechatpay-*, each NULL or "" if absent, and the raw body. */
struct wechat_message {
    const char *serial, *timestamp, *nonce, *signature;
    bytes body;
};

/* WeChat's probes, which are signed wrongly on purpose, fail like any other forgery. */
MUST_CHECK bool wechat_verify(struct arena *arena, const struct wechat *wechat, struct wechat_message message,
                              int64_t now, struct error *err);

struct wechat_reply {
    bool has_worked; /* it is a signed 2xx */
    bool is_signed;
    const json_t *content; /* if it has worked */
    const char *code;      /* of an error, without its underscores, which vary; "" if the signature is wrong */
    const char *cause;
};

struct wechat_reply wechat_read_reply(struct arena *arena, const struct wechat *wechat, const struct http_reply *reply);

/* The object inside a callback's `resource`, or NULL if no APIv3 key opens it. */
const json_t *wechat_decrypt(struct arena *arena, const struct wechat *wechat, const json_t *resource,
                             struct error *err);

/* parse.c. Reads what WeChat Pay has signed. What is read lives in the arena. */
MUST_CHECK bool wechat_read_transaction(struct arena *arena, const struct wechat *wechat, const json_t *transaction,
                                        struct attempt_update *update, struct error *err);
/* Replies have the status in `status`, and callbacks in `refund_status`. */
MUST_CHECK bool wechat_read_refund(const json_t *refund, const char *status_key, struct refund_update *update,
                                   struct error *err);
enum verdict wechat_read_event(struct arena *arena, const struct wechat *wechat, bytes body, struct callback *callback,
                               struct error *err);
