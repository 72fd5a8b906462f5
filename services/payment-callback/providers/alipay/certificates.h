/* In certificate mode, each request names our certificate and Alipay's roots by digests. */
#pragma once

#include "services/payment-callback/providers/alipay/gateway.h"

/* Sets app_cert_sn and root_cert_sn from the texts of the two settings, once the private key is known. */
MUST_CHECK bool alipay_name_certificates(struct arena *arena, struct alipay *alipay, const char *app_cert,
                                         const char *root_cert, struct error *err);
