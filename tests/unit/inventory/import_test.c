#include "services/inventory/rules/stock.h"
#include "tests/support/unit.h"

static Sku *kettle(void) {
    return PB_NEW(test_arena, Sku, .sku = "kettle", .title = "Kettle", .price = 1000, .currency = "EUR");
}

static SkuToImport *with_stock(int64_t stock) {
    return PB_NEW(test_arena, SkuToImport, .terms = kettle(), .stock = stock);
}

UNIT(imported_stock_is_the_total_ever_stocked) {
    const ImportedSku *first = import_plan(test_arena, NULL, with_stock(10));
    ck_assert_int_eq(first->outcome, IMPORTED_SKU__OUTCOME__CREATED);
    ck_assert_int_eq(first->after->available, 10);

    Sku *selling = kettle();
    selling->available = 5;
    selling->reserved = 2;
    selling->sold = 3;
    ck_assert_int_eq(import_plan(test_arena, selling, with_stock(10))->outcome, IMPORTED_SKU__OUTCOME__UNCHANGED);
    const ImportedSku *lowered = import_plan(test_arena, selling, with_stock(5));
    ck_assert_int_eq(lowered->outcome, IMPORTED_SKU__OUTCOME__CHANGED);
    ck_assert_int_eq(lowered->after->available, 0);

    const ImportedSku *too_low = import_plan(test_arena, selling, with_stock(4));
    ck_assert_int_eq(too_low->outcome, IMPORTED_SKU__OUTCOME__REFUSED);
    ck_assert_int_eq(import_refusal(test_arena, too_low)->code, PROBLEM__CODE__INSUFFICIENT_STOCK);
}
END_TEST

UNIT(an_import_keeps_omitted_rules_and_clears_the_others) {
    Sku *current = kettle();
    current->limit_case = SKU__LIMIT_LIMIT_PER_BUYER;
    current->limit_per_buyer = 2;
    current->paused = true;
    sku_derive_on_hand(current);
    SkuToImport *wanted = with_stock(0);
    PB_ADD(test_arena, wanted, omitted, "limit_per_buyer");
    const Sku *after = import_plan(test_arena, current, wanted)->after;
    ck_assert(after->limit_case == SKU__LIMIT_LIMIT_PER_BUYER && after->limit_per_buyer == 2 && !after->paused);

    PB_ADD(test_arena, wanted, omitted, "paused");
    ck_assert_int_eq(import_plan(test_arena, current, wanted)->outcome, IMPORTED_SKU__OUTCOME__UNCHANGED);
}
END_TEST

UNIT(an_import_cannot_start_a_sale_after_the_end_that_it_keeps) {
    Sku *current = kettle();
    current->sale_ends_at = DAYS(1);
    SkuToImport *wanted = with_stock(0);
    wanted->terms->sale_starts_at = DAYS(2);
    PB_ADD(test_arena, wanted, omitted, "sale_ends_at");
    const Problem *refusal = import_refusal(test_arena, import_plan(test_arena, current, wanted));
    ck_assert_int_eq(refusal->code, PROBLEM__CODE__INVALID_REQUEST);
    ck_assert_str_eq(refusal->field, "sale_starts_at");
}
END_TEST
