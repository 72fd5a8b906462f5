#include "services/gateway/http/origins.h"
#include "services/gateway/routes/routes.h"

enum { PROVIDER_WAIT_SECONDS = 10 };

struct payment_start {
    struct input *input;
    StartPayment *message;
    const char *attempt_id;
};

void list_providers(struct request *request) {
    request_call(request, PB_NEW(request->arena, ListProviders), respond_with_answer);
}

static bool respond_if_open(struct request *request, const Payment *attempt, bool is_last) {
    if (*attempt->pay_url)
        respond_message(request, 201, attempt);
    else if (attempt->status == PAYMENT__STATUS__FAILED || attempt->status == PAYMENT__STATUS__CLOSED)
        REFUSE(request, UNAVAILABLE, "The provider did not open the payment. Try again, or another provider.");
    else if (is_last)
        REFUSE(request, UNAVAILABLE, "The provider has not answered yet. Repeat the request.");
    else
        return false;
    return true;
}

static bool respond_if_opened(struct request *request, const Order *order, bool is_last) {
    const struct payment_start *start = state_before_watch(request);
    EACH_IN (attempt, order, payments)
        if (strcmp(attempt->id, start->attempt_id) == 0)
            return respond_if_open(request, attempt, is_last);
    return respond_if_open(request, PB_NEW(request->arena, Payment), is_last);
}

static void on_started(struct request *request, const Answer *answer) {
    struct payment_start *start = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_PAYMENT) || respond_if_open(request, answer->payment, false))
        return;
    start->attempt_id = arena_text(request->arena, answer->payment->id);
    watch_order(request, respond_if_opened);
}

static void on_providers(struct request *request, const Answer *answer) {
    const struct payment_start *start = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_PROVIDER_LIST))
        return;
    bool is_offered = false;
    EACH_IN (provider, answer->provider_list, data)
        is_offered |= strcmp(provider->name, start->message->provider) == 0;
    if (!is_offered)
        input_complain(start->input, "provider", "must be one that GET /v1/providers lists");
    change_order(start->input, start->message, on_started);
}

void start_payment(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    StartPayment *message =
        PB_NEW(request->arena, StartPayment, .provider = input_text(input, "provider", REQUIRED, MAX_NAME_LENGTH));
    message->return_url = input_text(input, "return_url", OPTIONAL, MAX_URL_LENGTH);
    if (*message->return_url && !origins_allow_url(message->return_url))
        input_complain(input, "return_url",
                       "must be a URL at one of the shop's origins, which ORDERLY_ALLOWED_ORIGINS lists");
    if (!input_is_accepted(input))
        return;
    request->state = ARENA_NEW(request->arena, struct payment_start, input, message);
    request_read_timeout(request, SECONDS(PROVIDER_WAIT_SECONDS));
    request_call(request, PB_NEW(request->arena, ListProviders), on_providers);
}
