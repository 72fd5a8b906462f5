#include "common/domain/money.h"
#include "tools/operations/reconcile/bill/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

enum { MAX_BYTES_OF_IDS = 2000, MAX_ZIP_MEMBERS = 100 };

bool bill_covers(const struct bill *bill, int64_t time) {
    return time >= bill->day - CLOCK_MARGIN && time < bill->day + DAYS(1) + CLOCK_MARGIN;
}

/* They become a key in the operators' queue. */
static bool has_plain_ids(const struct bill_row *row) {
    const char *const ids[] = {row->payment_id, row->refund_id, row->reference, row->source};
    size_t size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        for (const char *at = ids[i]; *at; at++, size++)
            if (g_ascii_iscntrl(*at))
                return false;
    return size <= MAX_BYTES_OF_IDS;
}

/* NULL if there is no room for another currency. */
static struct bill_total *total_in(struct bill_totals *totals, const char *currency) {
    size_t position = 0;
    while (position < totals->count && strcmp(totals->of[position].currency, currency) != 0)
        position++;
    if (position == G_N_ELEMENTS(totals->of))
        return NULL;
    totals->count = MAX(totals->count, position + 1);
    g_strlcpy(totals->of[position].currency, currency, sizeof totals->of[position].currency);
    return &totals->of[position];
}

static bool add_to_totals(struct bill_totals *totals, const struct bill_row *row) {
    const bool has_fee = row->fee_currency && currency_decimals(row->fee_currency) >= 0;
    struct bill_total *total = has_fee && row->fee ? total_in(totals, row->fee_currency) : &(struct bill_total){0};
    if (!total || __builtin_add_overflow(total->fees, row->fee, &total->fees))
        return false;
    if (row->movement == MOVEMENT_OTHER)
        return true;
    totals->lacks_fees |= !has_fee;
    total = total_in(totals, row->currency);
    return total && !__builtin_add_overflow(total->moved[row->movement], row->amount, &total->moved[row->movement]);
}

bool bill_add(void *context, const struct bill_row *row, struct error *err) {
    struct bill *bill = context;
    const bool needs_our_ids = !bill->format->lacks_our_ids;
    if (!add_to_totals(&bill->totals, row))
        return error_set(err, "Row %zu takes the totals past 2^63, or past %zu currencies.", row->number,
                         G_N_ELEMENTS(bill->totals.of));
    if (row->movement == MOVEMENT_OTHER)
        return true;
    if (!*row->reference)
        return error_set(err, "Row %zu lacks the provider's id of the charge.", row->number);
    if (needs_our_ids && !*row->payment_id)
        return error_set(err, "Row %zu lacks the payment id.", row->number);
    if (!has_plain_ids(row))
        return error_set(err, "Row %zu has ids with a control character, or of over %d bytes.", row->number,
                         MAX_BYTES_OF_IDS);
    if (row->at < DAYS(2))
        return error_set(err, "Row %zu has no usable time.", row->number);
    if (!bill->day)
        bill->day = bill_day_of(bill->format, row->at);
    if (!bill_covers(bill, row->at))
        return error_set(err,
                         "Row %zu is of %s, not of %s. A bill must hold one day in UTC%+d, the one that --date names.",
                         row->number, bill_date_of(bill->format, row->at).text,
                         bill_date_of(bill->format, bill->day).text, bill->format->utc_offset_hours);
    bill->rows++;
    bill->latest_at = MAX(bill->latest_at, row->at);
    bill->take(row, bill->context);
    return true;
}

static bool refuse_size(struct error *err) {
    return error_set(err, "It passes the limit of %d GiB.", (int)(BILL_MAX_BYTES >> 30));
}

static ssize_t read_file(void *file, char *buffer, size_t size, struct error *err) {
    const size_t count = fread(buffer, 1, size, file);
    if (!ferror(file))
        return (ssize_t)count;
    error_set(err, "%s.", g_strerror(errno));
    return -1;
}

struct member {
    zip_file_t *file;
    int64_t *room; /* shared by all members, whose stated sizes may lie */
};

static ssize_t read_member(void *handle, char *buffer, size_t size, struct error *err) {
    const struct member *member = handle;
    const zip_int64_t count = zip_fread(member->file, buffer, size);
    if (count < 0)
        error_set(err, "The ZIP is damaged: %s.", zip_file_strerror(member->file));
    else if ((*member->room -= count) < 0)
        refuse_size(err);
    else
        return count;
    return -1;
}

/* Members are told by their headers, which spares decoding their names. A summary beside the bill has none of ours. */
static bool read_members(struct bill *bill, zip_t *zip, struct error *err) {
    const zip_int64_t count = zip_get_num_entries(zip, 0);
    if (zip_name_locate(zip, "[Content_Types].xml", 0) >= 0 || zip_name_locate(zip, "mimetype", 0) >= 0)
        return error_set(err, "This is a workbook, not CSV. Save the sheet as \"CSV UTF-8\".");
    if (count > MAX_ZIP_MEMBERS)
        return error_set(err, "The ZIP passes the limit of %d files.", MAX_ZIP_MEMBERS);
    int64_t room = BILL_MAX_BYTES;
    bool has_bill = false;
    for (zip_int64_t i = 0; i < count; i++) {
        struct member member = {zip_fopen_index(zip, i, 0), &room};
        if (!member.file)
            return error_set(err, "The ZIP cannot be read: %s.", zip_strerror(zip));
        bool has_header = false;
        const bool is_read = csv_bill_read(bill, (struct input){read_member, &member}, &has_header, err);
        const bool is_damaged = zip_error_code_zip(zip_file_get_error(member.file)) != ZIP_ER_OK || room < 0;
        zip_fclose(member.file);
        if (!is_read && (has_header || is_damaged))
            return false;
        has_bill |= is_read;
    }
    return has_bill || error_set(err, "No file in the ZIP has the columns of %s bills.", bill->format->name);
}

static bool read_zip(struct bill *bill, FILE *file, struct error *err) {
    const int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    zip_t *zip = zip_fdopen(descriptor, 0, NULL);
    if (!zip) {
        close(descriptor);
        return error_set(err, "The ZIP is truncated or damaged. Download it again.");
    }
    const bool is_read = read_members(bill, zip, err);
    zip_discard(zip);
    return is_read;
}

bool bill_read(struct bill *bill, FILE *file, struct error *err) {
    struct stat facts;
    char start[8] = "";
    if (fstat(fileno(file), &facts) != 0 || !S_ISREG(facts.st_mode) || fseek(file, 0, SEEK_SET) != 0 ||
        pread(fileno(file), start, sizeof start - 1, 0) < 0)
        return error_set(err, "It is not a regular file.");
    if (facts.st_size > BILL_MAX_BYTES)
        return refuse_size(err);
    if (g_str_has_prefix(start, "PK\3\4"))
        return read_zip(bill, file, err);
    if (*g_strchug(start) == '{' && bill->format->read_json)
        return bill->format->read_json(file, bill_add, bill, err);
    return csv_bill_read(bill, (struct input){read_file, file}, &(bool){false}, err);
}
