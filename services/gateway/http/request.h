/* One HTTP request, from its arrival to its response. A route's code either responds, or asks for something and names
 * the function that goes on from there. Everything runs on the event loop's thread, and nothing blocks. */
#pragma once

#include "common/http/server.h"
#include "common/service/service.h"
#include "common/telemetry/log.h"
#include "common/telemetry/spans.h"
#include "services/gateway/bus/shard_map.h"
#include "services/gateway/rules/claims.h"
#include "services/gateway/state/admission.h"
#include "services/gateway/state/cache.h"
#include "services/gateway/state/live.h"
#include "services/gateway/state/sale_copies.h"

struct request;
typedef void request_handler(struct request *request);
/* The answer lasts only for the call. If none comes in time, it is an `unavailable` problem, and a late one is
 * dropped. */
typedef void answer_handler(struct request *request, const Answer *answer);
typedef void problem_handler(const Problem *problem);

/* All the requests that are under way, and what they share. */
struct gateway {
    const struct service *service;
    bool awaits_recovery;        /* some database has gone back in time */
    int64_t older_release_until; /* a process of 1.0.0 may be running until then */
    struct bus_client *bus_client;
    struct admission admission;
    struct cache cache;
    struct sale_copies sales;
    struct shard_map map;
    struct live *live;
    int64_t waiting_reads, waiting_changes; /* buyers' requests that were given time to wait */
    struct recent_token {
        struct digest digest;
        int64_t trusted_until;
    } recent_tokens[UINT8_MAX + 1]; /* by the first byte */
    GQueue requests;
    GHashTable *by_call_id, *watchers_by_id;
    uint64_t last_call_id;
    GString *log, *scratch;
};

struct request {
    struct gateway *gateway;
    struct http_request *http;
    struct arena *arena;
    const struct route *route;
    const char *parameter; /* the decoded {part} of the path */
    const char *second_parameter;
    const char *buyer;        /* "" unless a buyer asks */
    const char *actor;        /* whom services record as having asked, or "" */
    struct identity identity; /* of that buyer */
    bool is_staff;
    struct digest token_digest; /* of staff */
    bool has_only_lesser_scope;
    bool is_public; /* the response is the same for everyone, so a CDN may keep it for a second */
    int64_t audit_id;
    uint64_t order_id; /* for the log, once it is known */
    int64_t began_at;  /* monotonic */
    struct span span;
    bytes trace;                 /* what its messages carry */
    void *state;                 /* the route's own */
    problem_handler *on_problem; /* at first the route's; may be NULL */

    uint64_t call_id;
    bool takes_late_answers; /* an answer is passed on even after its call was given up */
    answer_handler *on_answer;
    struct call_receipt call;
    int64_t call_expires_at; /* 0 unless a call is out. These three times are monotonic */
    int64_t wait_until;      /* how long the client is willing to wait for a change */
    int64_t *waiting_among;  /* one of the gateway's two counts, or NULL */
    int64_t alarm_at;
    request_handler *on_alarm;
    uint64_t watched_id;
    request_handler *on_change;
    GList in_gateway, among_watchers;
};

void gateway_init(struct gateway *gateway, struct bus_client *bus_client);
/* Refuses the requests that are left. */
void gateway_drop(struct gateway *gateway);
void gateway_take_notice(struct gateway *gateway, const Notice *notice);
/* Fires alarms, and fails calls that have had no answer. No wait goes on past `latest_wait`. */
void gateway_tick(struct gateway *gateway, int64_t latest_wait);

struct request *request_begin(struct gateway *gateway, struct http_request *http);
/* Responds. Nothing is called for the request after this. */
void request_end(struct request *request, unsigned status, const char *content_type, bytes body);

/* An answer that comes under its earlier id is then dropped. Each call does this, unless late answers are taken. */
void request_renew_call_id(struct request *request);
/* Wraps one of the kinds of Item, for this request. */
Item *request_item(struct request *request, const void *message);
/* Sends the message to the lane that common/domain/routing.c names for it. */
void request_call_at(struct request *request, const struct order_database *database, const void *message,
                     answer_handler *on_answer);
/* The same for a message that is not for an order database. */
#define request_call(request, message, on_answer) request_call_at(request, NULL, message, on_answer)
/* The order database to call. */
const struct order_database *request_home_of_order(const struct request *request, uint64_t order_id);
const struct order_database *request_home_of_buyer(const struct request *request, const char *buyer);

/* Sets wait_until from the Prefer header, or to `usual` from now. */
void request_read_timeout(struct request *request, int64_t usual);
/* The same for a wait that can be done without. False, with a timeout of 0, if too many buyers are waiting already. */
bool request_ask_to_wait(struct request *request, int64_t usual);
bool request_has_timed_out(const struct request *request);
/* Calls the handler once: after `delay`, or at wait_until if that is sooner. It replaces any earlier alarm. */
void request_set_alarm(struct request *request, int64_t delay, request_handler *on_alarm);
/* Calls the handler whenever that id is announced to have changed. Announcements can be lost. */
void request_watch(struct request *request, uint64_t id, request_handler *on_change);
void request_stop_watching(struct request *request);
