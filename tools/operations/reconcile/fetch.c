#include "tools/operations/reconcile/check_bill.h"

#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void spool_row(const struct bill_row *row, void *context) {
    const struct bill_check *check = context;
    spool_add(check->spool, group_key(check->bill.format, row->payment_id, row->reference), row);
}

static void default_to_yesterday(struct bill_check *check) {
    if (!check->bill.day)
        check->bill.day = bill_day_of(check->bill.format, check->review.now) - DAYS(1);
}

static bool download(struct bill_check *check, struct error *err) {
    struct bill *bill = &check->bill;
    default_to_yesterday(check);
    g_autofree char *path = NULL;
    g_autoptr(GError) failure = NULL;
    const int descriptor = g_file_open_tmp("orderly-bill-XXXXXX", &path, &failure);
    if (descriptor < 0)
        return error_set(err, "%s", failure->message);
    (void)remove(path);
    g_autoptr(FILE) file = fdopen(descriptor, "w+b");
    enum bill_state state = BILL_EMPTY;
    if (!bill_download(providers_find(check->request->provider), bill_date_of(bill->format, bill->day).text, file,
                       &state, err))
        return false;
    check->review.complete_until = check->review.now;
    /* Until the bill is surely made, "nothing" may only mean "not yet". */
    check->is_absent = state == BILL_ABSENT || (state == BILL_EMPTY && check->review.now < bill->day + DAYS(2));
    return state != BILL_WRITTEN || bill_read(bill, file, err);
}

/* A file that was saved before its day was over was made a little earlier still. That gap matters only if money has
 * kept coming, and then the file is trusted just up to its last row. */
static bool date_file(struct bill_check *check, FILE *file, struct error *err) {
    const struct bill *bill = &check->bill;
    struct stat facts = {0};
    (void)fstat(fileno(file), &facts);
    const int64_t saved_at = MIN(SECONDS(facts.st_mtim.tv_sec) + facts.st_mtim.tv_nsec / 1000000, check->review.now);
    check->review.complete_until =
        saved_at < bill->day ? check->review.now : saved_at; /* some copies lose their time */
    if (check->review.complete_until >= bill->day + DAYS(1))
        return true;
    if (payment_has_booked_since(check->payment->db, check->request->provider, check->review.complete_until))
        check->review.complete_until = MIN(check->review.complete_until, bill->latest_at - CLOCK_MARGIN);
    return connection_commit(check->payment, err);
}

static bool read_given(struct bill_check *check, struct error *err) {
    const char *path = check->request->path;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe must not make it wait */
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!file)
        return error_set(err, "%s: %s", path, g_strerror(errno));
    if (!bill_read(&check->bill, file, err))
        return error_wrap(err, "%s", path);
    default_to_yesterday(check);
    return date_file(check, file, err);
}

bool bill_fetch(struct bill_check *check, struct error *err) {
    const struct bill_request *request = check->request;
    const struct bill_format *format = bill_format_of(request->provider);
    const int64_t day = request->date ? request->date - HOURS(format->utc_offset_hours) : 0;
    check->bill = (struct bill){
        .format = format, .day = day, .decimal_mark = request->decimal_mark, .take = spool_row, .context = check};
    check->review =
        (struct bill_review){.provider = request->provider, .format = format, .now = db_now(check->payment->db)};
    if (!connection_commit(check->payment, err))
        return false;
    if (day > check->review.now)
        return error_set(err, "%s has not begun yet in UTC%+d", bill_date_of(format, day).text,
                         format->utc_offset_hours);
    if (!(request->path ? read_given(check, err) : download(check, err)))
        return false;
    check->review.day = check->bill.day;
    return spool_check(check->spool, err);
}
