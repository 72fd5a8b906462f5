#include "common/domain/addresses.h"
#include "common/domain/problem.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/routes/order_parts.h"
#include "services/gateway/routes/routes.h"
#include "services/gateway/routes/watching.h"

enum { PROVIDER_WAIT_SECONDS = 10 };

struct paying {
    struct input *input;
    StartPayment *request;
    const char *attempt_id;
};

void list_providers(struct exchange *exchange) {
    exchange_call(exchange, PAYMENT_CALLS, PB_NEW(exchange->arena, ListProviders), respond_with_answer);
}

static bool respond_if_open(struct exchange *exchange, const Payment *attempt, bool is_last) {
    if (*attempt->pay_url)
        respond_message(exchange, 201, attempt);
    else if (attempt->status == PAYMENT__STATUS__FAILED || attempt->status == PAYMENT__STATUS__CLOSED)
        respond_problem(exchange, PROBLEM(exchange->arena, UNAVAILABLE,
                                          "The provider did not open the payment. Try again, or another provider."));
    else if (is_last)
        respond_problem(
            exchange, PROBLEM(exchange->arena, UNAVAILABLE, "The provider has not answered yet. Repeat the request."));
    else
        return false;
    return true;
}

static bool respond_if_opened(struct exchange *exchange, const Order *order, bool is_last) {
    const struct paying *paying = exchange->state;
    EACH_IN (attempt, order, payments)
        if (strcmp(attempt->id, paying->attempt_id) == 0)
            return respond_if_open(exchange, attempt, is_last);
    return respond_if_open(exchange, PB_NEW(exchange->arena, Payment), is_last);
}

static void on_started(struct exchange *exchange, const Answer *answer) {
    struct paying *paying = exchange->state;
    if (!respond_unless(exchange, answer, ANSWER__BODY_PAYMENT) || respond_if_open(exchange, answer->payment, false))
        return;
    paying->attempt_id = arena_text(exchange->arena, answer->payment->id);
    watch_order(exchange, respond_if_opened);
}

static void on_providers(struct exchange *exchange, const Answer *answer) {
    const struct paying *paying = exchange->state;
    if (!respond_unless(exchange, answer, ANSWER__BODY_PROVIDER_LIST))
        return;
    bool is_offered = false;
    EACH_IN (provider, answer->provider_list, data)
        is_offered |= strcmp(provider->name, paying->request->provider) == 0;
    if (!is_offered)
        input_complain(paying->input, "provider", "must be one that GET /v1/providers lists");
    change_order(paying->input, paying->request, on_started);
}

void start_payment(struct exchange *exchange) {
    struct input *input = input_body(exchange, REQUIRED);
    StartPayment *request =
        PB_NEW(exchange->arena, StartPayment, .provider = input_text(input, "provider", REQUIRED, MAX_NAME_LENGTH));
    request->return_url = input_text(input, "return_url", OPTIONAL, MAX_URL_LENGTH);
    if (*request->return_url && !origins_allow_url(request->return_url))
        input_complain(input, "return_url",
                       "must be a URL at one of the shop's origins, which ORDERLY_ALLOWED_ORIGINS lists");
    if (!input_is_accepted(input))
        return;
    exchange->state = ARENA_NEW(exchange->arena, struct paying, input, request);
    exchange_read_patience(exchange, SECONDS(PROVIDER_WAIT_SECONDS));
    exchange_call(exchange, PAYMENT_CALLS, PB_NEW(exchange->arena, ListProviders), on_providers);
}
