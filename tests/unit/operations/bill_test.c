#include "common/domain/import/sheet.h"
#include "tests/support/unit.h"
#include "tools/operations/reconcile/bill/bill.h"

#include <inttypes.h>
#include <string.h>

#define GENERIC "type,payment_id,refund_id,reference,amount,currency,at\n"
#define STRIPE "created,reporting_category,payment_intent_id,customer_facing_amount,customer_facing_currency\n"
#define ALIPAY_ID "2026030122001412345678901234"
#define WECHAT_ID "4200001234202603011234567891"
#define CHINESE_ROWS(id) "charge P1_1  " id " 125050 CNY 02-28T16:00\nrefund P1_1 R1_1 " id " 1000 CNY 03-01T13:20\n"

static const struct {
    const char *kind, *file, *rows;
} samples[] = {
    {"generic", "generic.csv",
     "charge P1_1  ch_81 1230 KWD 03-01T08:30\nrefund P1_1 R1_1 ch_81 230 KWD 03-01T09:00\n"
     "bounce P1_1 R1_1 ch_81 230 KWD 03-01T19:00\ncharge P2_1  ch_82 125050 USD 03-01T23:59\n"},
    {"stripe", "stripe.csv",
     "charge   pi_1 125050 USD 03-01T07:00\nrefund   pi_1 1000 USD 03-01T13:20\ncharge   pi_2 800 JPY 03-01T18:00\n"},
    {"stripe", "stripe.json", "refund  R1_1 pi_1 1000 USD 03-01T13:20\ncharge P1_1  pi_1 500 ISK 03-01T07:00\n"},
    {"alipay", "alipay.zip", CHINESE_ROWS(ALIPAY_ID)},
    {"alipay", "alipay.csv", CHINESE_ROWS(ALIPAY_ID)},
    {"wechat", "wechat.csv", CHINESE_ROWS(WECHAT_ID)},
};
enum { GENERIC_CSV, STRIPE_CSV, STRIPE_JSON, ALIPAY_ZIP, ALIPAY_CSV, WECHAT_CSV };

static const char *given_date = "2026-03-01";
static unsigned given_mark;

static void write_row(const struct bill_row *row, void *rows) {
    const char *const movements[] = {"charge", "refund", "bounce"};
    g_string_append_printf(rows, "%s %s %s %s %" PRId64 " %s %.11s\n", movements[row->movement], row->payment_id,
                           row->refund_id, row->reference, row->amount, row->currency, time_format(row->at).text + 5);
}

/* The rows, or else the complaint. */
static const char *outcome_of(const char *kind, const char *contents, size_t size) {
    GString *rows = arena_string(test_arena);
    struct bill bill = {bill_format_of(kind), 0, given_mark, write_row, rows};
    if (given_date)
        ck_assert(time_parse(arena_printf(test_arena, "%sT00:00:00+0%d:00", given_date, bill.format->utc_offset_hours),
                             &bill.day));
    FILE *file = tmpfile();
    ck_assert(file && fwrite(contents, 1, size, file) == size);
    struct error err;
    const bool is_read = bill_read(&bill, file, &err);
    (void)fclose(file);
    return is_read ? rows->str : arena_text(test_arena, err.message);
}

static void expect_of(const char *kind, const GString *file, const char *pattern) {
    const char *outcome = outcome_of(kind, file->str, file->len);
    ck_assert_msg(g_pattern_match_simple(pattern, outcome), "%.1500s\ngave\n%.900s\nand not\n%s", file->str, outcome,
                  pattern);
}

static void expect(const char *kind, const char *text, const char *pattern) {
    expect_of(kind, g_string_append(arena_string(test_arena), text), pattern);
}

/* With each text of the list replaced by the one after it. */
#define SAMPLE(number, ...) sample(number, (const char *const[]){__VA_OPT__(__VA_ARGS__, ) NULL})
static GString *sample(size_t number, const char *const *edits) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents(arena_printf(test_arena, SAMPLE_BILLS "/%s", samples[number].file), &contents, &size,
                                  NULL));
    GString *file = g_string_append_len(arena_string(test_arena), contents, (gssize)size);
    for (; *edits; edits += 2)
        ck_assert_msg(g_string_replace(file, edits[0], edits[1], 0) > 0, "the sample has no %s", edits[0]);
    return file;
}

#define EXPECT_SAME(number, ...) expect_of(samples[number].kind, SAMPLE(number, __VA_ARGS__), samples[number].rows)
#define EXPECT_REFUSED(number, pattern, ...) expect_of(samples[number].kind, SAMPLE(number, __VA_ARGS__), pattern)

static GString *encoded(const GString *text, const char *charset) {
    gsize size = 0;
    g_autofree char *converted = g_convert(text->str, (gssize)text->len, charset, "UTF-8", NULL, &size, NULL);
    return g_string_append_len(arena_string(test_arena), converted, (gssize)size);
}

