#include "common/http/client.h"
#include "services/gateway/routes/routes.h"

enum { MAX_TYPES = 64 };

#define VERB(name) WEBHOOK_CALL__VERB__##name

static WebhookCall *call_for(struct input *input, WebhookCall__Verb verb) {
    return PB_NEW(input->request->arena, WebhookCall, .verb = verb,
                  .id = *input->request->parameter ? input_path_id(input) : 0);
}

static WebhookCall *read_terms(struct input *input, WebhookCall__Verb verb) {
    struct arena *arena = input->request->arena;
    WebhookCall *call = call_for(input, verb);
    for (const char *const *name = (const char *const[]){"url", "types", "batch", "paused", NULL}; *name; name++)
        if (input_has(input, *name))
            PB_ADD(arena, call, named, *name);
    const bool has_url = verb == VERB(CREATE) || input_has(input, "url");
    const text_list types = input_texts(input, "types", OPTIONAL, MAX_TYPES, MAX_NAME_LENGTH);
    call->terms = PB_NEW(arena, Webhook, .url = input_text(input, "url", has_url ? REQUIRED : OPTIONAL, MAX_URL_LENGTH),
                         .types = types.at, .n_types = types.count, .batch = input_bool(input, "batch"),
                         .paused = input_bool(input, "paused"));
    check_event_types(input, types);
    if (has_url && !http_is_url(call->terms->url))
        input_complain(input, "url", "must be an http or https URL");
    return call;
}

void create_webhook(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    WebhookCall *call = read_terms(input, VERB(CREATE));
    if (input_is_accepted(input))
        call_with_end_of_feed(request, call);
}

void change_webhook(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    forward(input, read_terms(input, VERB(CHANGE)));
}

static void ask(struct request *request, WebhookCall__Verb verb) {
    struct input *input = route_only_reads(request->route) ? input_none(request) : input_body(request, OPTIONAL);
    if (!route_only_reads(request->route))
        input_reason(input, OPTIONAL);
    forward(input, call_for(input, verb));
}

void get_webhooks(struct request *request) {
    ask(request, *request->parameter ? VERB(GET) : VERB(LIST));
}

void delete_webhook(struct request *request) {
    ask(request, VERB(DELETE));
}

void rotate_webhook(struct request *request) {
    ask(request, VERB(ROTATE));
}

void test_webhook(struct request *request) {
    ask(request, VERB(TEST));
}

void list_deliveries(struct request *request) {
    struct input *input = input_none(request);
    WebhookCall *call = call_for(input, VERB(DELIVERIES));
    call->status = input_query(input, "status");
    call->before = input_cursor(input);
    call->limit = input_limit(input);
    if (!g_strv_contains((const char *[]){"", "pending", "delivered", "failed", NULL}, call->status))
        input_complain(input, "status", "must be pending, delivered or failed");
    forward(input, call);
}

void replay_deliveries(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    WebhookCall *call = call_for(input, VERB(REPLAY));
    call->delivery_id = input_id(input, "delivery");
    call->since = input_time(input, "since");
    call->before = (int64_t)input_id(input, "cursor");
    input_reason(input, OPTIONAL);
    forward(input, call);
}
