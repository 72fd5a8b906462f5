/* Starts the sample drop afresh: it ends the last one, fills the stock up, and begins a short countdown. That is all
 * that the public port can change of the catalogue. What staff have set on the SKUs stays. */
#include "common/domain/sale.h"
#include "services/gateway/demo/routes.h"

#include <inttypes.h>

enum { COUNTDOWN_SECONDS = 8, OFFER_SECONDS = 30, PAY_WINDOW_MINUTES = 2, ATTEMPTS = 3 };
static const char *sizes[] = {DEMO_SALE_SKU, "runner-40", "runner-41", "runner-42", "runner-43", "runner-44"};

struct restart {
    bool has_waitlist;
    const SkuList *stored;
    Sku *first;
};

static void put_sale(struct request *request, Sale *sale, void (*then)(struct request *, const Answer *)) {
    sale->title = "Harbour Runner";
    sale->skus = sizes;
    sale->n_skus = G_N_ELEMENTS(sizes);
    request_call(request, PB_NEW(request->arena, PutSale, .sale = sale), then);
}

static void on_started(struct request *request, const Answer *answer) {
    Sku *first = ((struct restart *)request->state)->first;
    if (!respond_unless(request, answer, ANSWER__BODY_SALE))
        return;
    first->sale = answer->sale->sale;
    respond_message(request, 200, first);
}

static void on_stocked(struct request *request, const Answer *answer) {
    struct arena *arena = request->arena;
    struct restart *restart = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_IMPORT_REPORT))
        return;
    const Sku *first = answer->import_report->data[0]->after;
    if (!first) {
        REFUSE(request, ILLEGAL_TRANSITION, "The sample SKUs could not be stocked.");
        return;
    }
    restart->first = PB_UNPACK(arena, Sku, pb_pack(arena, first));
    put_sale(request,
             PB_NEW(arena, Sale, .sale = arena_printf(arena, "runner-%" PRId64, clock_now()),
                    .starts_at = clock_now() + SECONDS(COUNTDOWN_SECONDS), .limit_per_buyer = 1,
                    .limit_case = SALE__LIMIT_LIMIT_PER_BUYER, .attempts_per_buyer = ATTEMPTS,
                    .attempts_case = SALE__ATTEMPTS_ATTEMPTS_PER_BUYER,
                    .waitlist =
                        restart->has_waitlist ? PB_NEW(arena, Waitlist, .offer_window = SECONDS(OFFER_SECONDS)) : NULL),
             on_started);
}

/* `ended` may be NULL. Its offers are about to come back. */
static void fill_stock(struct request *request, const Sale *ended) {
    struct arena *arena = request->arena;
    const struct restart *restart = request->state;
    ImportSkus *message = PB_NEW(arena, ImportSkus);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        Sku *terms = PB_NEW(arena, Sku, .sku = sizes[i],
                            .title = arena_printf(arena, "Harbour Runner, size %s", strchr(sizes[i], '-') + 1),
                            .price = 12900, .currency = "USD", .pay_window = MINUTES(PAY_WINDOW_MINUTES));
        EACH_IN (stored, restart->stored, data)
            terms = strcmp(stored->sku, sizes[i]) == 0 ? stored : terms;
        const SaleSku *in_sale = ended ? sale_find_sku(ended, sizes[i]) : NULL;
        const int64_t taken = in_sale ? in_sale->reserved + in_sale->sold : terms->reserved + terms->sold;
        const int64_t offered = in_sale ? MIN(in_sale->entries->offered, DEMO_SALE_UNITS) : 0;
        PB_ADD(arena, message, skus,
               PB_NEW(arena, SkuToImport, .terms = terms, .stock = taken - offered + DEMO_SALE_UNITS));
    }
    request_call(request, message, on_stocked);
}

static void on_ended(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_SALE))
        fill_stock(request, answer->sale);
}

static void on_skus(struct request *request, const Answer *answer) {
    struct arena *arena = request->arena;
    struct restart *restart = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_SKU_LIST))
        return;
    restart->stored = PB_UNPACK(arena, SkuList, pb_pack(arena, answer->sku_list));
    const int64_t now = clock_now();
    const SaleWindow *last = restart->stored->n_data ? sale_of_sku(restart->stored->data[0], now) : NULL;
    if (last && (!last->ends_at || last->ends_at > now))
        put_sale(request,
                 PB_NEW(arena, Sale, .sale = last->sale, .starts_at = MIN(last->starts_at, now - 1), .ends_at = now),
                 on_ended);
    else
        fill_stock(request, NULL);
}

void demo_start_sale(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    request->state = ARENA_NEW(request->arena, struct restart, .has_waitlist = input_bool(input, "waitlist"));
    if (!input_is_accepted(input))
        return;
    request->actor = "sample shop"; /* for the ledger */
    request_call(
        request,
        PB_NEW(request->arena, ListSkus, .skus = sizes, .n_skus = G_N_ELEMENTS(sizes), .limit = G_N_ELEMENTS(sizes)),
        on_skus);
}
