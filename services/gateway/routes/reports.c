/* Sales by day or by SKU. Sums stay in the order database that made them, so each is asked in turn. */
#include "common/base/json_writer.h"
#include "common/domain/import/sheet.h"
#include "services/gateway/routes/routes.h"

enum { MAX_DAYS = 1100, USUAL_DAYS = 30, SKUS_A_PAGE = 1000 };
#define QUARTER MINUTES(15)

struct report {
    ReportSales *request;
    text_list days;
    uint32_t known, asked;
    LIST(SalesRow *) rows;
};

static void release_time(void *time) {
    g_date_time_unref(time);
}

static GDateTime *local_time(struct arena *arena, GTimeZone *zone, int64_t time) {
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / SECONDS(1));
    return arena_defer(arena, release_time, g_date_time_to_timezone(utc, zone));
}

/* When the day begins that is so many after that of `time`. */
static int64_t midnight(struct arena *arena, GTimeZone *zone, int64_t time, int days) {
    int year = 0, month = 0, day = 0;
    g_date_time_get_ymd(local_time(arena, zone, time), &year, &month, &day);
    g_autoptr(GDateTime) same = g_date_time_new_utc(year, month, day, 0, 0, 0);
    g_autoptr(GDateTime) later = g_date_time_add_days(same, days);
    g_date_time_get_ymd(later, &year, &month, &day);
    g_autoptr(GDateTime) local = g_date_time_new(zone, year, month, day, 0, 0, 0);
    return SECONDS(g_date_time_to_unix(local));
}

/* A date counts whole, also as the end. A time is widened to a quarter of an hour. 0 if it is absent. */
static int64_t read_bound(struct input *input, const char *name, GTimeZone *zone, bool is_end) {
    struct arena *arena = input->request->arena;
    const char *text = input_query(input, name);
    g_autoptr(GDateTime) noon = strlen(text) == strlen("YYYY-MM-DD")
                                    ? g_date_time_new_from_iso8601(arena_printf(arena, "%sT12:00:00", text), zone)
                                    : NULL;
    const int64_t time = noon ? SECONDS(g_date_time_to_unix(noon)) : input_query_time(input, name);
    if (*text && (time < DAYS(2) || time > DAYS(365) * 1000)) {
        input_complain(input, name, "must be a date such as 2026-11-27, or a time");
        return 0;
    }
    return noon ? midnight(arena, zone, time, is_end) : (time + (is_end ? QUARTER - 1 : 0)) / QUARTER * QUARTER;
}

static void read_days(struct input *input, struct report *report, GTimeZone *zone) {
    struct arena *arena = input->request->arena;
    int64_t from = read_bound(input, "from", zone, false), to = read_bound(input, "to", zone, true);
    to = to ? to : midnight(arena, zone, clock_now(), 1);
    from = from ? from : MAX(midnight(arena, zone, to, -USUAL_DAYS), 1);
    if (to <= from || to - from > DAYS(MAX_DAYS))
        input_complain(input, "to", "must be after from, by at most %d days", MAX_DAYS);
    for (int64_t at = from; at < to && report->days.count <= MAX_DAYS; at = midnight(arena, zone, at, 1)) {
        PB_ADD(arena, report->request, bounds, at);
        LIST_ADD(arena, report->days,
                 arena_defer(arena, g_free, g_date_time_format(local_time(arena, zone, at), "%F")));
    }
    PB_ADD(arena, report->request, bounds, to);
}

static int compare_rows(const void *first, const void *second) {
    const SalesRow *a = *(SalesRow *const *)first, *b = *(SalesRow *const *)second;
    return strcmp(a->key, b->key) != 0 ? strcmp(a->key, b->key) : strcmp(a->currency, b->currency);
}

static void add_row(SalesRow *sum, const SalesRow *row) {
    sum->orders += row->orders;
    sum->units += row->units;
    sum->gross += row->gross;
    sum->discount += row->discount;
    sum->tax += row->tax;
    sum->included_tax += row->included_tax;
    sum->shipping += row->shipping;
    sum->refunded += row->refunded;
}

