#include "services/payment-callback/store/locked_payments.h"

#include "common/jobs/runner.h"
#include "services/payment-callback/store/sql.h"

#include <string.h>

static const char *const attempt_statuses[] = {
    [ATTEMPT_CREATING] = "creating", [ATTEMPT_OPEN] = "open",     [ATTEMPT_PAID] = "paid",
    [ATTEMPT_FAILED] = "failed",     [ATTEMPT_CLOSED] = "closed", NULL};
static const char *const refund_statuses[] = {[REFUND_PENDING] = "pending",
                                              [REFUND_SUCCEEDED] = "succeeded",
                                              [REFUND_FAILED] = "failed",
                                              [REFUND_BOUNCED] = "bounced",
                                              NULL};

struct stored_attempt {
    struct attempt attempt;
    bool is_new;
    size_t stored_charges;
};

struct stored_refund {
    struct refund refund;
    bool is_new;
    int64_t gap;
};

static unsigned status_from_row(const struct db_rows *row, const char *const *names) {
    for (unsigned status = 0; names[status]; status++)
        if (strcmp(names[status], db_text(row, "status")) == 0)
            return status;
    g_error("the table's CHECK allows the unknown status %s", db_text(row, "status"));
}

static bytes trace_from_row(struct arena *arena, const struct db_rows *row) {
    const bytes trace = db_bytes(row, "trace");
    return BYTES(arena_copy(arena, trace.data, trace.len), trace.len);
}

struct attempt attempt_from_row(struct arena *arena, const struct db_rows *row) {
    PaymentOptions *options = PB_UNPACK(arena, PaymentOptions, db_bytes(row, "options"));
    return (struct attempt){
        .id = arena_text(arena, db_text(row, "id")),
        .method = pb_enum_value(&payment_options__method__descriptor, db_text(row, "method")),
        .options = options ? options : PB_NEW(arena, PaymentOptions),
        .refused_calls = db_int(row, "refused_calls"),
        .called_at = db_time(row, db_is_null(row, "called_at") ? "created_at" : "called_at"),
        .order_id = (uint64_t)db_int(row, "order_id"),
        .asked_by = db_int(row, "asked_by"),
        .provider = arena_text(arena, db_text(row, "provider")),
        .amount = db_int(row, "amount"),
        .currency = arena_text(arena, db_text(row, "currency")),
        .description = arena_text(arena, db_text(row, "description")),
        .return_url = arena_text(arena, db_text(row, "return_url")),
        .expires_at = db_time(row, "expires_at"),
        .created_at = db_time(row, "created_at"),
        .trace = trace_from_row(arena, row),
        .status = status_from_row(row, attempt_statuses),
        .pay_url = arena_text(arena, db_text(row, "pay_url")),
        .remote_id = arena_text(arena, db_text(row, "remote_id")),
        .close_requested_at = db_time(row, "close_requested_at"),
        .schedule = schedule_from_row(row),
    };
}

struct refund refund_from_row(struct arena *arena, const struct db_rows *row) {
    return (struct refund){
        .id = arena_text(arena, db_text(row, "id")),
        .order_id = (uint64_t)db_int(row, "order_id"),
        .asked_by = db_int(row, "asked_by"),
        .payment_id = arena_text(arena, db_text(row, "payment_id")),
        .provider = arena_text(arena, db_text(row, "provider")),
        .reference = arena_text(arena, db_text(row, "reference")),
        .amount = db_int(row, "amount"),
        .currency = arena_text(arena, db_text(row, "currency")),
        .is_automatic = db_bool(row, "is_automatic"),
        .is_outside = db_bool(row, "is_outside"),
        .is_overruled = db_bool(row, "is_overruled"),
        .instruction_number = db_int(row, "instruction_number"),
        .trace = trace_from_row(arena, row),
        .status = status_from_row(row, refund_statuses),
        .needs_attention = db_bool(row, "needs_attention"),
        .may_have_arrived = db_bool(row, "may_have_arrived"),
        .schedule = schedule_from_row(row),
    };
}

struct locked_payments payments_begin(struct batch *batch) {
    return (struct locked_payments){.batch = batch,
                                    .attempts_by_id = arena_table_by_text(batch->arena),
                                    .refunds_by_id = arena_table_by_text(batch->arena)};
}

void payments_want_attempt(struct locked_payments *payments, const char *id) {
    db_add_row(payments->batch->db, &payments->attempt_ids, DB_TEXT(id));
}

void payments_want_refund(struct locked_payments *payments, const char *id) {
    db_add_row(payments->batch->db, &payments->refund_ids, DB_TEXT(id));
}

static struct attempt *keep_attempt(struct locked_payments *payments, struct attempt attempt, bool is_new) {
    struct stored_attempt *stored = ARENA_NEW(payments->batch->arena, struct stored_attempt, attempt, is_new);
    g_hash_table_insert(payments->attempts_by_id, (char *)attempt.id, stored);
    LIST_ADD(payments->batch->arena, payments->attempts, stored);
    return &stored->attempt;
}

static struct refund *keep_refund(struct locked_payments *payments, struct stored_refund refund) {
    struct stored_refund *stored = arena_alloc(payments->batch->arena, sizeof *stored);
    *stored = refund;
    g_hash_table_insert(payments->refunds_by_id, (char *)stored->refund.id, &stored->refund);
    LIST_ADD(payments->batch->arena, payments->refunds, stored);
    return &stored->refund;
}

