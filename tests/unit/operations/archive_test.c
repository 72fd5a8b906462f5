#include "tests/support/unit.h"
#include "tools/operations/archive/archive.h"
#include "tools/operations/archive/folder.h"

#include <sys/file.h>
#include <unistd.h>

#define CUTOFF DAYS(20000)

static struct order_record record;
static Order *order;

static void given_cancelled_order(void) {
    order = PB_NEW(test_arena, Order, .id = 7, .status = ORDER__STATUS__CANCELLED, .total = 500, .currency = "EUR");
    PB_ADD(test_arena, order, lines, PB_NEW(test_arena, Line, .sku = "kettle", .quantity = 2));
    record = (struct order_record){7, order, .changed_at = CUTOFF - 1};
    LIST_ADD(test_arena, record.holds, (struct held_line){"kettle", "ada", "released", 2});
}

static enum archive_verdict verdict(void) {
    return archive_judge(test_arena, &record, false, CUTOFF);
}

UNIT(an_order_is_kept_until_all_its_times_lie_before_the_cutoff) {
    given_cancelled_order();
    Payment *attempt = PB_NEW(test_arena, Payment, .id = "P7_1", .status = PAYMENT__STATUS__CLOSED);
    Refund *refund = PB_NEW(test_arena, Refund, .id = "R7_1", .status = REFUND__STATUS__FAILED);
    PB_ADD(test_arena, order, payments, attempt);
    PB_ADD(test_arena, order, refunds, refund);
    int64_t *const times[] = {&record.changed_at, &order->expires_at, &order->completes_at, &attempt->ended_at,
                              &refund->ended_at};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        *times[i] = CUTOFF;
        ck_assert_int_eq(verdict(), KEEP_ACTIVE);
        *times[i] = CUTOFF - 1;
        ck_assert_int_eq(verdict(), ARCHIVE_ORDER);
    }
    ck_assert_int_eq(archive_judge(test_arena, &record, true, CUTOFF), KEEP_ACTIVE);
    attempt->status = PAYMENT__STATUS__PENDING;
    ck_assert_int_eq(verdict(), KEEP_ACTIVE);
}

UNIT(a_discrepancy_is_never_archived) {
    given_cancelled_order();
    record.holds.at[0].state = "held";
    ck_assert_int_eq(verdict(), KEEP_DISAGREEING);
    record.order = NULL;
    ck_assert_int_eq(verdict(), KEEP_REST);
    record.holds.at[0].state = "sold";
    ck_assert_int_eq(verdict(), ARCHIVE_LEFTOVERS);
    record.is_damaged = true;
    ck_assert_int_eq(verdict(), KEEP_DISAGREEING);
}

UNIT(the_horizon_excuses_neither_later_money_nor_held_units) {
    record = (struct order_record){7, .archived_before = CUTOFF};
    LIST_ADD(test_arena, record.holds, (struct held_line){"kettle", "ada", "sold", 2});
    LIST_ADD(test_arena, record.charges,
             (struct money){{7, "acme", "P7_1", "", "ch_1", 500, "EUR"}, .booked_at = CUTOFF - 1});
    SCOPED(findings) findings = {0};
    compare_order(test_arena, &record, CUTOFF, &findings);
    ck_assert_uint_eq(findings.list.count, 0);
    record.holds.at[0].state = "held";
    record.charges.at[0].booked_at = CUTOFF;
    compare_order(test_arena, &record, CUTOFF, &findings);
    ck_assert_uint_eq(findings.list.count, 2);
}

UNIT(a_run_never_seals_the_draft_of_another_machine) {
    g_autofree char *path = g_dir_make_tmp("orderly-archive-XXXXXX", NULL);
    g_autoptr(GString) line = g_string_new("{}\n");
    struct archive_folder ours = {0}, theirs = {0};
    struct error err;
    ck_assert(archive_folder_open(&ours, path, &err) && archive_folder_write(&ours, line, &err));
    ck_assert_int_eq(flock(ours.descriptor, LOCK_UN), 0); /* as the other sees it */
    ck_assert(archive_folder_open(&theirs, path, &err) && archive_folder_write(&theirs, line, &err));

    ck_assert(!archive_folder_seal(&ours, "ours.jsonl.gz", &err));
    archive_folder_drop(&ours);
    archive_folder_drop(&theirs);
    ck_assert_int_eq(rmdir(path), 0);
}