static void write_row(GString *out, const struct report *report, const SalesRow *row) {
    pb_write_json(out, row, FOR_STAFF);
    g_string_truncate(out, out->len - 1);
    json_write_int(json_write_key(out, "net"), row->gross - row->discount + row->shipping + row->tax - row->refunded);
    json_write_key(out, report->request->by_sku ? "sku" : "day");
    if (*row->key)
        json_write_text(out, row->key);
    else
        json_write_null(out);
    json_write_close(out, '}');
}

static void respond_with_report(struct request *request) {
    const struct report *report = request->state;
    SalesRow **rows = report->rows.at;
    if (rows)
        qsort(rows, report->rows.count, sizeof(SalesRow *), compare_rows);
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_open(json_write_key(out, "data"), '[');
    size_t next = 0;
    for (size_t written = 0; rows && next < report->rows.count && (!report->request->by_sku || written < SKUS_A_PAGE);
         written++) {
        SalesRow **sum = &rows[next];
        while (++next < report->rows.count && compare_rows(sum, &rows[next]) == 0)
            add_row(*sum, rows[next]);
        write_row(out, report, *sum);
    }
    json_write_close(out, ']');
    json_write_key(out, "next_cursor");
    if (rows && next < report->rows.count)
        json_write_text(out, arena_printf(request->arena, "%s%s", rows[next - 1]->currency, rows[next - 1]->key));
    else
        json_write_null(out);
    json_write_close(out, '}');
    respond_json(request, 200);
}

static answer_handler on_rows;

static void ask_next(struct request *request) {
    struct report *report = request->state;
    const uint32_t left = report->known & ~report->asked & ((1U << MAX_ORDER_DATABASES) - 1);
    if (!left) {
        respond_with_report(request);
        return;
    }
    report->asked |= left & -left;
    request_call_at(request, &order_databases[__builtin_ctz(left)], report->request, on_rows);
}

static void on_rows(struct request *request, const Answer *answer) {
    struct report *report = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_SALES_ROWS))
        return;
    const SalesRows *kept = PB_UNPACK(request->arena, SalesRows, pb_pack(request->arena, answer->sales_rows));
    EACH_IN (row, kept, data) {
        if (!report->request->by_sku)
            row->key = report->days.at[MIN(g_ascii_strtoull(row->key, NULL, 10), report->days.count - 1)];
        LIST_ADD(request->arena, report->rows, row);
    }
    report->known |= kept->databases;
    ask_next(request);
}

void report_sales_to_staff(struct request *request) {
    struct input *input = input_none(request);
    const char *by = input_query(input, "by"), *cursor = input_query(input, "cursor");
    const char *zone_name = g_strdelimit(arena_text(request->arena, input_query(input, "timezone")), " ", '+');
    const size_t currency_length = strnlen(cursor, strlen("EUR"));
    ReportSales *message = PB_NEW(
        request->arena, ReportSales, .by_sku = strcmp(by, "sku") == 0, .limit = SKUS_A_PAGE + 1,
        .after_currency = arena_copy(request->arena, cursor, currency_length), .after_sku = cursor + currency_length);
    struct report *report = request->state =
        ARENA_NEW(request->arena, struct report, message, .known = known_databases(request) | 1);
    GTimeZone *zone = zone_named(request->arena, *zone_name ? zone_name : "UTC");
    if (*by && !message->by_sku && strcmp(by, "day") != 0)
        input_complain(input, "by", "must be day or sku");
    if (*cursor && strspn(cursor, G_CSET_A_2_Z) < strlen("EUR"))
        input_complain(input, "cursor", "must be the next_cursor of an earlier page");
    if (zone)
        read_days(input, report, zone);
    else
        input_complain(input, "timezone", "must be like Europe/Berlin, UTC or +08:00");
    if (input_is_accepted(input))
        ask_next(request);
}
