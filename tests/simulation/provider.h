/* A provider of the generic protocol, in memory. provider_calls.c stands in for common/http/client.c. */
#pragma once

#include "tests/simulation/ports.h"

#define PROVIDER_SECRET "whsec_c2ltdWxhdGVkLXByb3ZpZGVyLXNlY3JldC0x"

struct provider_refund {
    const char *id, *status;
    int64_t amount;
    struct provider_payment *payment;
    bool is_outside;
};

struct provider_charge {
    const char *reference;
    int64_t amount;
    LIST(struct provider_refund *) refunds;
    struct provider_payment *payment;
    const char *dispute; /* its status, or NULL */
};

struct provider_payment {
    const char *id, *status;
    const char *provider; /* the name under which Orderly called */
    uint64_t order_id;
    int64_t amount;
    LIST(struct provider_charge *) charges;
};

typedef LIST(struct provider_payment *) provider_payment_list;
extern provider_payment_list provider_payments;

struct provider_reply {
    long status;
    const char *body;
};
/* The URL is https://NAME.test/... */
struct provider_reply provider_serve(const char *method, const char *url, const char *body);
/* An action: a buyer who was given the pay_url of that payment id pays, or is declined. */
void provider_take_money(void *payment_id);

/* Somebody refunds a charge of the order in the dashboard, or its bank disputes it. Orderly must have booked it. */
void provider_acts_on(const char *payment_id, const char *reference);
