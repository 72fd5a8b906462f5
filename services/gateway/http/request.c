#include "services/gateway/http/request.h"

#include "common/base/random.h"
#include "common/domain/routing.h"
#include "services/gateway/http/dispatch.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/settings/settings.h"

enum { LONGEST_WAIT_SECONDS = 30 };

void gateway_init(struct gateway *gateway, struct bus_client *bus_client) {
    *gateway = (struct gateway){.bus_client = bus_client,
                                .live = g_new0(struct live, 1),
                                .by_call_id = g_hash_table_new(NULL, NULL),
                                .watchers_by_id = g_hash_table_new(NULL, NULL),
                                .log = g_string_new(NULL),
                                .scratch = g_string_new(NULL)};
    admission_init(&gateway->admission);
    cache_init(&gateway->cache, &gateway->last_call_id);
    sale_copies_init(&gateway->sales, &gateway->last_call_id);
}

void gateway_drop(struct gateway *gateway) {
    for (struct request *left = NULL; (left = g_queue_peek_head(&gateway->requests));)
        REFUSE(left, UNAVAILABLE, "The gateway is stopping. Repeat the request.");
    log_flush(gateway->log);
    admission_drop(&gateway->admission);
    cache_drop(&gateway->cache);
    sale_copies_drop(&gateway->sales);
    g_free(gateway->live);
    g_hash_table_unref(gateway->by_call_id);
    g_hash_table_unref(gateway->watchers_by_id);
    g_string_free(gateway->log, TRUE);
    g_string_free(gateway->scratch, TRUE);
}

static void begin_span(struct request *request) {
    struct trace_context context;
    const bool has_parent = traceparent_parse(http_header(request->http, "traceparent"), &context);
    if (!has_parent) {
        context = (struct trace_context){0};
        random_fill(context.trace_id, TRACE_ID_BYTES);
    }
    context.flags = tracing_samples(context.trace_id, has_parent ? &context : NULL) ? TRACE_SAMPLED : 0;
    request->span = span_begin(&context, SPAN_SERVER);
    request->trace = BYTES(&request->span.context, has_parent || context.flags ? sizeof context : TRACE_ID_BYTES);
}

static void end_span(struct request *request, unsigned status) {
    struct span *span = &request->span;
    http_add_header(request->http, "traceparent", traceparent_format(&span->context).text);
    if (!request->route || !span_is_wanted(&span->context))
        return;
    span->verb = request->route->http.method;
    span->target = request->route->http.pattern;
    span->status = status;
    span->id_name = "orderly.order_id";
    span->id = request->order_id;
    span_end(span);
}

void request_renew_call_id(struct request *request) {
    struct gateway *gateway = request->gateway;
    if (request->call_id)
        g_hash_table_remove(gateway->by_call_id, ID_KEY(request->call_id));
    request->call_id = ++gateway->last_call_id;
    g_hash_table_insert(gateway->by_call_id, ID_KEY(request->call_id), request);
}

struct request *request_begin(struct gateway *gateway, struct http_request *http) {
    struct request *request = ARENA_NEW(&http->arena, struct request, .gateway = gateway, .http = http,
                                        .arena = &http->arena, .buyer = "", .actor = "", .began_at = clock_monotonic());
    begin_span(request);
    request->in_gateway.data = request->among_watchers.data = request;
    g_queue_push_tail_link(&gateway->requests, &request->in_gateway);
    return request;
}

void request_watch(struct request *request, uint64_t id, request_handler *on_change) {
    GHashTable *watchers = request->gateway->watchers_by_id;
    request->watched_id = id;
    request->on_change = on_change;
    g_hash_table_insert(watchers, ID_KEY(id),
                        g_list_concat(&request->among_watchers, g_hash_table_lookup(watchers, ID_KEY(id))));
}

void request_stop_watching(struct request *request) {
    if (!request->watched_id)
        return;
    GHashTable *watchers = request->gateway->watchers_by_id;
    void *key = ID_KEY(request->watched_id);
    GList *others = g_list_remove_link(g_hash_table_lookup(watchers, key), &request->among_watchers);
    if (others)
        g_hash_table_insert(watchers, key, others);
    else
        g_hash_table_remove(watchers, key);
    request->watched_id = 0;
}

void request_end(struct request *request, unsigned status, const char *content_type, bytes body) {
    struct gateway *gateway = request->gateway;
    g_queue_unlink(&gateway->requests, &request->in_gateway);
    g_hash_table_remove(gateway->by_call_id, ID_KEY(request->call_id));
    if (request->waiting_among)
        --*request->waiting_among;
    request_stop_watching(request);
    if (request->audit_id) {
        CloseAudit *outcome =
            PB_NEW(request->arena, CloseAudit, .audit_id = request->audit_id, .status = (int32_t)status);
        bus_client_call(gateway->bus_client, address_of(outcome, NULL), request_item(request, outcome));
    }
    end_span(request, status);
    http_respond(request->http, status, content_type, body);
}

Item *request_item(struct request *request, const void *message) {
    return pb_choose(ARENA_NEW(request->arena, Item, .base.descriptor = &item__descriptor, .call_id = request->call_id,
                               .trace = request->trace, .actor = request->actor),
                     message);
}