void payments_lock(struct locked_payments *payments) {
    struct arena *arena = payments->batch->arena;
    struct db *db = payments->batch->db;
    if (payments->attempt_ids.rows + payments->refund_ids.rows == 0)
        return;
    struct db_rows *attempts = db_query_columns(db, &sql_lock_attempts, &payments->attempt_ids);
    struct db_rows *charges = db_query_columns(db, &sql_get_charges, &payments->attempt_ids);
    struct db_rows *refunds = db_query_columns(db, &sql_lock_refunds, &payments->refund_ids);
    payments->now = db_now(db);

    while (db_next(attempts))
        keep_attempt(payments, attempt_from_row(arena, attempts), false);
    while (db_next(charges)) {
        struct stored_attempt *stored = g_hash_table_lookup(payments->attempts_by_id, db_text(charges, "payment_id"));
        if (!stored) { /* the attempt was added, and paid, between the two statements */
            db_fail(db, ERROR_RACE, "an attempt appeared while its batch was being loaded");
            break;
        }
        LIST_ADD(
            arena, stored->attempt.charges,
            (struct charge){db_text(charges, "reference"), db_int(charges, "amount"), db_text(charges, "currency")});
        stored->stored_charges++;
    }
    while (db_next(refunds))
        keep_refund(payments, (struct stored_refund){refund_from_row(arena, refunds)});
}

struct attempt *payments_find_attempt(const struct locked_payments *payments, const char *id) {
    struct stored_attempt *stored = g_hash_table_lookup(payments->attempts_by_id, id);
    return stored ? &stored->attempt : NULL;
}

struct refund *payments_find_refund(const struct locked_payments *payments, const char *id) {
    return g_hash_table_lookup(payments->refunds_by_id, id);
}

struct attempt *payments_add_attempt(struct locked_payments *payments, const struct attempt *attempt) {
    return keep_attempt(payments, *attempt, true);
}

struct refund *payments_add_refund(struct locked_payments *payments, const struct refund *refund, int64_t gap) {
    return keep_refund(payments, (struct stored_refund){*refund, true, gap});
}

static void save_attempts(struct locked_payments *payments) {
    struct db *db = payments->batch->db;
    struct arena *arena = payments->batch->arena;
    struct db_columns added = {0}, changed = {0}, charges = {0};
    EACH (stored, payments->attempts) {
        const struct attempt *it = &(*stored)->attempt;
        if ((*stored)->is_new)
            db_add_row(
                db, &added, DB_TEXT(it->id), DB_INT(it->order_id), DB_TEXT(it->provider),
                DB_TEXT(attempt_statuses[it->status]), DB_INT(it->amount), DB_TEXT(it->currency),
                DB_TEXT(it->description), DB_TEXT(it->return_url), DB_BYTES(it->trace), DB_TIME(it->expires_at),
                DB_TIME(it->close_requested_at), DB_TIME(it->schedule.due_at), DB_INT(it->asked_by),
                DB_TEXT(arena_text(arena, pb_enum_name(&payment_options__method__descriptor, (int)it->method).text)),
                DB_BYTES(it->status == ATTEMPT_CREATING && it->options ? pb_pack(arena, it->options) : BYTES(NULL, 0)),
                DB_BOOL(it->gains_time));
        else
            db_add_row(db, &changed, DB_TEXT(it->id), DB_TEXT(attempt_statuses[it->status]), DB_TEXT(it->pay_url),
                       DB_TEXT(it->remote_id), DB_TIME(it->close_requested_at), SCHEDULE_VALUES(it->schedule),
                       DB_INT(it->refused_calls));
        for (size_t i = (*stored)->stored_charges; i < it->charges.count; i++)
            db_add_row(db, &charges, DB_TEXT(it->id), DB_TEXT(it->charges.at[i].reference), DB_INT(it->order_id),
                       DB_TEXT(it->provider), DB_INT(it->charges.at[i].amount), DB_TEXT(it->charges.at[i].currency));
    }
    db_query_columns(db, &sql_add_attempts, &added);
    db_query_columns(db, &sql_save_attempts, &changed);
    db_query_columns(db, &sql_add_charges, &charges);
}

static void save_refunds(struct locked_payments *payments) {
    struct db *db = payments->batch->db;
    struct db_columns added = {0}, changed = {0};
    EACH (stored, payments->refunds) {
        const struct refund *it = &(*stored)->refund;
        if ((*stored)->is_new)
            db_add_row(db, &added, DB_TEXT(it->id), DB_INT(it->order_id), DB_TEXT(it->payment_id),
                       DB_TEXT(it->provider), DB_TEXT(it->reference), DB_INT(it->amount), DB_TEXT(it->currency),
                       DB_BOOL(it->is_automatic), DB_BYTES(it->trace), DB_INT(it->asked_by),
                       DB_TEXT(refund_statuses[it->status]), DB_BOOL(it->needs_attention),
                       DB_INT(it->instruction_number), DB_BOOL(it->is_overruled), DB_BOOL(it->is_outside),
                       DB_TIME(it->schedule.due_at), DB_INT((*stored)->gap));
        else
            db_add_row(db, &changed, DB_TEXT(it->id), DB_TEXT(refund_statuses[it->status]),
                       DB_BOOL(it->needs_attention), DB_BOOL(it->may_have_arrived), SCHEDULE_VALUES(it->schedule),
                       DB_INT(it->instruction_number), DB_BOOL(it->is_overruled));
    }
    db_query_columns(db, &sql_add_refunds, &added);
    db_query_columns(db, &sql_save_refunds, &changed);
}

void payments_save(struct locked_payments *payments) {
    save_attempts(payments);
    save_refunds(payments);
}
