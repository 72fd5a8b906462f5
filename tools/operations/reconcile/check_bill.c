/* Sorts a bill's rows together with the keys of the day's booked money, and compares them a page of keys at a time. */
#include "tools/operations/reconcile/check_bill.h"
#include "common/base/stop.h"

#include <string.h>

/* The most that an honest bill has under one key is 100 charges and their refunds. */
enum { PAGE_ROWS = 2000, MAX_ROWS_PER_KEY = 5000 };

/* For the callback about a bill's newest row. */
#define CALLBACK_TIME SECONDS(3)

static void bill_check_drop(struct bill_check *check) {
    spool_free(check->spool);
    findings_drop(&check->findings);
}

static bool spool_booked_keys(struct bill_check *check, struct error *err) {
    const struct bill_review *review = &check->review;
    const int64_t from = review->day - CLOCK_MARGIN, until = MIN(from + DAYS(1), review->complete_until);
    g_autoptr(GString) after_id = g_string_new("");
    int64_t after_microseconds = from * 1000;
    for (size_t count = PAGE_ROWS; count >= PAGE_ROWS && until > from; arena_drop(check->page)) {
        const booking_list bookings = payment_list_bookings(
            check->payment->db, (struct booking){after_microseconds, after_id->str}, until, PAGE_ROWS);
        if (!connection_commit(check->payment, err))
            return false;
        count = bookings.count;
        EACH (booking, bookings) {
            after_microseconds = booking->microseconds;
            g_string_assign(after_id, booking->payment_id);
            if (strcmp(booking->provider, review->provider) == 0)
                spool_add(check->spool, group_key(review->format, booking->payment_id, booking->reference), NULL);
        }
    }
    return true;
}

static bool read_history(struct bill_check *check, struct error *err) {
    struct bill_review *review = &check->review;
    review->compared_since = payment_compared_since(check->payment->db, review->provider, review->day);
    review->now = db_now(check->payment->db);
    return connection_commit(check->payment, err);
}

struct page {
    LIST(struct bill_group *) groups;
    GHashTable *by_key;
    text_list keys, payment_ids;
};

static bool take_page(const struct bill_check *check, struct page *page, struct error *err) {
    GHashTable *seen_ids = arena_table_by_text(check->page);
    size_t taken = 0;
    for (const char *next = NULL; taken < PAGE_ROWS && (next = spool_peek(check->spool));) {
        char *key = arena_text(check->page, next);
        struct bill_group *group = arena_alloc(check->page, sizeof *group);
        LIST_ADD(check->page, page->groups, group);
        g_hash_table_insert(page->by_key, key, group);
        LIST_ADD(check->page, page->keys, key);
        for (; (next = spool_peek(check->spool)) && strcmp(next, key) == 0; taken++) {
            const struct bill_row row = spool_take(check->spool, check->page);
            if (group->rows.count == MAX_ROWS_PER_KEY)
                return error_set(err, "row %zu is one of over %d for the same payment", row.number, MAX_ROWS_PER_KEY);
            if (row.number)
                LIST_ADD(check->page, group->rows, (struct billed){row});
            if (*row.payment_id && g_hash_table_add(seen_ids, (char *)row.payment_id))
                LIST_ADD(check->page, page->payment_ids, row.payment_id);
        }
    }
    return spool_check(check->spool, err);
}

/* Attempts are read first. One that is paid in between then has its charge, or else still counts as live. */
static bool read_payments(const struct bill_check *check, const struct page *page, struct error *err) {
    const struct bill_review *review = &check->review;
    struct db *db = check->payment->db;
    GHashTable *attempts = payment_read_attempts(db, review->provider, page->payment_ids);
    const money_list booked = payment_read_money(db, review->provider, page->keys, review->format->lacks_our_ids);
    if (!connection_commit(check->payment, err))
        return false;
    EACH (group, page->groups)
        EACH (billed, (*group)->rows)
            billed->attempt = g_hash_table_lookup(attempts, billed->row.payment_id);
    EACH (money, booked) {
        struct bill_group *group = g_hash_table_lookup(
            page->by_key, group_key(review->format, money->about.payment_id, money->about.reference));
        LIST_ADD(check->page, group->booked, *money);
    }
    return true;
}

