/* Sorts a bill's rows together with the keys of the day's booked money, and compares them a page of keys at a time. */
#include "tools/operations/reconcile/fetch.h"
#include "tools/operations/sql/reconcile/payment.h"

#include <string.h>

/* The most that an honest bill has under one key is 100 charges and their refunds. */
enum { PAGE_ROWS = 2000, MAX_ROWS_PER_KEY = 5000 };

/* For the callback about a bill's newest row. */
#define CALLBACK_TIME SECONDS(3)

struct bill_check {
    struct audit *audit;
    const struct book *book;
    struct arena *page;
    struct spool *spool;
    struct bill_review review;
    struct findings findings;
};

static void bill_check_drop(struct bill_check *check) {
    spool_free(check->spool);
    findings_drop(&check->findings);
}

static bool spool_booked_keys(struct bill_check *check, struct error *err) {
    const struct bill_review *review = &check->review;
    const int64_t from = review->day - CLOCK_MARGIN, until = MIN(from + DAYS(1), review->complete_until);
    g_autoptr(GString) after_id = g_string_new("");
    int64_t after_microseconds = from * 1000;
    for (int count = PAGE_ROWS; count >= PAGE_ROWS && until > from; arena_drop(check->page)) {
        struct db_rows *rows = db_query(check->book->db, &sql_list_booked_money, DB_INT(after_microseconds),
                                        DB_TEXT(after_id->str), DB_TIME(until), DB_INT(PAGE_ROWS));
        if (!book_commit(check->book, err))
            return false;
        for (count = 0; db_next(rows); count++) {
            after_microseconds = db_int(rows, "microseconds");
            g_string_assign(after_id, db_text(rows, "payment_id"));
            if (strcmp(db_text(rows, "provider"), review->provider) == 0)
                spool_add(check->spool, bundle_key(review->format, after_id->str, db_text(rows, "reference")), NULL);
        }
    }
    return true;
}

static bool read_history(struct bill_check *check, struct error *err) {
    struct bill_review *review = &check->review;
    struct db_rows *days =
        db_query(check->book->db, &sql_list_compared_days, DB_TEXT(review->provider), DB_TIME(review->day));
    review->now = db_now(check->book->db);
    review->compared_since = review->day;
    while (db_next(days) && db_time(days, "began_at") == review->compared_since - DAYS(1))
        review->compared_since -= DAYS(1);
    return book_commit(check->book, err);
}

struct page {
    LIST(struct bundle *) bundles;
    GHashTable *by_key;
    struct db_columns keys, payment_ids;
};

static bool take_page(const struct bill_check *check, struct page *page, struct error *err) {
    GHashTable *seen_ids = arena_table_by_text(check->page);
    size_t taken = 0;
    for (const char *next = NULL; taken < PAGE_ROWS && (next = spool_peek(check->spool));) {
        char *key = arena_text(check->page, next);
        struct bundle *bundle = arena_alloc(check->page, sizeof *bundle);
        LIST_ADD(check->page, page->bundles, bundle);
        g_hash_table_insert(page->by_key, key, bundle);
        db_add_row(check->book->db, &page->keys, DB_TEXT(key));
        for (; (next = spool_peek(check->spool)) && strcmp(next, key) == 0; taken++) {
            const struct bill_row row = spool_take(check->spool, check->page);
            if (bundle->rows.count == MAX_ROWS_PER_KEY)
                return error_set(err, "row %zu is one of over %d for the same payment", row.number, MAX_ROWS_PER_KEY);
            if (row.number)
                LIST_ADD(check->page, bundle->rows, (struct billed){row});
            if (*row.payment_id && g_hash_table_add(seen_ids, (char *)row.payment_id))
                db_add_row(check->book->db, &page->payment_ids, DB_TEXT(row.payment_id));
        }
    }
    return spool_check(check->spool, err);
}

/* Attempts are read first. One that is paid in between then has its charge, or else still counts as live. */
static bool read_books(const struct bill_check *check, const struct page *page, struct error *err) {
    const struct bill_review *review = &check->review;
    struct db *db = check->book->db;
    struct db_rows *attempts =
        db_query_columns(db, &sql_read_attempt_states, &page->payment_ids, DB_TEXT(review->provider));
    struct db_rows *rows = db_query_columns(db, &sql_read_money_of_keys, &page->keys, DB_TEXT(review->provider),
                                            DB_BOOL(review->format->lacks_our_ids));
    if (!book_commit(check->book, err))
        return false;
    GHashTable *by_id = arena_table_by_text(check->page);
    while (db_next(attempts))
        g_hash_table_insert(by_id, (char *)db_text(attempts, "id"),
                            ARENA_NEW(check->page, struct attempt_state, (uint64_t)db_int(attempts, "order_id"),
                                      db_bool(attempts, "is_live")));
    EACH (bundle, page->bundles)
        EACH (billed, (*bundle)->rows)
            billed->attempt = g_hash_table_lookup(by_id, billed->row.payment_id);
    while (db_next(rows)) {
        struct money money = money_from_row(rows);
        money.begun_at = db_time(rows, "begun_at");
        money.was_sighted = db_bool(rows, "was_sighted");
        struct bundle *bundle = g_hash_table_lookup(
            page->by_key, bundle_key(review->format, money.about.payment_id, money.about.reference));
        LIST_ADD(check->page, bundle->booked, money);
    }
    return true;
}

