#include "tools/operations/reconcile/fetch.h"

#include "services/payment-callback/providers/bill_download.h"
#include "services/payment-callback/providers/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

struct fetching {
    const struct connection *payments;
    const struct bill_request *request;
    struct spool *spool;
    struct bill bill;
    int64_t now; /* by the clock that money is booked by */
};

const char *group_key(const struct bill_format *format, const char *payment_id, const char *reference) {
    return format->lacks_our_ids ? reference : payment_id;
}

static void spool_row(const struct bill_row *row, void *context) {
    const struct fetching *fetching = context;
    spool_add(fetching->spool, group_key(fetching->bill.format, row->payment_id, row->reference), row);
}

static void default_to_yesterday(struct fetching *fetching) {
    if (!fetching->bill.day)
        fetching->bill.day = bill_day_of(fetching->bill.format, fetching->now) - DAYS(1);
}

static bool download(struct fetching *fetching, struct fetched *fetched, struct error *err) {
    struct bill *bill = &fetching->bill;
    default_to_yesterday(fetching);
    g_autofree char *path = NULL;
    g_autoptr(GError) failure = NULL;
    const int descriptor = g_file_open_tmp("orderly-bill-XXXXXX", &path, &failure);
    if (descriptor < 0)
        return error_set(err, "%s", failure->message);
    (void)remove(path);
    g_autoptr(FILE) file = fdopen(descriptor, "w+b");
    enum bill_state state = BILL_EMPTY;
    if (!bill_download(providers_find(fetching->request->provider), bill_date_of(bill->format, bill->day).text, file,
                       &state, err))
        return false;
    fetched->complete_until = fetching->now;
    /* Until the bill is surely made, "nothing" may only mean "not yet". */
    fetched->is_absent = state == BILL_ABSENT || (state == BILL_EMPTY && fetching->now < bill->day + DAYS(2));
    return state != BILL_WRITTEN || bill_read(bill, file, err);
}

/* A file that was saved before its day was over was made a little earlier still. That gap matters only if money has
 * kept coming, and then the file is trusted just up to its last row. */
static bool date_file(const struct fetching *fetching, FILE *file, struct fetched *fetched, struct error *err) {
    const struct bill *bill = &fetching->bill;
    struct stat facts = {0};
    (void)fstat(fileno(file), &facts);
    const int64_t saved_at = MIN(SECONDS(facts.st_mtim.tv_sec) + facts.st_mtim.tv_nsec / 1000000, fetching->now);
    fetched->complete_until = saved_at < bill->day ? fetching->now : saved_at; /* some copies lose their time */
    if (fetched->complete_until >= bill->day + DAYS(1))
        return true;
    if (payment_has_booked_since(fetching->payments->db, fetching->request->provider, fetched->complete_until))
        fetched->complete_until = MIN(fetched->complete_until, bill->latest_at - CLOCK_MARGIN);
    return connection_commit(fetching->payments, err);
}

static bool read_given(struct fetching *fetching, struct fetched *fetched, struct error *err) {
    const char *path = fetching->request->path;
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe must not make it wait */
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!file)
        return error_set(err, "%s: %s", path, g_strerror(errno));
    if (!bill_read(&fetching->bill, file, err))
        return error_wrap(err, "%s", path);
    default_to_yesterday(fetching);
    return date_file(fetching, file, fetched, err);
}

bool bill_fetch(const struct connection *payments, const struct bill_request *request, struct spool *spool,
                struct fetched *fetched, struct error *err) {
    const struct bill_format *format = bill_format_of(request->provider);
    const int64_t day = request->date ? request->date - HOURS(format->utc_offset_hours) : 0;
    struct fetching fetching = {.payments = payments, .request = request, .spool = spool, .now = db_now(payments->db)};
    fetching.bill = (struct bill){
        .format = format, .day = day, .decimal_mark = request->decimal_mark, .take = spool_row, .context = &fetching};
    *fetched = (struct fetched){0};
    if (!connection_commit(payments, err))
        return false;
    if (day > fetching.now)
        return error_set(err, "%s has not begun yet in UTC%+d", bill_date_of(format, day).text,
                         format->utc_offset_hours);
    if (!(request->path ? read_given(&fetching, fetched, err) : download(&fetching, fetched, err)))
        return false;
    fetched->day = fetching.bill.day;
    fetched->rows = fetching.bill.rows;
    fetched->latest_at = fetching.bill.latest_at;
    return spool_check(spool, err);
}
