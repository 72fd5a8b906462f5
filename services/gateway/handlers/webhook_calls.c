#include "common/domain/ids.h"
#include "common/domain/problem.h"
#include "common/jobs/runner.h"
#include "common/postgres/page.h"
#include "services/gateway/handlers/back_office.h"
#include "services/gateway/store/sql.h"

#include <string.h>

enum { SECRET_BYTES = 32, MAX_REPLAYED = 10000 };

size_t webhooks_advance_lines(struct db *db, struct db_rows *rows) {
    struct db_columns lines = {0};
    while (db_next(rows))
        db_add_row(db, &lines, DB_INT(db_int(rows, "webhook_id")), DB_INT(db_int(rows, "line")));
    db_query_columns(db, &sql_advance_lines, &lines);
    return lines.rows;
}

static WebhookList *list(struct batch *batch, uint64_t id) {
    WebhookList *found = PB_NEW(batch->arena, WebhookList);
    for (struct db_rows *rows = db_query(batch->db, &sql_list_webhooks, DB_INT(id)); db_next(rows);) {
        const text_list types = split_list(batch->arena, db_text(rows, "types"));
        PB_ADD(batch->arena, found, data,
               PB_NEW(batch->arena, Webhook, .id = (uint64_t)db_int(rows, "id"), .url = db_text(rows, "url"),
                      .types = types.at, .n_types = types.count, .batch = db_bool(rows, "is_batched"),
                      .paused = db_bool(rows, "is_paused"), .created_at = db_time(rows, "created_at"),
                      .last_delivered_at = db_time(rows, "last_delivered_at"),
                      .oldest_pending_at = db_time(rows, "oldest_pending_at"), .failures = db_int(rows, "failures"),
                      .has_failed_deliveries = db_bool(rows, "has_failed_deliveries")));
    }
    return found;
}

static const void *show(struct batch *batch, uint64_t id, const char *secret) {
    const WebhookList *found = list(batch, id);
    if (!found->n_data)
        return PROBLEM(batch->arena, NOT_FOUND, "There is no such webhook.");
    found->data[0]->secret = secret;
    return found->data[0];
}

static const char *new_secret(struct arena *arena) {
    uint8_t random[SECRET_BYTES];
    random_fill(random, sizeof random);
    g_autofree char *encoded = g_base64_encode(random, sizeof random);
    return arena_printf(arena, "whsec_%s", encoded);
}

static const void *create(struct batch *batch, const WebhookCall *call) {
    const Webhook *terms = call->terms;
    g_assert(terms);
    const char *secret = new_secret(batch->arena);
    struct db_rows *row = db_query(batch->db, &sql_add_webhook, DB_TEXT(terms->url),
                                   DB_TEXT(join_list(batch->arena, terms->types, terms->n_types)),
                                   DB_BOOL(terms->batch), DB_BOOL(terms->paused), DB_TEXT(secret),
                                   DB_TEXT(call->feed_cursor), DB_INT(call->databases), DB_INT(MAX_WEBHOOKS));
    return db_next(row) ? show(batch, (uint64_t)db_int(row, "id"), secret)
                        : PROBLEM(batch->arena, LIMIT_EXCEEDED, "There may be %d webhooks, and no more.", MAX_WEBHOOKS);
}

static struct db_value if_named(const WebhookCall *call, const char *name, struct db_value value) {
    value.is_null = true;
    for (size_t i = 0; i < call->n_named; i++)
        value.is_null &= strcmp(call->named[i], name) != 0;
    return value;
}

static const void *change(struct batch *batch, const WebhookCall *call) {
    const Webhook *terms = call->terms;
    g_assert(terms);
    db_query(batch->db, &sql_change_webhook, DB_INT(call->id), if_named(call, "url", DB_TEXT(terms->url)),
             if_named(call, "types", DB_TEXT(join_list(batch->arena, terms->types, terms->n_types))),
             if_named(call, "batch", DB_BOOL(terms->batch)), if_named(call, "paused", DB_BOOL(terms->paused)));
    db_query(batch->db, &sql_hasten_deliveries, DB_INT(call->id), DB_INT(MAX_REPLAYED));
    return show(batch, call->id, "");
}

static DeliveryList *list_deliveries(struct batch *batch, const WebhookCall *call) {
    struct page page = page_start(batch->arena, call->before, call->limit);
    DeliveryList *found = PB_NEW(batch->arena, DeliveryList);
    for (struct db_rows *rows =
             db_query(batch->db, &sql_list_deliveries, DB_INT(call->id), DB_TEXT(call->status), PAGE_BOUNDS(page));
         page_next(&page, rows);)
        PB_ADD(batch->arena, found, data,
               PB_NEW(batch->arena, Delivery, .id = (uint64_t)page.last_id, .status = db_text(rows, "status"),
                      .event_id = db_text(rows, "event_id"), .event_type = db_text(rows, "event_type"),
                      .events = db_int(rows, "events"), .attempts = db_int(rows, "calls"),
                      .last_result = db_text(rows, "last_result"), .created_at = db_time(rows, "created_at"),
                      .next_attempt_at = db_time(rows, "due_at"),
                      .ended_at = strcmp(db_text(rows, "status"), "pending") == 0 ? 0 : db_time(rows, "changed_at")));
    found->next_cursor = page.next_cursor;
    return found;
}