UNIT(each_bill_is_read_as_delivered_with_or_without_its_date) {
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(samples); i++) {
        given_date = i % 2 ? NULL : "2026-03-01";
        EXPECT_SAME(i / 2);
    }
}

UNIT(a_bill_gives_the_same_rows_however_it_was_saved_again) {
    EXPECT_SAME(GENERIC_CSV, ",", ";", "type;payment_id", "Bill of March;;\r\n\r\nTYPE;Payment ID", "charge", "Charge");
    EXPECT_SAME(GENERIC_CSV, ",", "\t", "\r\n", "\r\t\t\r", "125050", "125,050", "\t4\t", "\t4.0\t");
    EXPECT_SAME(GENERIC_CSV, "2026-03-01T", "1/3/26 ", ":00.000Z", "", ".000Z", "", "end,,,,4,,\r\n",
                "end,,,,4\nChecked.");
    EXPECT_SAME(GENERIC_CSV, "2026-03-01T", "3/1/2026 ", ".000Z", "", "ch_81", "\"=\"\"ch_81\"\"\"", "P2_1", "'P2_1");
    EXPECT_SAME(STRIPE_CSV, "\"", "", ",", ";", ".50", ",5", "-10.00", "(10)", "2026-03-01", "01.03.2026");
    EXPECT_SAME(STRIPE_CSV, "1250.50", "$1,250.50", "-10.00", "10", "created", "created_utc");
    EXPECT_SAME(ALIPAY_CSV, "\t", "", "1250.50", "1250.5", "-10.00", "-10", "2026-03-01 ", "2026/3/1 ", "（元）",
                "(元)", "笔，", "笔,", "24\" 水壶", "\"24\"\" 水壶\"");
    EXPECT_SAME(WECHAT_CSV, ",`", ";`", ",", ";", "`2;", "`2.0;", "\r\n", "\n;;;\n");
    EXPECT_SAME(WECHAT_CSV, "`水壶,\"大号\" 2L", "\"`水壶,\"\"大号\"\" 2L\"");
    EXPECT_SAME(WECHAT_CSV, ",\"大号\"", "", "`", "");
    expect_of("alipay", encoded(SAMPLE(ALIPAY_CSV), "GB18030"), samples[ALIPAY_CSV].rows);
    expect_of("wechat", encoded(SAMPLE(WECHAT_CSV, "\uFEFF", ""), "GB18030"), samples[WECHAT_CSV].rows);
    expect_of("generic", encoded(SAMPLE(GENERIC_CSV, ",", "\t"), "UTF-16"), samples[GENERIC_CSV].rows);
}

UNIT(characters_and_rows_may_lie_across_the_ends_of_buffers) {
    GString *file = g_string_append(arena_string(test_arena),
                                    "业务类型,支付宝交易号,商户订单号,完成时间,订单金额,退款批次号/请求号,备注\n");
    GString *rows = arena_string(test_arena);
    for (int i = 1; i <= 5000; i++) {
        g_string_append_printf(file, "交易,T%d,P%d,2026-03-01 08:00:00,%d,,\"𠮷野家的\r\n很长很长很长的备注\"\r\n", i,
                               i, i);
        g_string_append_printf(rows, "charge P%d  T%d %d00 CNY 03-01T00:00\n", i, i, i);
    }
    g_string_append(file, "#交易合计：5000笔\r\n");
    const char *const charsets[] = {"UTF-8", "GB18030", "UTF-16"};
    for (size_t i = 0; i < G_N_ELEMENTS(charsets); i++)
        expect_of("alipay", encoded(file, charsets[i]), rows->str);
}

/* Stripe's report has no total, so a cut between its rows cannot be seen. */
UNIT(a_bill_that_is_cut_anywhere_is_refused_or_has_lost_no_row) {
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        const GString *file = SAMPLE(i);
        const char *last_name = strstr(file->str, i == GENERIC_CSV ? ",at" : i == STRIPE_CSV ? "\n" : "申请退款金额");
        last_name = i == ALIPAY_CSV ? strstr(file->str, "请求号") : last_name;
        for (size_t size = last_name ? (size_t)(strchr(last_name, '\n') - file->str) : 4; size < file->len; size++) {
            const char *outcome = outcome_of(samples[i].kind, file->str, size);
            const bool is_between_rows = i == STRIPE_CSV && memchr(file->str + size - 1, '\n', 3);
            ck_assert_msg(is_between_rows || strstr(outcome, "truncated") || strcmp(outcome, samples[i].rows) == 0,
                          "%s, cut to %zu bytes, gave %s", samples[i].file, size, outcome);
        }
    }
}

