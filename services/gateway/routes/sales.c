#include "services/gateway/http/etags.h"
#include "services/gateway/routes/routes.h"

enum { MAX_OFFERS_PER_SECOND = 1000000, MAX_ATTEMPTS = 1000 };

static int64_t read_required_time(struct input *input, const char *name) {
    if (!input_has(input, name))
        input_complain(input, name, "is required");
    return input_time(input, name);
}

static EarlyAccess *read_early_access(struct input *input, const Sale *sale) {
    if (!input)
        return NULL;
    EarlyAccess *early =
        PB_NEW(input->request->arena, EarlyAccess, .group = input_text(input, "group", REQUIRED, MAX_NAME_LENGTH));
    early->starts_at = read_required_time(input, "starts_at");
    if (early->starts_at > sale->starts_at)
        input_complain(input, "starts_at", "must not be after the sale's starts_at");
    return early;
}

static Waitlist *read_waitlist(struct input *input) {
    if (!input)
        return NULL;
    Waitlist *waitlist = PB_NEW(input->request->arena, Waitlist, .opens_at = input_time(input, "opens_at"));
    if (!input_has(input, "offer_window"))
        input_complain(input, "offer_window", "is required");
    waitlist->offer_window = input_duration(input, "offer_window", MIN_PAY_WINDOW, MAX_PAY_WINDOW);
    waitlist->offers_per_second = input_int(input, "offers_per_second", OPTIONAL, 1, MAX_OFFERS_PER_SECOND);
    waitlist->pace_case = waitlist->offers_per_second ? WAITLIST__PACE_OFFERS_PER_SECOND : WAITLIST__PACE__NOT_SET;
    return waitlist;
}

static void read_skus(struct input *input, Sale *sale) {
    const text_list skus = input_texts(input, "skus", REQUIRED, MAX_SKUS_PER_SALE, MAX_SKU_LENGTH);
    GHashTable *named = arena_table_by_text(input->request->arena);
    EACH (sku, skus)
        if (!g_hash_table_add(named, (char *)*sku))
            input_complain(input, "skus", "name %s twice", *sku);
    sale->skus = skus.at;
    sale->n_skus = skus.count;
}

static Sale *read_sale(struct input *input) {
    Sale *sale = PB_NEW(input->request->arena, Sale, .sale = input->request->parameter);
    if (!is_catalog_name(sale->sale))
        input_complain(input, "sale", "must be 1 to %d characters, with no comma or control character", MAX_SKU_LENGTH);
    sale->title = input_text(input, "title", REQUIRED, MAX_TITLE_LENGTH);
    read_skus(input, sale);
    sale->starts_at = read_required_time(input, "starts_at");
    sale->ends_at = input_time(input, "ends_at");
    if (sale->ends_at && sale->ends_at <= sale->starts_at)
        input_complain(input, "ends_at", "must be after starts_at");
    sale->limit_per_buyer = input_int(input, "limit_per_buyer", OPTIONAL, 1, MAX_STOCK);
    sale->limit_case = sale->limit_per_buyer ? SALE__LIMIT_LIMIT_PER_BUYER : SALE__LIMIT__NOT_SET;
    sale->attempts_per_buyer = input_int(input, "attempts_per_buyer", OPTIONAL, 1, MAX_ATTEMPTS);
    sale->attempts_case = sale->attempts_per_buyer ? SALE__ATTEMPTS_ATTEMPTS_PER_BUYER : SALE__ATTEMPTS__NOT_SET;
    sale->hidden_until = input_time(input, "hidden_until");
    sale->required_group = input_text(input, "required_group", OPTIONAL, MAX_NAME_LENGTH);
    if (input_has(input, "early_access") && input_has(input, "waitlist"))
        input_complain(input, "early_access", "cannot go with a waitlist. Give the group a sale of its own first");
    sale->early_access = read_early_access(input_object(input, "early_access"), sale);
    sale->waitlist = read_waitlist(input_object(input, "waitlist"));
    input_skip_shown(input, &sale__descriptor);
    return sale;
}

static Sale *sale_to_show(const struct request *request, const Sale *sale) {
    Sale *shown = arena_copy(request->arena, sale, sizeof *sale);
    shown->n_stock = shown->n_skus = 0;
    EACH_IN (name, sale, skus) {
        SaleSku *in_sale = sale_find_sku(sale, name);
        if (in_sale && (request->is_staff || !in_sale->is_hidden)) {
            PB_ADD(request->arena, shown, stock, in_sale);
            PB_ADD(request->arena, shown, skus, name);
        }
    }
    return shown;
}

static void respond_sale(struct request *request, unsigned status, const Sale *sale) {
    respond_with_etag(request, status, sale_to_show(request, sale), sale_fingerprint(request->arena, sale));
}

static void on_sale(struct request *request, const Answer *answer) {
    if (respond_unless(request, answer, ANSWER__BODY_SALE))
        respond_sale(request, answer->created ? 201 : 200, answer->sale);
}

void put_sale(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    Sale *sale = read_sale(input);
    forward_to(input, NULL, PB_NEW(request->arena, PutSale, .sale = sale, .precondition = input_precondition(input)),
               on_sale);
}

void delete_sale(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    input_reason(input, OPTIONAL);
    forward_to(input, NULL, PB_NEW(request->arena, DeleteSale, .sale = request->parameter), on_sale);
}

static void show_sale(struct request *request, const struct sale_copy *copy) {
    if (respond_unless_sale(request, copy))
        respond_sale(request, 200, copy->sale);
}

void get_sale(struct request *request) {
    request->is_public = !request->is_staff;
    await_named_sale(request, false, show_sale);
}

static void on_listed(struct request *request, const Answer *answer) {
    if (!respond_unless(request, answer, ANSWER__BODY_SALE_LIST))
        return;
    SaleList *list = PB_NEW(request->arena, SaleList, .next_cursor = answer->sale_list->next_cursor);
    EACH_IN (sale, answer->sale_list, data)
        PB_ADD(request->arena, list, data, sale_to_show(request, sale));
    respond_message(request, 200, list);
}

void list_sales(struct request *request) {
    struct input *input = input_none(request);
    const ListSales *message =
        PB_NEW(request->arena, ListSales, .before = input_cursor(input), .limit = input_limit(input));
    forward_to(input, NULL, message, on_listed);
}
