#include "services/gateway/http/exchange.h"

#include "common/base/random.h"
#include "common/domain/addresses.h"
#include "common/domain/problem.h"
#include "services/gateway/http/respond.h"
#include "services/gateway/http/router.h"
#include "services/gateway/settings.h"

enum { CALL_TIMEOUT_SECONDS = 5, LONGEST_WAIT_SECONDS = 30 };

void switchboard_init(struct switchboard *board, struct courier *courier) {
    *board = (struct switchboard){.courier = courier,
                                  .live = g_new0(struct live, 1),
                                  .by_call_id = g_hash_table_new(NULL, NULL),
                                  .watchers_by_id = g_hash_table_new(NULL, NULL),
                                  .log = g_string_new(NULL),
                                  .scratch = g_string_new(NULL)};
    admission_init(&board->admission);
    memory_init(&board->memory);
}

void switchboard_drop(struct switchboard *board) {
    for (struct exchange *left = NULL; (left = g_queue_peek_head(&board->exchanges));)
        respond_problem(left, PROBLEM(left->arena, UNAVAILABLE, "The gateway is stopping. Repeat the request."));
    log_flush(board->log);
    admission_drop(&board->admission);
    memory_drop(&board->memory);
    g_free(board->live);
    g_hash_table_unref(board->by_call_id);
    g_hash_table_unref(board->watchers_by_id);
    g_string_free(board->log, TRUE);
    g_string_free(board->scratch, TRUE);
}

static void begin_span(struct exchange *exchange) {
    struct trace_context context;
    const bool has_parent = traceparent_parse(http_header(exchange->http, "traceparent"), &context);
    if (!has_parent) {
        context = (struct trace_context){0};
        random_fill(context.trace_id, TRACE_ID_BYTES);
    }
    context.flags = tracing_samples(context.trace_id, has_parent ? &context : NULL) ? TRACE_SAMPLED : 0;
    exchange->span = span_begin(&context, SPAN_SERVER);
    exchange->trace = BYTES(&exchange->span.context, has_parent || context.flags ? sizeof context : TRACE_ID_BYTES);
}

static void end_span(struct exchange *exchange, unsigned status) {
    struct span *span = &exchange->span;
    http_add_header(exchange->http, "traceparent", traceparent_format(&span->context).text);
    if (!exchange->route || !span_is_wanted(&span->context))
        return;
    span->verb = exchange->route->method;
    span->target = exchange->route->pattern;
    span->status = status;
    span->id_name = "orderly.order_id";
    span->id = exchange->order_id;
    span_end(span);
}

/* An answer that comes under its earlier id is then dropped. */
static void take_new_call_id(struct exchange *exchange) {
    struct switchboard *board = exchange->board;
    if (exchange->call_id)
        g_hash_table_remove(board->by_call_id, ID_KEY(exchange->call_id));
    exchange->call_id = ++board->last_call_id;
    g_hash_table_insert(board->by_call_id, ID_KEY(exchange->call_id), exchange);
}

struct exchange *exchange_begin(struct switchboard *board, struct http_request *http) {
    struct exchange *exchange =
        ARENA_NEW(&http->arena, struct exchange, .board = board, .http = http, .arena = &http->arena, .buyer = "",
                  .actor = "", .began_at = clock_monotonic());
    begin_span(exchange);
    exchange->in_board.data = exchange->among_watchers.data = exchange;
    g_queue_push_tail_link(&board->exchanges, &exchange->in_board);
    take_new_call_id(exchange);
    return exchange;
}

void exchange_watch(struct exchange *exchange, uint64_t id, exchange_handler *on_change) {
    GHashTable *watchers = exchange->board->watchers_by_id;
    exchange->watched_id = id;
    exchange->on_change = on_change;
    g_hash_table_insert(watchers, ID_KEY(id),
                        g_list_concat(&exchange->among_watchers, g_hash_table_lookup(watchers, ID_KEY(id))));
}

static void stop_watching(struct exchange *exchange) {
    GHashTable *watchers = exchange->board->watchers_by_id;
    void *key = ID_KEY(exchange->watched_id);
    GList *others = g_list_remove_link(g_hash_table_lookup(watchers, key), &exchange->among_watchers);
    if (others)
        g_hash_table_insert(watchers, key, others);
    else
        g_hash_table_remove(watchers, key);
}

void exchange_end(struct exchange *exchange, unsigned status, const char *content_type, bytes body) {
    struct switchboard *board = exchange->board;
    g_queue_unlink(&board->exchanges, &exchange->in_board);
    g_hash_table_remove(board->by_call_id, ID_KEY(exchange->call_id));
    if (exchange->waiting_among)
        --*exchange->waiting_among;
    if (exchange->watched_id)
        stop_watching(exchange);
    if (exchange->audit_id) {
        CloseAudit *outcome =
            PB_NEW(exchange->arena, CloseAudit, .audit_id = exchange->audit_id, .status = (int32_t)status);
        courier_call(board->courier, STAFF_CALLS, exchange_item(exchange, outcome));
    }
    end_span(exchange, status);
    http_respond(exchange->http, status, content_type, body);
}