UNIT(a_row_that_is_missing_from_the_middle_shows_in_the_count) {
    EXPECT_REFUSED(GENERIC_CSV, "*truncated*counts 4 rows, but it has 3.",
                   "bounce,P1_1,R1_1,ch_81,230,KWD,2026-03-01T19:00:00.000Z", "");
    EXPECT_REFUSED(ALIPAY_CSV, "*counts 3 rows, but it has 2.", "退款合计：1笔", "退款合计：2笔");
    EXPECT_REFUSED(WECHAT_CSV, "*counts 3 rows, but it has 2.", "`2,", "`3,");
    GString *zip = SAMPLE(ALIPAY_ZIP);
    zip->str[zip->len / 2] ^= 1;
    expect_of("alipay", zip, "The ZIP is damaged*");
}

UNIT(ids_that_a_spreadsheet_has_rounded_are_refused) {
    const char *const rounded[] = {"2.02603E+27", "\"2,02603E+27\"", "2.026030122001412e27", "2E+27",
                                   "2026030122001410000000000000"};
    for (size_t i = 0; i < G_N_ELEMENTS(rounded); i++)
        EXPECT_REFUSED(ALIPAY_CSV, "Row 6, column 支付宝交易号: * a spreadsheet has rounded.*", ALIPAY_ID, rounded[i]);
    EXPECT_REFUSED(GENERIC_CSV, "A spreadsheet has rounded the ids in the column reference.*", "ch_81",
                   "123456789012345000", "ch_82", "123456789012346000");
    EXPECT_REFUSED(GENERIC_CSV, "charge P1_1  123456789012345000 *", "ch_81", "123456789012345000", "ch_82",
                   "123456789012346001");
    EXPECT_REFUSED(GENERIC_CSV, "charge P1_1  12e45 *", "ch_81", "12e45");
}

UNIT(what_could_be_read_two_ways_is_refused_until_an_option_decides) {
    const char *dinars =
        "created;reporting_category;payment_intent_id;customer_facing_amount;customer_facing_currency\n"
        "1/3/2026 10:00;charge;pi_1;1,230;kwd\n";
    expect("stripe", dinars, "Row 2, column customer_facing_amount: \"1,230\" *--decimal*");
    given_mark = DECIMAL_COMMA;
    expect("stripe", dinars, "charge   pi_1 1230 KWD 03-01T10:00\n");
    given_date = NULL;
    expect("stripe", dinars, "Row 2, column created: *--date.");
    given_mark = 0;
    expect("stripe", STRIPE "2026-03-01 10:00:00,charge,pi_1,1.230,kwd\n", "charge   pi_1 1230 KWD *");
}

UNIT(a_faulty_bill_is_refused_with_the_row_and_the_cause) {
    EXPECT_REFUSED(GENERIC_CSV, "Row 5 is of 2026-03-02, not of 2026-03-01.*", "03-01T23:59", "03-02T00:05");
    EXPECT_REFUSED(GENERIC_CSV, "Row 4, column type: \"payout\" *", "bounce", "payout");
    EXPECT_REFUSED(GENERIC_CSV, "Row 2, column amount: \"12.30\" must be a whole number*", "1230", "12.30");
    EXPECT_REFUSED(GENERIC_CSV, "Row 2, column amount: \"-1230\" must not be negative.", "1230", "-1230");
    EXPECT_REFUSED(GENERIC_CSV, "Row 5, column currency: \"$\" *", "USD", "$");
    EXPECT_REFUSED(GENERIC_CSV, "Row 2, column at: \"46082.35\" is not a date and time.", "2026-03-01T08:30:00.000Z",
                   "46082.35");
    EXPECT_REFUSED(GENERIC_CSV, "Row 5 lacks the payment id.", "P2_1", "");
    EXPECT_REFUSED(GENERIC_CSV, "Row 5 has ids with a control character*", "P2_1", "P\x1b[2J");
    EXPECT_REFUSED(GENERIC_CSV, "Row 5 is not UTF-8 text*", "P2_1", "P\xe9");
    EXPECT_REFUSED(GENERIC_CSV, "Row 1 names the column \"amount\" twice.", ",at", ",at,Amount");
    EXPECT_REFUSED(STRIPE_CSV, "*columns of stripe bills: customer_facing_amount, customer_facing_currency.",
                   "customer_facing", "x");
    EXPECT_REFUSED(STRIPE_JSON, "Row 1 has no source*expand*", "\"source\": {\"id\": \"re_1\"",
                   "\"other\": {\"id\": \"re_1\"");
    EXPECT_REFUSED(STRIPE_JSON, "Something follows page 1*", "true", "false");
    EXPECT_REFUSED(ALIPAY_CSV, "Row 6, column 订单金额（元）: *", "24\" 水壶", "水壶,大号");
    expect_of("wechat", SAMPLE(ALIPAY_ZIP), "No file in the ZIP has the columns of wechat bills.");
    expect("generic", "", "The file is empty.");
    expect("generic", arena_printf(test_arena, GENERIC "charge,\"%0100000d", 1), "Row 2 passes the limit of 64 KiB*");
}
