/* One HTTP request, from its arrival to its response. A route's code either responds, or asks for something and names
 * the function that goes on from there. Everything runs on the event loop's thread, and nothing blocks. */
#pragma once

#include "common/http/server.h"
#include "common/telemetry/log.h"
#include "common/telemetry/spans.h"
#include "services/gateway/admission/admission.h"
#include "services/gateway/bus/shard_map.h"
#include "services/gateway/memory/live.h"
#include "services/gateway/memory/memory.h"

struct exchange;
typedef void exchange_handler(struct exchange *exchange);
/* The answer lasts only for the call. If none comes in time, it is an `unavailable` problem, and a late one is
 * dropped. */
typedef void answer_handler(struct exchange *exchange, const Answer *answer);

/* All the exchanges that are under way, and what they share. */
struct switchboard {
    struct courier *courier;
    struct admission admission;
    struct memory memory;
    struct shard_map map;
    struct live *live;
    int64_t waiting_reads, waiting_changes; /* buyers' exchanges that were given time to wait */
    GQueue exchanges;
    GHashTable *by_call_id, *watchers_by_id;
    uint64_t last_call_id;
    GString *log, *scratch;
};

struct exchange {
    struct switchboard *board;
    struct http_request *http;
    struct arena *arena;
    const struct route *route;
    const char *parameter; /* the decoded {part} of the path */
    const char *buyer;     /* "" unless a buyer asks */
    const char *actor;     /* "" unless staff ask */
    int64_t audit_id;
    uint64_t order_id; /* for the log, once it is known */
    int64_t began_at;  /* monotonic */
    struct span span;
    bytes trace;           /* what its messages carry */
    void *state;           /* the route's own */
    struct watch *watch;   /* watch_order's own */
    struct action *action; /* act_on's own */

    uint64_t call_id;
    bool is_queued; /* a placement, whose outcome admission will count */
    answer_handler *on_answer;
    struct call_receipt call;
    int64_t call_expires_at; /* 0 unless a call is out. These three times are monotonic */
    int64_t wait_until;      /* how long the client is willing to wait for news */
    int64_t *waiting_among;  /* one of the board's two counts, or NULL */
    int64_t alarm_at;
    exchange_handler *on_alarm;
    uint64_t watched_id;
    exchange_handler *on_change;
    GList in_board, among_watchers;
};

void switchboard_init(struct switchboard *board, struct courier *courier);
/* Refuses the exchanges that are left. */
void switchboard_drop(struct switchboard *board);
void switchboard_take_notice(struct switchboard *board, const Notice *notice);
/* Rings alarms, and fails calls that have had no answer. No wait goes on past `latest_wait`. */
void switchboard_tick(struct switchboard *board, int64_t latest_wait);

struct exchange *exchange_begin(struct switchboard *board, struct http_request *http);
/* Responds. Nothing is called for the exchange after this. */
void exchange_end(struct exchange *exchange, unsigned status, const char *content_type, bytes body);

/* Wraps one of the kinds of Item, for this exchange. */
Item *exchange_item(struct exchange *exchange, const void *message);
void exchange_call(struct exchange *exchange, const char *address, const void *message, answer_handler *on_answer);
/* The order database to call. */
const struct order_database *exchange_home_of_order(const struct exchange *exchange, uint64_t order_id);
const struct order_database *exchange_home_of_buyer(const struct exchange *exchange, const char *buyer);

/* Sets wait_until from the Prefer header, or to `usual` from now. */
void exchange_read_patience(struct exchange *exchange, int64_t usual);
/* The same for a wait that can be done without. False, with no patience, if too many buyers are waiting already. */
bool exchange_ask_to_wait(struct exchange *exchange, int64_t usual);
bool exchange_patience_is_over(const struct exchange *exchange);
/* Calls the handler once: after `delay`, or at wait_until if that is sooner. It replaces any earlier alarm. */
void exchange_set_alarm(struct exchange *exchange, int64_t delay, exchange_handler *on_alarm);
/* Calls the handler whenever that id is announced to have changed. Announcements can be lost. */
void exchange_watch(struct exchange *exchange, uint64_t id, exchange_handler *on_change);
