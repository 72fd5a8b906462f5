#include "common/base/json_writer.h"
#include "common/http/networks.h"
#include "common/http/signature.h"
#include "common/jobs/runner.h"
#include "common/protobuf/pb_json.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/store/sql.h"

#include <string.h>

enum { CALLS_TO_ONE_ENDPOINT = 64 };

METRIC(calls, INFRASTRUCTURE, "orderly_webhook_calls_total", "Calls to webhooks.", "outcome",
       .label_values = {"failed", "delivered"});
METRIC(running, INFRASTRUCTURE, "orderly_webhook_calls_running", "Calls to webhooks that are in flight.");

static const char *listed_networks;
static struct networks allowed_networks;
static struct http_client_options http = {
    .proxy = "", .user_agent = HTTP_USER_AGENT, .allowed_networks = &allowed_networks, .discards_bodies = true};

const struct setting webhook_settings[] = {
    {"ORDERLY_WEBHOOK_ALLOWED_NETWORKS", SETTING_TEXT, &listed_networks, "",
     .help = "Private and loopback networks that webhooks may call, such as `10.0.0.0/8`, separated by commas."},
    {"ORDERLY_WEBHOOK_TIMEOUT", SETTING_DURATION, &http.timeout, "15s", 100, MINUTES(1),
     .help = "How long to wait for a webhook's answer."},
    {"ORDERLY_WEBHOOK_CA_FILE", SETTING_TEXT, &http.ca_file, "",
     .help = "A PEM file of further authorities to trust for webhooks."},
    {0},
};

bool webhooks_configure(struct error *err) {
    return networks_parse(&allowed_networks, listed_networks, err) ||
           error_wrap(err, "ORDERLY_WEBHOOK_ALLOWED_NETWORKS");
}

bool webhook_url_may_be_allowed(const char *url) {
    return url_may_be_allowed(url, &allowed_networks);
}

struct delivery_call {
    int64_t webhook_id, failures;
    struct http_call request; /* without a body if the row is damaged */
    const char *result;
    bool is_delivered;
};

static struct db_rows *lease(struct batch *batch, const struct job_pool *pool, G_GNUC_UNUSED int64_t room) {
    GHashTable *by_webhook = arena_table_by_id(batch->arena);
    for (const GList *link = pool->running.head; link; link = link->next) {
        void *key = ID_KEY(((const struct delivery_call *)((const struct job *)link->data)->state)->webhook_id);
        g_hash_table_insert(by_webhook, key, ID_KEY(GPOINTER_TO_SIZE(g_hash_table_lookup(by_webhook, key)) + 1));
    }
    struct db_columns busy = {0};
    db_add_row(batch->db, &busy, DB_INT(0), DB_INT(0)); /* without a row, nothing would be sent */
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_webhook);
    for (void *id, *count; g_hash_table_iter_next(&each, &id, &count);)
        db_add_row(batch->db, &busy, DB_INT(GPOINTER_TO_SIZE(id)), DB_INT(GPOINTER_TO_SIZE(count)));
    return db_query_columns(batch->db, &sql_lease_deliveries, &busy, DB_INT(CALLS_TO_ONE_ENDPOINT),
                            DB_INT(JOB_LEASE_MS));
}

static GString *as_json(struct arena *arena, const EventBatch *stored, bool is_batch) {
    GString *body = arena_string(arena);
    if (is_batch)
        json_write_open(body, '[');
    EACH_IN (event, stored, events)
        pb_write_json(body, event, FOR_STAFF);
    if (is_batch)
        json_write_close(body, ']');
    return body;
}

static void *read_call(struct job *job, const struct db_rows *row) {
    struct arena *arena = &job->arena;
    struct delivery_call *call = ARENA_NEW(arena, struct delivery_call, db_int(row, "webhook_id"),
                                           db_int(row, "failures"), .result = "it is damaged");
    const EventBatch *stored = events_unpack(arena, db_bytes(row, "body"));
    struct webhook_keys keys;
    struct error ignored;
    if (!stored || !webhook_keys_parse(&keys, db_text(row, "secrets"), &ignored))
        return call;
    const GString *body = as_json(arena, stored, db_bool(row, "is_batch"));
    const struct webhook stamp =
        webhook_sign(arena, &keys, arena_printf(arena, "msg_%s", job->id), BYTES(body->str, body->len), clock_now());
    call->request =
        (struct http_call){"POST",
                           arena_text(arena, db_text(row, "url")),
                           .content_type = "application/json",
                           .body = body->str,
                           .body_size = body->len,
                           .headers = {arena_printf(arena, "webhook-id: %s", stamp.id),
                                       arena_printf(arena, "webhook-timestamp: %s", stamp.timestamp),
                                       arena_printf(arena, "webhook-signature: %s", stamp.signature), "Expect:"}};
    return call;
}

static const struct http_call *advance(struct job *job, const struct http_reply *reply) {
    struct delivery_call *call = job->state;
    if (!reply)
        return call->request.body ? &call->request : NULL;
    call->is_delivered = !reply->failure && reply->status / 100 == 2;
    call->result = reply->failure ? reply->failure : arena_printf(&job->arena, "HTTP %ld", reply->status);
    metric_add(&calls, call->is_delivered, 1);
    return NULL;
}

static void record(struct batch *batch, struct job *const *ended, size_t count) {
    struct db *db = batch->db;
    struct db_columns webhooks = {0}, endpoints = {0}, results = {0};
    for (size_t i = 0; i < count; i++) {
        const struct delivery_call *call = ended[i]->state;
        db_add_row(db, &webhooks, DB_INT(call->webhook_id));
        db_add_row(db, &endpoints, DB_INT(call->webhook_id), DB_BOOL(call->is_delivered));
        db_add_row(db, &results, DB_TEXT(ended[i]->id), DB_INT(ended[i]->lease), DB_TEXT(call->result),
                   DB_INT(call->is_delivered ? 0 : backoff(SECONDS(1), HOURS(1), call->failures)));
    }
    db_query_columns(db, &sql_lock_webhooks, &webhooks);
    db_query_columns(db, &sql_record_endpoints, &endpoints);
    webhooks_advance_lines(db, db_query_columns(db, &sql_record_deliveries, &results));
}

/* Its lease runs out, so it is sent again. */
static void set_aside(struct batch *batch, const struct job *job, const char *reason) {
    log_later(batch->log, LEVEL_ERROR, "could not record a delivery", LOG_TEXT("delivery_id", job->id),
              LOG_TEXT("error", reason));
}

static const struct job_spec spec = {.name = "webhooks",
                                     .http = &http,
                                     .running = &running,
                                     .lease = lease,
                                     .read = read_call,
                                     .advance = advance,
                                     .record = record,
                                     .set_aside = set_aside};

void webhook_jobs_start(struct service *service) {
    struct job_runner *runner = service->context = arena_alloc(&service->arena, sizeof *runner);
    job_runner_init(runner, &spec);
    job_runner_add_pool(runner, ARENA_NEW(&runner->arena, struct job_pool, &sql_renew_delivery_leases, INT32_MAX));
    service_init_worker(service, &runner->worker, runner);
    service_add_task(service, job_runner_task(runner));
}
