/* What a kind of provider implements, in a folder of its own. It turns operations into HTTP requests, and replies and
 * callbacks into checked updates. It keeps no state and decides nothing. */
#pragma once

#include "common/base/settings.h"
#include "common/http/client.h"
#include "common/http/server.h"
#include "services/payment-callback/providers/bill_format.h"
#include "services/payment-callback/rules/model.h"

struct payment_method {
    PaymentOptions__Method method;
    const char *need; /* optional: the member that a request must have */
    int64_t lifetime; /* of a pay_url, or 0 if it has no end. An attempt expires no later */
};
#define METHOD(name) PAYMENT_OPTIONS__METHOD__##name

enum { MAX_METHODS = 5, MAX_RATE = 100000 };

struct provider {
    const char *name;
    struct payment_method methods[MAX_METHODS + 1]; /* the first is for a request that names none */
    const struct provider_kind *kind;
    const void *settings; /* the kind's own */
    int64_t rate;         /* of new payments a second, or 0 */
    const char *callback_url;
    const char *expiring_setting; /* NULL unless it holds a certificate */
    int64_t expires_at;
    /* NULL unless it hands out the keys that it signs with. It waits for the reply. */
    bool (*fetch_keys)(const struct provider *provider, struct error *err);
};

/* NULL if it lacks that one. */
const struct payment_method *provider_method(const struct provider *provider, PaymentOptions__Method method);
/* "redirect", "qr" or "invoke". */
const char *action_of(PaymentOptions__Method method);

/* One operation on an attempt or on a refund. */
struct call {
    struct arena *arena;
    const struct provider *provider;
    struct attempt attempt;
    struct refund refund;
    int64_t now;          /* by the clock of the attempt's times */
    int64_t replies;      /* how many it has had */
    bool is_past_look_up; /* for an operation that first has to find something */
    struct result result;
};

/* Is called first without a reply, and then with the reply to each request that it returns. It ends by filling in the
 * result and returning NULL. So an operation can take several requests, or none. A request without a reply ends the
 * call as unknown. */
typedef const struct http_call *provider_operation(struct call *call, const struct http_reply *reply);

/* Runs the operation that the result names in that way, but ends it as unknown after a failure, a 429, or too many
 * requests. */
const struct http_call *call_advance(struct call *call, const struct http_reply *reply);

/* A verified callback. An update that it lacks has a NULL id; an event that means nothing to Orderly lacks all. */
struct callback {
    const char *id; /* the same in every delivery of one event */
    struct attempt_update attempt;
    struct refund_update refund;
    struct dispute_update dispute;
};

struct bill_download;

enum verdict { CALLBACK_VERIFIED, CALLBACK_UNVERIFIED, CALLBACK_MALFORMED };

struct provider_kind {
    const char *name;
    const char *title; /* as people write it */
    /* Named ORDERLY_<NAME>_*. Any secret among them turns the provider on. */
    const struct setting *settings;
    /* Checks the settings, which are loaded, and fills in the provider. */
    bool (*configure)(struct arena *arena, struct provider *provider, struct error *err);
    bool needs_callback_url;
    int64_t gap_between_refunds; /* of one payment */
    int64_t refund_query_delay;  /* how long after a refund was sent a query can be trusted to find it */

    provider_operation *create;
    provider_operation *query;
    /* An update that says that it is still open has the close repeated. Once it says otherwise, nobody can pay, even if
     * a create is still on its way. */
    provider_operation *close;
    provider_operation *refund;
    provider_operation *query_refund;
    /* Changes nothing, and ends as answered or not found only if the credentials are good. Its attempt is made up. */
    provider_operation *check;
    const struct bill_format *bill_format;
    /* Fetches the bill, or its next part. It is tried again unless the error is fatal. */
    bool (*fetch_bill)(struct arena *arena, struct bill_download *bill, struct error *err);

    /* Verifies the raw bytes before it reads any. The callback lives in the request's arena. */
    enum verdict (*verify_callback)(const struct provider *provider, struct http_request *request, int64_t now,
                                    struct callback *callback, struct error *err);
    /* The response that stops the provider from sending it again. */
    void (*acknowledge_callback)(struct http_request *request);
    /* NULL for a problem document. */
    void (*refuse_callback)(struct http_request *request, unsigned status, const char *detail);
};
