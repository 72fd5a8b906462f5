/* The sandbox's state and its routes. Each route runs in one transaction, and its reply is sent after the commit. */
#pragma once

#include "tools/development/sandbox/callback_sender.h"
#include "tools/development/sandbox/request.h"

#define PAY_PATH "/pay/"
enum { MAX_CALLBACK_COPIES = 100 };

struct faults {
    bool down;
    int64_t latency_ms;
    double lose_replies;
    const char *refunds; /* the status of new ones */
    int64_t refund_callbacks;
    int64_t rate; /* of creates a second, or 0 */
};
#define NO_FAULTS ((struct faults){.refunds = "succeeded", .refund_callbacks = 1})

struct sandbox {
    struct database *database;
    struct callback_sender *callbacks;
    const char *pay_prefix; /* followed by its token, a payment's pay_url */
    struct digest authorization;
    struct faults faults;
    int64_t creates_paid_until; /* in microseconds. Each create adds its share of a second */
    GQueue taken;               /* of struct request */
    GQueue held;                /* of struct request, oldest first: replies that latency_ms delays */
};

/* The http_handler; its context is the sandbox. */
void sandbox_take(struct http_request *http, void *context);
/* In one transaction. */
void sandbox_serve_taken(struct sandbox *sandbox);
/* Sends the held replies that are due, and returns the time until the next one is, up to `longest`. */
int64_t sandbox_release_replies(struct sandbox *sandbox, int64_t longest);

/* A payment with its charges, as the generic protocol shows it; NULL if there is none. */
json_t *describe_payment(struct sandbox *sandbox, const char *id);
/* `wanted` has the members of a request for a refund. */
const json_t *add_refund(struct sandbox *sandbox, const char *id, json_t *wanted);
/* Pays the refunds that were kept pending. */
void pay_waiting_refunds(struct sandbox *sandbox);

typedef void route(struct sandbox *sandbox, struct request *request);

/* merchant.c: the generic protocol. */
route create_payment, query_payment, close_payment, create_refund, query_refund, send_bill;
/* buyer.c: a pay_url. */
route show_pay_page, play_buyer;
/* outside.c: a bank, and the provider's dashboard. */
route play_bank, play_dashboard;
/* controls.c: for tests and people. */
route set_faults, show_faults, list_payments, list_charges, list_refunds, bounce_refund, show_health, show_metrics;