void request_call_at(struct request *request, const struct order_database *database, const void *message,
                     answer_handler *on_answer) {
    const char *address = request->is_staff ? staff_address_of(message, database) : address_of(message, database);
    if (!request->takes_late_answers)
        request_renew_call_id(request);
    request->on_answer = on_answer;
    request->call = bus_client_call(request->gateway->bus_client, address, request_item(request, message));
    request->call_expires_at = clock_monotonic() + CALL_TIMEOUT_MS;
}

const struct order_database *request_home_of_order(const struct request *request, uint64_t order_id) {
    return shard_map_home(&request->gateway->map, order_id_shard(order_id));
}

const struct order_database *request_home_of_buyer(const struct request *request, const char *buyer) {
    return shard_map_home(&request->gateway->map, shard_of_buyer(buyer));
}

static void deliver(struct request *request, const Answer *answer) {
    answer_handler *on_answer = request->on_answer;
    request->call_expires_at = 0;
    if (!request->takes_late_answers) /* a second answer, or a late one, is dropped */
        request->on_answer = NULL;
    if (on_answer)
        on_answer(request, answer);
}

static void wake_watchers(struct gateway *gateway, uint64_t id) {
    for (GList *next = g_hash_table_lookup(gateway->watchers_by_id, ID_KEY(id)); next;) {
        struct request *request = next->data;
        next = next->next;
        request->on_change(request);
    }
}

void gateway_take_notice(struct gateway *gateway, const Notice *notice) {
    cache_take_notice(&gateway->cache, notice);
    sale_copies_take_notice(&gateway->sales, notice);
    admission_take_notice(&gateway->admission, notice);
    if (notice->pulse)
        live_add_sample(gateway->live, notice->pulse, clock_now());
    if (notice->ownership)
        shard_map_update(&gateway->map, notice->ownership, clock_monotonic());
    EACH_IN (answer, notice, answers) {
        if (answer->ownership)
            shard_map_update(&gateway->map, answer->ownership, clock_monotonic());
        struct request *request = g_hash_table_lookup(gateway->by_call_id, ID_KEY(answer->call_id));
        if (request)
            deliver(request, answer);
        if (answer->body_case == ANSWER__BODY_SALE_UPDATE)
            wake_watchers(gateway, sale_key(answer->sale_update->name));
    }
    EACH_IN (announcement, notice, announcements)
        if (announcement->kind == ANNOUNCEMENT__KIND__ORDER)
            wake_watchers(gateway, announcement->id);
}

void request_read_timeout(struct request *request, int64_t usual) {
    const char *prefer = http_header(request->http, "Prefer");
    const char *wait = prefer ? strcasestr(prefer, "wait=") : NULL;
    if (wait) {
        wait += strlen("wait=");
        const int64_t seconds = g_ascii_strtoll(wait + (*wait == '"'), NULL, 10); /* RFC 7240 allows quotes */
        usual = SECONDS(CLAMP(seconds, 0, LONGEST_WAIT_SECONDS));
    } else if (prefer && strcasestr(prefer, "respond-async")) {
        usual = 0;
    }
    request->wait_until = clock_monotonic() + usual;
}

bool request_ask_to_wait(struct request *request, int64_t usual) {
    request_read_timeout(request, usual);
    if (request->is_staff || request_has_timed_out(request))
        return true;
    struct gateway *gateway = request->gateway;
    int64_t *alike = route_only_reads(request->route) ? &gateway->waiting_reads : &gateway->waiting_changes;
    const int64_t most = gateway_settings.max_waiting, left_to_the_others = most / 8;
    if (gateway->waiting_reads + gateway->waiting_changes >= most || *alike >= most - left_to_the_others) {
        request->wait_until = 0;
        return false;
    }
    request->waiting_among = alike;
    ++*alike;
    return true;
}

bool request_has_timed_out(const struct request *request) {
    return clock_monotonic() >= request->wait_until;
}

void request_set_alarm(struct request *request, int64_t delay, request_handler *on_alarm) {
    request->alarm_at = clock_monotonic() + delay;
    request->on_alarm = on_alarm;
}

static void give_up_call(struct request *request) {
    Problem *problem = PROBLEM(request->arena, UNAVAILABLE, "A service did not answer. Repeat the request.");
    deliver(request, pb_choose(PB_NEW(request->arena, Answer), problem));
}

void gateway_tick(struct gateway *gateway, int64_t latest_wait) {
    const int64_t now = clock_monotonic();
    for (GList *next = gateway->requests.head; next;) {
        struct request *request = next->data;
        next = next->next;
        request->wait_until = MIN(request->wait_until, latest_wait);
        if (request->call_expires_at && (now >= request->call_expires_at || bus_client_call_failed(request->call))) {
            give_up_call(request);
        } else if (request->on_alarm && now >= MIN(request->alarm_at, request->wait_until)) {
            request_handler *on_alarm = request->on_alarm;
            request->on_alarm = NULL;
            on_alarm(request);
        }
    }
}