/* It has a line of its own, so that nothing holds it up. */
static const void *send_test(struct batch *batch, const Webhook *webhook) {
    Event event = ORDERLY__EVENTS__V1__EVENT__INIT;
    const int64_t line = -(int64_t)random_below(INT32_MAX) - INT32_MAX;
    event.type = arena_text(batch->arena, "webhook.test");
    event.at = db_now(batch->db);
    event.id = arena_printf(batch->arena, "%s.%s", event.type, id_format(batch->arena, (uint64_t)-line));
    GString *body = arena_string(batch->arena);
    event_append(body, &event);
    struct db_columns row = {0};
    db_add_row(batch->db, &row, DB_INT(webhook->id), DB_INT(line), DB_BOOL(webhook->batch), DB_TEXT(event.id),
               DB_TEXT(event.type), DB_INT(1), DB_BYTES(BYTES(body->str, body->len)));
    struct db_rows *added = db_query_columns(batch->db, &sql_add_deliveries, &row);
    return PB_NEW(batch->arena, Delivery, .id = db_next(added) ? (uint64_t)db_int(added, "id") : 0, .status = "pending",
                  .event_id = event.id, .event_type = event.type, .events = 1, .created_at = event.at,
                  .next_attempt_at = event.at);
}

static Replay *replay(struct batch *batch, const WebhookCall *call) {
    struct db_columns lines = {0};
    int64_t last_id = 0;
    for (struct db_rows *rows = db_query(batch->db, &sql_replay_deliveries, DB_INT(call->id), DB_INT(call->delivery_id),
                                         DB_TIME(call->since), DB_INT(MAX_REPLAYED), DB_INT(call->before));
         db_next(rows);) {
        db_add_row(batch->db, &lines, DB_INT(call->id), DB_INT(db_int(rows, "line")));
        last_id = MAX(last_id, db_int(rows, "id"));
    }
    db_query_columns(batch->db, &sql_advance_lines, &lines);
    db_query(batch->db, &sql_hasten_deliveries, DB_INT(call->id), DB_INT(MAX_REPLAYED));
    return PB_NEW(batch->arena, Replay, .deliveries = (int64_t)lines.rows,
                  .next_cursor = lines.rows >= MAX_REPLAYED ? id_format(batch->arena, (uint64_t)last_id) : "");
}

static const void *act_on(struct batch *batch, const WebhookCall *call, const Webhook *webhook) {
    const char *secret = "";
    switch (call->verb) {
    case WEBHOOK_CALL__VERB__CHANGE:
        return change(batch, call);
    case WEBHOOK_CALL__VERB__DELETE:
        db_query(batch->db, &sql_delete_webhook, DB_INT(call->id));
        return webhook;
    case WEBHOOK_CALL__VERB__ROTATE:
        secret = new_secret(batch->arena);
        db_query(batch->db, &sql_rotate_webhook, DB_INT(call->id), DB_TEXT(secret));
        return show(batch, call->id, secret);
    case WEBHOOK_CALL__VERB__TEST:
        return send_test(batch, webhook);
    case WEBHOOK_CALL__VERB__DELIVERIES:
        return list_deliveries(batch, call);
    case WEBHOOK_CALL__VERB__REPLAY:
        return replay(batch, call);
    default:
        return webhook;
    }
}

static const void *carry_out(struct batch *batch, const WebhookCall *call) {
    const char *url = call->terms ? call->terms->url : "";
    if (*url && !webhook_url_may_be_allowed(url))
        return problem_in_field(batch->arena, "url",
                                "has a private address, which ORDERLY_WEBHOOK_ALLOWED_NETWORKS does not list");
    if (call->verb == WEBHOOK_CALL__VERB__LIST)
        return list(batch, 0);
    if (call->verb == WEBHOOK_CALL__VERB__CREATE)
        return create(batch, call);
    if (call->verb != WEBHOOK_CALL__VERB__GET && call->verb != WEBHOOK_CALL__VERB__DELIVERIES)
        db_query_columns(batch->db, &sql_lock_webhooks, db_id_column(batch->db, (id_list){&(uint64_t){call->id}, 1}));
    const ProtobufCMessage *found = show(batch, call->id, "");
    return found->descriptor == &webhook__descriptor ? act_on(batch, call, (const Webhook *)found) : found;
}

void answer_webhook_call(struct batch *batch, const struct work *work) {
    const WebhookCall *call = work->item->webhook_call;
    batch_answer(batch, work, carry_out(batch, call),
                 .created = call->verb == WEBHOOK_CALL__VERB__CREATE || call->verb == WEBHOOK_CALL__VERB__TEST);
    batch->after_commit = job_runner_wake;
}
