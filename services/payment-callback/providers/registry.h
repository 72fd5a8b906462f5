/* The kinds of provider, which built_in.inc lists, and the configured providers. Those are read once, before any thread
 * uses them. */
#pragma once

#include "services/payment-callback/providers/provider.h"

typedef LIST(struct provider) provider_list;

/* For the providers that ORDERLY_PROVIDERS names. */
extern const struct provider_kind generic_kind;

/* These three live until the process exits. */
const struct setting *built_in_provider_settings(void);
const char *built_in_provider_names(const char *separator, const char *last_separator);
/* As PROVIDER=FILE. */
const char *example_bill(void);

extern const struct setting provider_settings[], provider_http_settings[];
/* For every call to a provider, once they are loaded. */
extern struct http_client_options provider_http;

/* After settings_load(provider_settings). It loads the settings of each kind, and provider_http_settings, itself. */
MUST_CHECK bool providers_load(struct error *err);
/* Fails if a provider needs ORDERLY_CALLBACK_URL, and it is not set. */
MUST_CHECK bool providers_can_call_back(struct error *err);
const provider_list *providers_all(void);
/* NULL if none has that name. */
const struct provider *providers_find(const char *name);
/* Fails if a certificate in its settings is no longer valid at that time. */
MUST_CHECK bool provider_check_expiry(const struct provider *provider, int64_t time, struct error *err);
/* Proves its credentials with a call that changes nothing. */
MUST_CHECK bool provider_check(const struct provider *provider, struct error *err);
