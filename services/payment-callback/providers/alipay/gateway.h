/* Signed requests to Alipay's gateway, and the signatures on its replies and notices. */
#pragma once

#include "services/payment-callback/providers/provider.h"
#include "services/payment-callback/providers/rsa.h"

#include <jansson.h>

#define ALIPAY_TIME "%Y-%m-%d %H:%M:%S"

struct alipay {
    const char *url, *app_id, *seller_id;
    EVP_PKEY *private_key;
    public_key_list trusted;
    const char *app_cert_sn, *root_cert_sn; /* "" unless in certificate mode */
};

struct alipay_message {
    const char *method;
    json_t *content;                     /* the reference is taken */
    const char *notify_url, *return_url; /* optional */
};

const struct http_call *alipay_request(struct arena *arena, const struct alipay *alipay, struct alipay_message message);
/* For a browser to take to the gateway. */
const char *alipay_link(struct arena *arena, const struct alipay *alipay, struct alipay_message message);

struct alipay_reply {
    const json_t *content; /* NULL unless Alipay signed it */
    const char *cause;     /* for when it is not what was hoped for */
    bool is_rate_limit;
};

struct alipay_reply alipay_read_reply(struct arena *arena, const struct alipay *alipay, const char *method,
                                      const struct http_reply *reply);

/* The fields of a notice as an object of strings, or NULL unless Alipay signed them. */
const json_t *alipay_verify_notice(struct arena *arena, const struct alipay *alipay, bytes body, struct error *err);
