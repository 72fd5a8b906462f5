/* What tools may do with the payment-callback service's schema. Every function leaves the transaction open. */
#pragma once

#include "common/domain/messages.h"
#include "common/postgres/keys.h"

extern const struct db_schema payment_schema;

/* What a sum of money, or an entry of the operators' queue, is about. */
struct topic {
    uint64_t order_id;
    const char *provider, *payment_id, *refund_id, *reference;
    int64_t amount;
    const char *currency;
};
typedef LIST(struct topic) topic_list;

/* A charge or a refund. */
struct money {
    struct topic about; /* a charge's refund_id is "" */
    Refund__Status status;
    bool is_automatic, is_outside;
    bool is_overruled;           /* staff gave a refund its status */
    int64_t dispute_reports;     /* the sum of the versions of a charge's disputes */
    bool is_queued;              /* a charge that the order service has handed to the operators */
    int64_t begun_at, booked_at; /* the provider moved it in between; booked_at is 0 while it is pending */
    bool was_matched;            /* on another day's bill */
};
typedef LIST(struct money) money_list;

/* Export and purge */

struct extent payment_measure(struct db *db, int64_t after_order, int64_t rows);
/* Without `begun_at` and `was_matched`. */
money_list payment_export(struct db *db, range_list orders);
/* Orders and money from before this time may have been archived. */
int64_t payment_archive_horizon(struct db *db);
void payment_raise_archive_horizon(struct db *db, int64_t time);
/* The set of those orders whose money is still being dealt with, or has moved since the cut-off. */
GHashTable *payment_find_busy(struct db *db, id_list orders, int64_t cutoff);
/* Leaves out the busy orders, and returns their set. */
GHashTable *payment_purge(struct db *db, id_list orders, int64_t cutoff);

/* What a provider's bill is compared with */

struct attempt_state {
    uint64_t order_id;
    bool is_live, is_being_asked;
};

/* Booked money is listed in this order. */
struct booking {
    int64_t microseconds;
    const char *payment_id, *provider, *reference;
};
typedef LIST(struct booking) booking_list;

/* At least `limit` of them, if there are as many after that time and payment id. */
booking_list payment_list_bookings(struct db *db, struct booking after, int64_t until, int64_t limit);
bool payment_has_booked_since(struct db *db, const char *provider, int64_t time);
text_list payment_list_paid_providers(struct db *db, int64_t from, int64_t until);
/* From payment id to struct attempt_state. */
GHashTable *payment_read_attempts(struct db *db, const char *provider, text_list payment_ids);
/* Without `is_queued`. The keys are payment ids or references. */
money_list payment_read_money(struct db *db, const char *provider, text_list keys, bool are_references);
void payment_add_bill_matches(struct db *db, const char *provider, topic_list matches);
/* The first of the unbroken run of days before `day` whose bills were compared; `day` if there are none. */
int64_t payment_compared_since(struct db *db, const char *provider, int64_t day);
void payment_add_compared_day(struct db *db, const char *provider, int64_t day);

/* What a reconciliation leaves for the operators */

/* Its key is the kind, payment_id, refund_id, provider and reference. */
struct queue_entry {
    const char *kind, *detail;
    struct topic about;
    int64_t id;              /* 0 unless it was found */
    const char *resolved_by; /* NULL while it is open */
};
typedef LIST(struct queue_entry) queue_entry_list;

/* Fills in `id` and `resolved_by`. */
void payment_find_entries(struct db *db, queue_entry_list entries);
/* Returns the set of the ids of those that are new. */
GHashTable *payment_add_entries(struct db *db, queue_entry_list entries);
void payment_resolve_repaired(struct db *db, id_list entries, const char *actor);
void payment_record_reconciliation(struct db *db, const char *outcome, int64_t findings);
