/* Signed requests to WeChat Pay, and the signatures and encryption of what it sends. */
#pragma once

#include "services/payment-callback/providers/provider.h"
#include "services/payment-callback/providers/rsa.h"

#include <jansson.h>

struct wechat_key {
    const char *id; /* PUB_KEY_ID_…, or a platform certificate's serial number */
    EVP_PKEY *key;
};

/* Only one thread adds to it, and it counts a key once that is whole. */
struct wechat_keys {
    struct wechat_key at[64];
    _Atomic size_t count;
};

struct wechat {
    LIST(const char *) urls;
    char **app_ids, **api_keys;
    const char *merchant_id, *serial;
    EVP_PKEY *private_key;
    struct wechat_keys *trusted;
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

/* What a callback's `resource` holds, followed by a NUL. Its data is NULL if no APIv3 key opens it. */
bytes wechat_decrypt(struct arena *arena, const struct wechat *wechat, const json_t *resource, struct error *err);

struct wechat_stamp {
    const char *timestamp, *nonce;
};
struct wechat_stamp wechat_new_stamp(struct arena *arena);

/* keys.c. The keys that WeChat Pay signs with. */
/* NULL if none has that id. */
EVP_PKEY *wechat_find_key(const struct wechat *wechat, const char *id);
/* From the texts of the two settings. Without a public key, the provider fetches certificates. */
MUST_CHECK bool wechat_read_keys(struct arena *arena, struct provider *provider, const char *public_keys,
                                 const char *public_key_ids, struct error *err);

/* create.c. */
provider_operation wechat_create;

/* wechat.c. For operations. Takes the reference to `body`. */
const struct http_call *wechat_call(struct call *call, const char *path, json_t *body);
struct wechat_reply wechat_read_call_reply(struct call *call, const struct http_reply *reply);
#define WECHAT_TRANSACTIONS "/v3/pay/transactions"

/* parse.c. Reads what WeChat Pay has signed. What is read lives in the arena. */
MUST_CHECK bool wechat_read_transaction(struct arena *arena, const struct wechat *wechat, const json_t *transaction,
                                        struct attempt_update *update, struct error *err);
/* Replies have the status in `status`, and callbacks in `refund_status`. */
MUST_CHECK bool wechat_read_refund(const json_t *refund, const char *status_key, struct refund_update *update,
                                   struct error *err);
enum verdict wechat_read_event(struct arena *arena, const struct wechat *wechat, bytes body, struct callback *callback,
                               struct error *err);
