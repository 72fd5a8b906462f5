/* Signed requests to Alipay's gateway, and the signatures on its replies and notices. */
#pragma once

#include "services/payment-callback/providers/adapter.h"
#include "services/payment-callback/providers/rsa.h"

#include <jansson.h>

#define ALIPAY_TIME "%Y-%m-%d %H:%M:%S"

struct alipay {
    const char *url, *app_id, *seller_id;
    EVP_PKEY *private_key;
    public_key_list trusted;
    const char *app_cert_sn, *root_cert_sn; /* "" unless in certificate mode */
    int64_t app_cert_expires_at;
};

struct alipay_message {
    const char *method;
    json_t *content;                     /* the reference is taken */
    const char *notify_url, *return_url; /* optional */
};

const struct http_call *alipay_request(struct arena *arena, const struct alipay *alipay, struct alipay_message message);
/* For a browser or an app to take to the gateway. */
const char *alipay_signed_query(struct arena *arena, const struct alipay *alipay, struct alipay_message message);

struct alipay_reply {
    const json_t *content; /* NULL unless Alipay signed it */
    const char *cause;     /* for when it is not what was hoped for */
    bool is_rate_limit;
};

struct alipay_reply alipay_read_reply(struct arena *arena, const struct alipay *alipay, const char *method,
                                      const struct http_reply *reply);

/* The fields of a notice as an object of strings, or NULL unless Alipay signed them. */
const json_t *alipay_verify_notice(struct arena *arena, const struct alipay *alipay, bytes body, struct error *err);

extern const struct refund_code alipay_refund_codes[];

/* parse.c. Reads what Alipay has signed. What is read lives in the arena. */
/* A member such as "12.30", in fen. */
MUST_CHECK bool alipay_read_yuan(const json_t *object, const char *key, int64_t *fen, struct error *err);
/* From the answer to a query, or from a notice. */
MUST_CHECK bool alipay_read_trade(struct arena *arena, const json_t *trade, struct attempt_update *update,
                                  struct error *err);
enum verdict alipay_read_notice(struct arena *arena, const struct alipay *alipay, const json_t *notice,
                                struct callback *callback, struct error *err);

/* certificates.c. In certificate mode, each request names our certificate and Alipay's roots by digests. */
/* Sets app_cert_sn and root_cert_sn from the texts of the two settings, once the private key is known. */
MUST_CHECK bool alipay_name_certificates(struct arena *arena, struct alipay *alipay, const char *app_cert,
                                         const char *root_cert, struct error *err);
