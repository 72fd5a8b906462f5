/* Starts the sample sale afresh: full stock, and a short countdown. The caller chooses nothing, so this is all that
 * the public port can change of the catalogue. A repeat leaves the same number available. */
#include "services/gateway/demo/routes.h"

enum { COUNTDOWN_SECONDS = 8, PAY_WINDOW_MINUTES = 2 };

static void on_started(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_IMPORT_REPORT))
        respond_message(request, 200, answer->import_report->data[0]->after);
}

static void on_sku(struct request *request, const Answer *answer) {
    struct arena *arena = request->arena;
    if (!respond_unless(request, answer, ANSWER__BODY_SKU_LIST))
        return;
    SkuToImport *sale = PB_NEW(arena, SkuToImport, .stock = DEMO_SALE_UNITS);
    EACH_IN (earlier, answer->sku_list, data)
        sale->stock += earlier->reserved + earlier->sold;
    sale->terms = PB_NEW(arena, Sku, .sku = DEMO_SALE_SKU, .title = "Paper lantern", .price = 2400, .currency = "USD",
                         .one_unpaid_order = true, .sale_starts_at = clock_now() + SECONDS(COUNTDOWN_SECONDS),
                         .pay_window = MINUTES(PAY_WINDOW_MINUTES));
    ImportSkus *message = PB_NEW(arena, ImportSkus);
    PB_ADD(arena, message, skus, sale);

    request->actor = "sample shop"; /* for the ledger */
    request_call(request, message, on_started);
}

void demo_start_sale(struct request *request) {
    ListSkus *message = PB_NEW(request->arena, ListSkus, .limit = 1);
    PB_ADD(request->arena, message, skus, DEMO_SALE_SKU);
    request_call(request, message, on_sku);
}
