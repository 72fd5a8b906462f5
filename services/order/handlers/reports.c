#include "services/order/handlers/handlers.h"
#include "services/order/store/orders.h"
#include "services/order/store/sql.h"

enum { MAX_ROWS = 5000 };

METRIC(backfilling, INFRASTRUCTURE, "orderly_index_backfills_total",
       "Steps in which older orders were read for searches and reports, after an upgrade or a move.");

void order_index(struct batch *batch) {
    fence_ownership(fence_raise(batch));
    if (!index_update(batch, false) && batch->more_waiting)
        batch_count(batch, &backfilling, 0);
}

bool index_catch_up(struct batch *batch) {
    events_number(batch->db);
    return index_update(batch, true);
}

Problem *index_is_not_ready(struct arena *arena) {
    return PROBLEM(arena, UNAVAILABLE,
                   "Older orders are being indexed, after an upgrade or a move. Repeat the request.");
}

static struct db_rows *sum_by_sku(struct db *db, const ReportSales *request) {
    const int64_t from = request->bounds[0], to = request->bounds[request->n_bounds - 1];
    const int64_t first_midnight = MIN((from + DAYS(1) - 1) / DAYS(1) * DAYS(1), to),
                  last_midnight = MAX(to / DAYS(1) * DAYS(1), first_midnight);
    return db_query(db, &sql_report_by_sku, DB_TIME(from), DB_TIME(to), DB_TIME(first_midnight), DB_TIME(last_midnight),
                    DB_TEXT(request->after_sku), DB_TEXT(request->after_currency),
                    DB_INT(CLAMP(request->limit, 1, MAX_ROWS)));
}

static struct db_rows *sum_by_day(struct db *db, const ReportSales *request) {
    struct db_columns bounds = {0};
    for (size_t i = 0; i < request->n_bounds; i++)
        db_add_row(db, &bounds, DB_TIME(request->bounds[i]));
    return db_query_columns(db, &sql_report_by_day, &bounds);
}

void report_sales(struct batch *batch, const struct work *work) {
    const ReportSales *request = work->item->report_sales;
    if (request->n_bounds < 2 || !index_catch_up(batch)) {
        batch_answer(batch, work, index_is_not_ready(batch->arena));
        return;
    }
    SalesRows *report = PB_NEW(batch->arena, SalesRows, .databases = fence_read_links(batch->db).linked);
    for (struct db_rows *rows = (request->by_sku ? sum_by_sku : sum_by_day)(batch->db, request); db_next(rows);)
        PB_ADD(batch->arena, report, data,
               PB_NEW(batch->arena, SalesRow, .key = db_text(rows, "key"), .currency = db_text(rows, "currency"),
                      .orders = db_int(rows, "orders"), .units = db_int(rows, "units"), .gross = db_int(rows, "gross"),
                      .discount = db_int(rows, "discount"), .tax = db_int(rows, "tax"),
                      .included_tax = db_int(rows, "included_tax"), .shipping = db_int(rows, "shipping"),
                      .refunded = db_int(rows, "refunded")));
    batch_answer(batch, work, report);
}