Item *exchange_item(struct exchange *exchange, const void *message) {
    return pb_choose(ARENA_NEW(exchange->arena, Item, .base.descriptor = &item__descriptor,
                               .call_id = exchange->call_id, .trace = exchange->trace, .actor = exchange->actor),
                     message);
}

void exchange_call(struct exchange *exchange, const char *address, const void *message, answer_handler *on_answer) {
    exchange->on_answer = on_answer;
    exchange->call = courier_call(exchange->board->courier, address, exchange_item(exchange, message));
    exchange->call_expires_at = clock_monotonic() + SECONDS(CALL_TIMEOUT_SECONDS);
}

const struct order_database *exchange_home_of_order(const struct exchange *exchange, uint64_t order_id) {
    return shard_map_home(&exchange->board->map, order_id_shard(order_id));
}

const struct order_database *exchange_home_of_buyer(const struct exchange *exchange, const char *buyer) {
    return shard_map_home(&exchange->board->map, shard_of_buyer(buyer));
}

static void deliver(struct exchange *exchange, const Answer *answer) {
    exchange->call_expires_at = 0;
    if (exchange->on_answer)
        exchange->on_answer(exchange, answer);
}

void switchboard_take_notice(struct switchboard *board, const Notice *notice) {
    memory_take_notice(&board->memory, notice);
    admission_take_notice(&board->admission, notice);
    if (notice->pulse)
        live_hear(board->live, notice->pulse, clock_now());
    if (notice->ownership)
        shard_map_hear(&board->map, notice->ownership, clock_monotonic());
    EACH_IN (answer, notice, answers) {
        if (answer->ownership)
            shard_map_hear(&board->map, answer->ownership, clock_monotonic());
        struct exchange *exchange = g_hash_table_lookup(board->by_call_id, ID_KEY(answer->call_id));
        if (exchange)
            deliver(exchange, answer);
    }
    EACH_IN (news, notice, announcements) {
        GList *next = g_hash_table_lookup(board->watchers_by_id, ID_KEY(news->id));
        while (next) {
            struct exchange *exchange = next->data;
            next = next->next;
            exchange->on_change(exchange);
        }
    }
}

void exchange_read_patience(struct exchange *exchange, int64_t usual) {
    const char *prefer = http_header(exchange->http, "Prefer");
    const char *wait = prefer ? strcasestr(prefer, "wait=") : NULL;
    if (wait) {
        wait += strlen("wait=");
        const int64_t seconds = g_ascii_strtoll(wait + (*wait == '"'), NULL, 10); /* RFC 7240 allows quotes */
        usual = SECONDS(CLAMP(seconds, 0, LONGEST_WAIT_SECONDS));
    } else if (prefer && strcasestr(prefer, "respond-async")) {
        usual = 0;
    }
    exchange->wait_until = clock_monotonic() + usual;
}

bool exchange_ask_to_wait(struct exchange *exchange, int64_t usual) {
    exchange_read_patience(exchange, usual);
    if (*exchange->actor || exchange_patience_is_over(exchange))
        return true;
    struct switchboard *board = exchange->board;
    int64_t *alike = route_only_reads(exchange->route) ? &board->waiting_reads : &board->waiting_changes;
    const int64_t most = gateway_settings.max_waiting, left_to_the_others = most / 8;
    if (board->waiting_reads + board->waiting_changes >= most || *alike >= most - left_to_the_others) {
        exchange->wait_until = 0;
        return false;
    }
    exchange->waiting_among = alike;
    ++*alike;
    return true;
}

bool exchange_patience_is_over(const struct exchange *exchange) {
    return clock_monotonic() >= exchange->wait_until;
}

void exchange_set_alarm(struct exchange *exchange, int64_t delay, exchange_handler *on_alarm) {
    exchange->alarm_at = clock_monotonic() + delay;
    exchange->on_alarm = on_alarm;
}

static void give_up_call(struct exchange *exchange) {
    if (!exchange->is_queued) /* a placement's outcome is welcome whenever it comes */
        take_new_call_id(exchange);
    Problem *problem = PROBLEM(exchange->arena, UNAVAILABLE, "A service did not answer. Repeat the request.");
    deliver(exchange, pb_choose(PB_NEW(exchange->arena, Answer), problem));
}

void switchboard_tick(struct switchboard *board, int64_t latest_wait) {
    const int64_t now = clock_monotonic();
    for (GList *next = board->exchanges.head; next;) {
        struct exchange *exchange = next->data;
        next = next->next;
        exchange->wait_until = MIN(exchange->wait_until, latest_wait);
        if (exchange->call_expires_at && (now >= exchange->call_expires_at || courier_call_failed(exchange->call))) {
            give_up_call(exchange);
        } else if (exchange->on_alarm && now >= MIN(exchange->alarm_at, exchange->wait_until)) {
            exchange_handler *ring = exchange->on_alarm;
            exchange->on_alarm = NULL;
            ring(exchange);
        }
    }
}
