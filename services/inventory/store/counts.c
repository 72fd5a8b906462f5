#include "common/domain/routing.h"
#include "services/inventory/rules/stock.h"
#include "services/inventory/store/sql.h"
#include "services/inventory/store/stock.h"

#include <inttypes.h>

METRIC(shortfalls, BUSINESS, "orderly_stock_shortfalls_total", "Counts that found fewer units than are promised.");

static void tell_operators(struct batch *batch, const Sku *sku) {
    Exception *exception =
        PB_NEW(batch->arena, Exception, .kind = "stock_shortfall",
               .reference = arena_printf(batch->arena, "%s %s", sku->sku, time_format(sku->counted_at).text),
               .detail = arena_printf(batch->arena,
                                      "A count of %s found %" PRId64
                                      " fewer than orders are promised. Cancel or refund some, or add stock.",
                                      sku->sku, sku->shortfall));
    const RaiseException *message = PB_NEW(batch->arena, RaiseException, .exception = exception);
    batch_send(batch, address_of(message, NULL), (bytes){0}, message);
    batch_count(batch, &shortfalls, 0);
}

Problem *store_count(struct batch *batch, struct stock *stock, const CountStock *request, const char *actor) {
    const Sku *sku = stock->sku;
    const int64_t now = MAX(store_stock(batch)->now, sku->counted_at), total = stock_total(sku),
                  shortfall = sku->shortfall;
    struct db_rows *since = request->counted_at ? db_query(batch->db, &sql_sum_changes_since, DB_TEXT(sku->sku),
                                                           DB_TIME(request->counted_at))
                                                : NULL;
    Problem *problem = stock_count(batch->arena, stock, request->on_hand, since ? request->counted_at : now,
                                   since && db_next(since) ? db_int(since, "units") : 0, now);
    if (problem)
        return problem;
    db_query(batch->db, &sql_add_to_ledger, DB_TEXT(sku->sku), DB_INT(stock_total(sku) - total),
             DB_INT(stock_total(sku)), DB_TEXT(*request->reason ? request->reason : "Count"), DB_TEXT(actor),
             DB_BYTES(request->key_digest), DB_BOOL(true), DB_BYTES(pb_pack(batch->arena, request)));
    if (sku->shortfall > shortfall)
        tell_operators(batch, sku);
    return NULL;
}

void store_save_movements(struct batch *batch) {
    struct db_columns rows = {0};
    EACH (it, store_stock(batch)->movements) {
        if (it->was_counted)
            db_query(batch->db, &sql_add_to_ledger, DB_TEXT(it->sku->sku), DB_INT(-it->units),
                     DB_INT(stock_total(it->sku)), DB_TEXT("Moved before the count"), DB_TEXT("orderly"),
                     DB_BYTES(BYTES(NULL, 0)), DB_BOOL(true), DB_BYTES(BYTES(NULL, 0)));
        else
            db_add_row(batch->db, &rows, DB_TEXT(it->sku->sku), DB_TIME(it->at), DB_INT(it->units));
    }
    db_query_columns(batch->db, &sql_add_movements, &rows);
}
