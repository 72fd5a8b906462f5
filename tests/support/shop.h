/* The running system as one scenario sees it: whom it can call, and which processes it can disturb. */
#pragma once

#include "tests/support/call.h"
#include "tests/support/stack.h"

struct shop {
    struct stack *stack;
    unsigned calls_made;
    LIST(pid_t) ended; /* processes that the scenario ended, and that `up` must replace */
    bool has_archived; /* so the audit after the scenario, which needs every order, is left out */
};

/* A member of what `orderly status` printed, such as "callback_url" or "gateways.1". */
const char *shop_fact(const struct shop *shop, const char *path);

/* Each takes a request as call_to() does. Calls to the public port go to each gateway in turn. */
struct call *as_visitor(struct shop *shop, const char *format, ...) PRINTF(2);
struct call *as_buyer(struct shop *shop, const char *buyer, const char *format, ...) PRINTF(3);
struct call *as_staff(struct shop *shop, const char *format, ...) PRINTF(2);
struct call *to_sandbox(struct shop *shop, const char *format, ...) PRINTF(2);
struct call *via_gateway(struct shop *shop, unsigned number, struct call *call);
struct call *with_new_key(struct call *call);

/* `orderly WORDS --dir D`, for the shop's stack. The words are split as command_line() does. */
struct command operator_command(struct shop *shop, const char *words_format, ...) PRINTF(2);
#define operator_starts(...) program_starts(operator_command(__VA_ARGS__))
#define operator_runs(...) program_ends(operator_starts(__VA_ARGS__))

/* One of the secrets that `up` made for this stack, such as "sandbox_webhook". */
const char *shop_secret(const struct shop *shop, const char *name);

char *hmac_in_base64(const void *key, size_t key_size, const char *content);
/* A JWT with an HS256 signature, whatever its header says. Both parts are as spelled_out() reads them. */
const char *signed_token(const char *secret, const char *header, const char *claims);
const char *buyer_token(const struct shop *shop, const char *buyer);

/* These act on every replica of a process that `orderly status` names, such as "inventory" or "nats". */
void process_freezes(struct shop *shop, const char *name);
void process_thaws(struct shop *shop, const char *name);
void process_is_killed(struct shop *shop, const char *name);
void process_is_asked_to_stop(struct shop *shop, const char *name);
/* Waits until `up` has replaced what was ended and all is ready. Fails if any other process was replaced. */
void shop_recovers(struct shop *shop);

/* The services' log lines so far. */
json_t *shop_logs(const struct shop *shop);
/* The sum of a metric's series, or of one as in name{label="value"}, over the replicas of a service. */
int64_t shop_metric(struct shop *shop, const char *service, const char *metric);
/* The address of a process's health port, from an element of the status's "processes". */
const char *health_url(const json_t *process);
