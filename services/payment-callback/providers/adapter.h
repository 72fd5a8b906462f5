/* What the kinds of provider have in common. */
#pragma once

#include "services/payment-callback/providers/provider.h"

#include <jansson.h>

/* These end a call, and return NULL for its operation to return. */
const struct http_call *call_end(struct call *call, enum outcome outcome, const char *cause);
/* As answered if the result's update was read, and otherwise as unknown. */
const struct http_call *call_end_if_read(struct call *call, bool is_read, const struct error *err);
/* With an update that says no more than the status. */
const struct http_call *call_end_with_attempt(struct call *call, enum attempt_status status);
const struct http_call *call_end_with_refund(struct call *call, enum refund_status status);
/* With an attempt that is open. */
const struct http_call *call_end_with_pay_url(struct call *call, const char *pay_url);
/* With a refund that is pending until a person looks at it. */
const struct http_call *call_end_needing_attention(struct call *call, const char *reason);

/* A code with which a provider refuses a refund. One that needs a person is repeated slowly, under the same id, until
 * they have acted. A table ends in a row without a code, which stands for all that it lacks. */
struct refund_code {
    const char *code;
    enum { NEEDS_A_PERSON, REPEAT, FINAL } meaning;
};
const struct http_call *call_end_as_refused(struct call *call, const struct refund_code *codes, const char *code,
                                            const char *cause);

PaymentOptions__Method call_method(const struct call *call);

MUST_CHECK bool is_about(const char *id, const char *wanted, struct error *err);

void acknowledge_with_no_content(struct http_request *request);

/* Takes the reference to `json`. */
const char *json_dump_compact(struct arena *arena, json_t *json);
/* Adds `name=value` to a form or a query, with the value escaped. An empty value is left out. */
void form_add(GString *form, const char *name, const char *value);
/* The description in at most 127 bytes, without what Chinese providers refuse or leave unescaped in a bill. */
const char *plain_title(struct arena *arena, const struct attempt *attempt);
/* `format` is that of g_date_time_format. */
const char *china_time(struct arena *arena, int64_t time, const char *format);

/* Notes the certificates of that setting, if they end before the provider's others. */
void provider_note_expiry(struct provider *provider, const char *setting, int64_t expires_at);

/* For arena_defer. */
void release_texts(void *list);

/* These read the setting `name`, which holds `text`. Their errors name it, and never quote it. */
MUST_CHECK bool setting_matches(const char *name, const char *text, const char *pattern, const char *form,
                                struct error *err);
/* One to four values separated by commas, as a list that ends in NULL. NULL on failure. */
char **setting_read_list(struct arena *arena, const char *name, const char *text, const char *pattern, const char *form,
                         struct error *err);
/* https, or http to this machine, without a query. A final slash is dropped. */
MUST_CHECK bool setting_read_url(struct arena *arena, const char *name, const char *text, const char **url,
                                 struct error *err);