static bool compare_page(struct bill_check *check, struct error *err) {
    struct bill_review *review = &check->review;
    struct page page = {.by_key = arena_table_by_text(check->page)};
    if (!take_page(check, &page, err) || !read_payments(check, &page, err))
        return false;
    EACH (group, page.groups)
        compare_bill_group(check->page, review, *group, &check->findings);
    payment_add_bill_matches(check->payment->db, review->provider, review->matches);
    const bool is_saved = connection_commit(check->payment, err);
    review->matches = (topic_list){0};
    arena_drop(check->page);
    return is_saved;
}

/* Whether the provider is still being asked about the attempt, and whether the money has been booked. */
static bool look_for_charge(struct connections *connections, struct finding *finding, bool *is_asking,
                            struct error *err) {
    const struct connection *payment = connections->payment;
    const struct topic *about = &finding->about;
    const text_list id = {(const char *[]){about->payment_id}, 1};
    const struct attempt_state *attempt =
        g_hash_table_lookup(payment_read_attempts(payment->db, about->provider, id), about->payment_id);
    const money_list booked = payment_read_money(payment->db, about->provider, id, false);
    const bool is_read = connection_commit(payment, err);
    *is_asking = attempt && attempt->is_being_asked;
    EACH (money, booked)
        finding->is_repaired |= strcmp(money->about.refund_id, about->refund_id) == 0 &&
                                strcmp(money->about.reference, about->reference) == 0;
    arena_drop(&connections->page);
    return is_read;
}

static bool verify_repairs(struct reconciliation *run, finding_refs findings, struct error *err) {
    const int64_t deadline = clock_monotonic() + run->connections.timeout;
    EACH (finding, findings) {
        bool is_asking = false;
        do {
            if (!look_for_charge(&run->connections, *finding, &is_asking, err))
                return false;
        } while (is_asking && !(*finding)->is_repaired && pause_before(deadline));
    }
    return connections_await_messages(&run->connections, err);
}

static bool compare_all(struct bill_check *check, struct error *err) {
    for (bool has_more = true; has_more;) {
        if (!compare_page(check, err))
            return false;
        if (check->is_absent && check->findings.list.count > 0)
            return error_set(err, "there is none yet, though money moved that day. Try again later");
        has_more = spool_peek(check->spool) != NULL;
        if ((!has_more || check->findings.list.count >= FINDINGS_AT_ONCE) &&
            !reconciliation_conclude(check->run, &check->findings, verify_repairs, err))
            return false;
    }
    return spool_check(check->spool, err);
}

static bool require_unarchived(const struct bill_check *check, struct error *err) {
    const int64_t horizon = payment_archive_horizon(check->payment->db);
    return connection_commit(check->payment, err) &&
           (check->review.day - CLOCK_MARGIN >= horizon ||
            error_set(err, "money from before %s has been archived", time_format(horizon).text));
}

bool check_bill(struct reconciliation *run, const struct bill_request *request, struct error *err) {
    struct connections *connections = &run->connections;
    SCOPED(bill_check) check = {run, request, connections->payment, &connections->page, .spool = spool_new()};
    const struct bill_review *review = &check.review;
    if (!bill_fetch(&check, err) || !require_unarchived(&check, err) || !spool_booked_keys(&check, err) ||
        !read_history(&check, err))
        return false;
    g_usleep(CLAMP(check.bill.latest_at + CALLBACK_TIME - review->now, 0, CALLBACK_TIME) * G_TIME_SPAN_MILLISECOND);
    if (!compare_all(&check, err))
        return false;

    const char *source = request->path ? "file" : "download";
    const struct bill_summary summary = {.provider = request->provider,
                                         .date = bill_date_of(review->format, review->day),
                                         .source = check.is_absent ? "absent" : source,
                                         .is_whole_day = review->complete_until >= review->day + DAYS(1),
                                         .rows = check.bill.rows,
                                         .totals = check.bill.totals,
                                         .in_flight = review->in_flight,
                                         .undecided = review->undecided};
    LIST_ADD(run->report.arena, run->report.bills, summary);
    if (summary.is_whole_day && !check.is_absent)
        payment_add_compared_day(check.payment->db, request->provider, review->day);
    return connection_commit(check.payment, err);
}