static bool compare_page(struct bill_check *check, struct error *err) {
    struct bill_review *review = &check->review;
    struct page page = {.by_key = arena_table_by_text(check->page)};
    if (!take_page(check, &page, err) || !read_books(check, &page, err))
        return false;
    EACH (bundle, page.bundles)
        compare_bundle(check->page, review, *bundle, &check->findings);
    struct db_columns sightings = {0};
    EACH (it, review->sightings)
        db_add_row(check->book->db, &sightings, DB_TEXT(it->reference), DB_TEXT(it->refund_id),
                   DB_TEXT(it->payment_id));
    db_query_columns(check->book->db, &sql_add_sightings, &sightings, DB_TEXT(review->provider));
    const bool is_saved = book_commit(check->book, err);
    memset(&review->sightings, 0, sizeof review->sightings);
    arena_drop(check->page);
    return is_saved;
}

/* Whether the provider is still being asked about the attempt, and whether its charge has been booked. */
static bool look_for_charge(struct books *books, struct finding *finding, bool *is_asking, struct error *err) {
    const struct book *book = &books->all[PAYMENT_BOOK];
    const struct topic *about = &finding->about;
    struct db_columns id = {0};
    db_add_row(book->db, &id, DB_TEXT(about->payment_id));
    struct db_rows *attempt = db_query_columns(book->db, &sql_read_attempt_states, &id, DB_TEXT(about->provider));
    struct db_rows *rows =
        db_query_columns(book->db, &sql_read_money_of_keys, &id, DB_TEXT(about->provider), DB_BOOL(false));
    const bool is_read = book_commit(book, err);
    *is_asking = db_next(attempt) && db_bool(attempt, "is_being_asked");
    while (db_next(rows))
        finding->is_repaired |=
            !*db_text(rows, "refund_id") && strcmp(db_text(rows, "reference"), about->reference) == 0;
    arena_drop(&books->page);
    return is_read;
}

static bool verify_repairs(struct audit *audit, struct finding *const *findings, size_t count, struct error *err) {
    const int64_t since = clock_monotonic();
    for (size_t i = 0; i < count; i++) {
        bool is_asking = false;
        do {
            if (!look_for_charge(&audit->books, findings[i], &is_asking, err))
                return false;
        } while (is_asking && !findings[i]->is_repaired && books_pause(&audit->books, since));
    }
    return books_await_messages(&audit->books, err);
}

static bool compare_all(struct bill_check *check, bool is_absent, struct error *err) {
    for (bool has_more = true; has_more;) {
        if (!compare_page(check, err))
            return false;
        if (is_absent && check->findings.list.count > 0)
            return error_set(err, "there is none yet, though money moved that day. Try again later");
        has_more = spool_peek(check->spool) != NULL;
        if ((!has_more || check->findings.list.count >= FINDINGS_AT_ONCE) &&
            !audit_conclude(check->audit, &check->findings, verify_repairs, err))
            return false;
    }
    return spool_check(check->spool, err);
}

static bool require_unarchived(const struct bill_check *check, struct error *err) {
    const int64_t horizon = books_archived_before(&check->audit->books);
    return book_commit(check->book, err) &&
           (check->review.day - CLOCK_MARGIN >= horizon ||
            error_set(err, "money from before %s has been archived", time_format(horizon).text));
}

bool check_bill(struct audit *audit, const struct bill_request *request, struct error *err) {
    SCOPED(bill_check) check = {audit, &audit->books.all[PAYMENT_BOOK], &audit->books.page, spool_new()};
    struct fetched bill;
    if (!bill_fetch(check.book, request, check.spool, &bill, err))
        return false;
    check.review = (struct bill_review){request->provider, bill_format_of(request->provider), bill.day,
                                        .complete_until = bill.complete_until};
    if (!require_unarchived(&check, err) || !spool_booked_keys(&check, err) || !read_history(&check, err))
        return false;
    g_usleep(CLAMP(bill.latest_at + CALLBACK_TIME - check.review.now, 0, CALLBACK_TIME) * G_TIME_SPAN_MILLISECOND);
    if (!compare_all(&check, bill.is_absent, err))
        return false;

    const bool is_whole_day = bill.complete_until >= bill.day + DAYS(1);
    if (is_whole_day && !bill.is_absent)
        db_query(check.book->db, &sql_add_compared_day, DB_TEXT(request->provider), DB_TIME(bill.day));
    const char *source = request->path ? "file" : "download";
    LIST_ADD(audit->report.arena, audit->report.bills,
             (struct bill_summary){request->provider, bill_date_of(check.review.format, bill.day),
                                   bill.is_absent ? "absent" : source, is_whole_day, bill.rows, check.review.in_flight,
                                   check.review.undecided});
    return book_commit(check.book, err);
}
