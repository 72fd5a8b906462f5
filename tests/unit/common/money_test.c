#include "common/domain/limits.h"
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "tests/support/unit.h"

#define LINE(...) PB_NEW(test_arena, Line, __VA_ARGS__)

static const char *shown(int64_t amount, const char *currency) {
    return arena_text(test_arena, money_format(amount, currency).text);
}

UNIT(sums_and_products_stop_at_the_largest_exact_json_number) {
    int64_t result = 0;
    ck_assert(money_add(MONEY_MAX - 1, 1, &result) && result == 9007199254740991);
    ck_assert(!money_add(MONEY_MAX, 1, &result) && !money_add(5, -1, &result));
    ck_assert(!money_add(INT64_MAX, INT64_MAX, &result));
    ck_assert(money_multiply(MONEY_MAX, 1, &result) && money_multiply(MONEY_MAX, 0, &result) && result == 0);
    ck_assert(!money_multiply(MONEY_MAX / 2 + 1, 2, &result) && !money_multiply(0, -1, &result));
    ck_assert_msg(!money_multiply(INT64_C(1) << 52, 4096, &result), "2^64 wrapped round to 0");
}
END_TEST

UNIT(a_share_rounds_down_and_is_exact_for_the_largest_amounts) {
    ck_assert_int_eq(money_share(100, 2, 3), 66);
    ck_assert_int_eq(money_share(0, 0, 0), 0);
    ck_assert_int_eq(money_share(MONEY_MAX - 1, MONEY_MAX - 1, MONEY_MAX), MONEY_MAX - 2);
}
END_TEST

UNIT(an_amount_is_shown_with_the_decimals_of_its_currency) {
    ck_assert_str_eq(shown(500, "JPY"), "500");
    ck_assert_str_eq(shown(5, "USD"), "0.05");
    ck_assert_str_eq(shown(1230, "KWD"), "1.230");
    ck_assert_str_eq(shown(0, "CLF"), "0.0000");
    ck_assert_str_eq(shown(MONEY_MAX, "EUR"), "90071992547409.91");
}
END_TEST

UNIT(only_an_iso_code_is_a_currency) {
    const char *const unfit[] = {"", "US", "usd", "USDX", "USD ", "D U", "XXX", "BTC"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(currency_decimals(unfit[i]) == -1, "accepted \"%s\"", unfit[i]);
}
END_TEST

UNIT(sound_lines_are_few_distinct_and_in_range) {
    Line *lines[MAX_LINES + 1];
    for (int i = 0; i <= MAX_LINES; i++)
        lines[i] = LINE(.sku = arena_printf(test_arena, "%d", i), .quantity = MAX_QUANTITY, .restocked = MAX_QUANTITY);
    ck_assert(lines_are_valid(lines, MAX_LINES) && !lines_are_valid(lines, MAX_LINES + 1) &&
              !lines_are_valid(lines, 0));
    Line *const unfit[] = {LINE(.sku = "0", .quantity = 1), LINE(.quantity = 0), LINE(.quantity = MAX_QUANTITY + 1),
                           LINE(.quantity = 1, .restocked = 2), LINE(.quantity = 1, .restocked = -1)};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(!lines_are_valid((Line *[]){lines[0], unfit[i]}, 2), "accepted line %zu", i);
}
END_TEST

UNIT(a_subtotal_is_checked_across_its_lines) {
    Line *lines[] = {LINE(.unit_price = MONEY_MAX - 6, .quantity = 1), LINE(.unit_price = 2, .quantity = 3)};
    int64_t subtotal = 0;
    ck_assert(lines_subtotal(lines, 2, &subtotal) && subtotal == MONEY_MAX);
    lines[1]->quantity++;
    ck_assert(!lines_subtotal(lines, 2, &subtotal));
}
END_TEST
