#include "common/domain/money.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/routes/routes.h"

#include <arpa/inet.h>

enum { PROVIDER_WAIT_SECONDS = 10, SHORT_QUEUE_SECONDS = 2, LONGEST_RETRY_SECONDS = 20, MAX_LOCALE_LENGTH = 35 };

METRIC(starts, MONEY, "orderly_payment_starts_total", "Answers to buyers who wanted to pay.", "outcome",
       .label_values = {[PAYMENT_OPENED] = "opened", [PAYMENT_QUEUED] = "queued", [PAYMENT_FAILED] = "failed"},
       .live = READING__KIND__PAYMENT_STARTS);

struct payment_start {
    struct input *input;
    StartPayment *message;
    const char *attempt_id;
};

void list_providers(struct request *request) {
    request_call(request, PB_NEW(request->arena, ListProviders), respond_with_answer);
}

void count_failed_start(const Problem *problem) {
    if (problem->code == PROBLEM__CODE__UNAVAILABLE || problem->code == PROBLEM__CODE__INTERNAL_ERROR)
        metric_add(&starts, problem->expected_at ? PAYMENT_QUEUED : PAYMENT_FAILED, 1);
}

static void respond_queued(struct request *request, int64_t expected_at) {
    Problem *problem =
        PROBLEM(request->arena, UNAVAILABLE,
                "The payment waits for its turn at the provider. Repeat the request; it keeps its place.");
    problem->expected_at = expected_at;
    problem->retry_after = CLAMP(expected_at - clock_now(), 0, SECONDS(LONGEST_RETRY_SECONDS) - 1);
    respond_problem(request, problem);
}

static bool respond_if_open(struct request *request, const Payment *attempt, bool is_last) {
    const int64_t wait = attempt->expected_at - clock_now();
    if (*attempt->action) {
        metric_add(&starts, PAYMENT_OPENED, 1);
        respond_message(request, 201, attempt);
    } else if (attempt->close_asked) {
        REFUSE(request, ILLEGAL_TRANSITION, "The order was cancelled, or is being paid another way.");
    } else if (attempt->status == PAYMENT__STATUS__FAILED || attempt->status == PAYMENT__STATUS__CLOSED) {
        REFUSE(request, UNAVAILABLE, "The provider did not open the payment. Try again, or another provider.");
    } else if (wait > SECONDS(SHORT_QUEUE_SECONDS) || (is_last && wait > -SECONDS(PROVIDER_WAIT_SECONDS))) {
        respond_queued(request, attempt->expected_at);
    } else if (is_last) {
        REFUSE(request, UNAVAILABLE, "The provider has not answered yet. Repeat the request.");
    } else {
        return false;
    }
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

/* Only for the provider's own checks, so a buyer who lies about it harms nobody else. */
static const char *client_address(const struct request *request) {
    const char *forwarded = http_header(request->http, "X-Forwarded-For");
    return forwarded ? g_strstrip(arena_copy(request->arena, forwarded, strcspn(forwarded, ",")))
                     : http_peer_address(request->http);
}

static bool is_ip_address(const char *text) {
    struct in6_addr address;
    return inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1;
}

static void supply_what_is_needed(struct input *input, StartPayment *message, const char *need) {
    PaymentOptions *options = message->options;
    bool has_it = true;
    if (strcmp(need, "openid") == 0) {
        has_it = *options->openid;
    } else if (strcmp(need, "client_ip") == 0) {
        options->client_ip = *options->client_ip ? options->client_ip : client_address(input->request);
        has_it = is_ip_address(options->client_ip);
    } else if (strcmp(need, "return_url") == 0) {
        message->return_url = *message->return_url ? message->return_url : origins_first(input->request->arena);
        has_it = *message->return_url;
    }
    if (!has_it)
        input_complain(input, need, "is required for this provider and method");
}

static void choose_method(struct input *input, StartPayment *message, const Provider *provider) {
    size_t chosen = 0;
    while (message->options->method && chosen < provider->n_methods &&
           provider->methods[chosen] != message->options->method)
        chosen++;
    if (chosen < MIN(provider->n_methods, provider->n_needs)) {
        message->options->method = provider->methods[chosen];
        supply_what_is_needed(input, message, provider->needs[chosen]);
    } else if (message->options->method) {
        input_complain(input, "method", "must be one that GET /v1/providers lists for %s", provider->name);
    }
}

static void on_providers(struct request *request, const Answer *answer) {
    const struct payment_start *start = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_PROVIDER_LIST))
        return;
    const Provider *chosen = NULL;
    EACH_IN (provider, answer->provider_list, data)
        chosen = strcmp(provider->name, start->message->provider) == 0 ? provider : chosen;
    if (chosen)
        choose_method(start->input, start->message, chosen);
    else
        input_complain(start->input, "provider", "must be one that GET /v1/providers lists");
    change_order(start->input, start->message, on_started);
}

static PaymentOptions *read_options(struct input *input) {
    const char *method = input_text(input, "method", OPTIONAL, MAX_NAME_LENGTH);
    PaymentOptions *options = PB_NEW(input->request->arena, PaymentOptions,
                                     .method = pb_enum_value(&payment_options__method__descriptor, method));
    if (*method && !options->method)
        input_complain(input, "method", "must be page, qr, mobile_web, in_app or app");
    options->openid = input_text(input, "openid", OPTIONAL, MAX_NAME_LENGTH);
    options->app_id = input_text(input, "app_id", OPTIONAL, MAX_NAME_LENGTH);
    options->client_ip = input_text(input, "client_ip", OPTIONAL, INET6_ADDRSTRLEN);
    options->email = input_email(input);
    options->locale = input_text(input, "locale", OPTIONAL, MAX_LOCALE_LENGTH);
    return options;
}

void start_payment(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    StartPayment *message =
        PB_NEW(request->arena, StartPayment, .provider = input_text(input, "provider", REQUIRED, MAX_NAME_LENGTH));
    message->return_url = input_text(input, "return_url", OPTIONAL, MAX_URL_LENGTH);
    if (*message->return_url && !origins_allow_url(message->return_url))
        input_complain(input, "return_url",
                       "must be a URL at one of the shop's origins, which ORDERLY_ALLOWED_ORIGINS lists");
    message->options = read_options(input);
    if (!input_is_accepted(input))
        return;
    request->state = ARENA_NEW(request->arena, struct payment_start, input, message);
    request_read_timeout(request, SECONDS(PROVIDER_WAIT_SECONDS));
    request_call(request, PB_NEW(request->arena, ListProviders), on_providers);
}

void book_payment(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    if (strcmp(input_text(input, "provider", REQUIRED, MAX_NAME_LENGTH), BY_HAND) != 0)
        input_complain(input, "provider", "must be " BY_HAND);
    BookPayment *message = PB_NEW(request->arena, BookPayment, .amount = input_money(input, "amount", REQUIRED));
    message->reference = input_text(input, "reference", REQUIRED, MAX_NAME_LENGTH);
    input_reason(input, OPTIONAL);
    change_order(input, message, respond_with_answer);
}
