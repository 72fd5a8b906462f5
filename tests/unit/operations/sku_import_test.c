#include "common/domain/import/catalog.h"
#include "tests/support/unit.h"

#define HEADER "sku,title,price,currency,stock"
#define KETTLE "{'sku':'K-1','title':'Kettle','price':123450,'currency':'EUR','stock':1200}"

static struct catalog_format format = {"UTF-8"};

/* The faults, or else the SKUs as JSON with ' for ", a line each. */
static const char *outcome_of(bytes file) {
    const struct catalog *catalog = catalog_read(test_arena, file, format);
    GString *lines = arena_string(test_arena);
    EACH (fault, catalog->faults)
        g_string_append_printf(lines, "%s\n", *fault);
    for (size_t i = 0; !catalog->fault_count && i < catalog->entries.count; i++) {
        char *json = arena_defer(test_arena, free, json_dumps(catalog->entries.at[i].sku, JSON_COMPACT));
        g_string_append_printf(lines, "%s\n", g_strdelimit(json, "\"", '\''));
    }
    return g_strchomp(lines->str);
}

static void expect(const char *file, const char *pattern) {
    const char *outcome = outcome_of(BYTES(file, strlen(file)));
    ck_assert_msg(g_pattern_match_simple(pattern, outcome), "%.300s\ngave\n%.900s\nand not\n%s", file, outcome,
                  pattern);
}

static void expect_price(const char *cell, const char *currency, const char *part) {
    expect(arena_printf(test_arena, "sku;title;currency;stock;price\nK;T;%s;1;%s", currency, cell),
           arena_printf(test_arena, g_ascii_isdigit(*part) ? "*'price':%s,*" : "Row 2, column price: *%s*", part));
}

static void expect_rule(const char *column, const char *cell, const char *part) {
    expect(arena_printf(test_arena, HEADER ",%s\nK,T,1,EUR,1,\"%s\"", column, cell),
           arena_printf(test_arena, "*%s*%s*", column, part));
}

static void release_zone(void *zone) {
    g_time_zone_unref(zone);
}

static void given_zone(const char *name) {
    format.times.zone = arena_defer(test_arena, release_zone, g_time_zone_new_identifier(name));
    ck_assert_ptr_nonnull(format.times.zone);
}

UNIT(a_file_gives_the_same_skus_however_it_was_saved) {
    const char *files[] = {
        HEADER "\nK-1,Kettle,1234.50,EUR,1200\n",
        "\xEF\xBB\xBF" HEADER "\r\nK-1,Kettle,1234.5,eur,1200",
        HEADER "\rK-1,Kettle,\"€1,234.50\",EUR,\"1,200\"\r",
        "sep=;\r\nSKU;Title;Price;Currency;Stock\r\nK-1;Kettle;1.234,50 €;EUR;1.200\r\n",
        "sep=~\nsku~title~price~currency~stock\nK-1~Kettle~1234.50~EUR~1200",
        "Stock\t\t Price \tNotes\tCURRENCY\tSku\tTitle:\n1 200\t\t1\u202f234,50\t\tEUR\tK-1\u00a0\t Kettle\n",
        "\"Price list, "
        "autumn\";;;;;;\n;;;;;;\nsku;title;price;currency;stock;;\n;;;;;;\nK-1;Kettle;1234,5;EUR;1200,0;;\n",
        HEADER "\n\nK-1,Kettle,EUR 1'234.500,EUR,1200,\n\n" HEADER "\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect(files[i], KETTLE);
}
END_TEST

UNIT(an_absent_column_is_left_out_and_an_empty_cell_is_null) {
    expect(HEADER ",Limit per buyer,paused,PayWindow\nA,T,1,JPY,0,2,YES,\nB,T,1,JPY,0",
           "{*'stock':0,'limit_per_buyer':2,'paused':true,'pay_window':null}\n"
           "{*'stock':0,'limit_per_buyer':null,'paused':null,'pay_window':null}");
}
END_TEST

UNIT(prices_become_exact_minor_units) {
    expect_price("19.99", "USD", "1999");
    expect_price("$.5", "USD", "50");
    expect_price("0.125", "KWD", "125");
    expect_price("¥1,500", "JPY", "1500");
    expect_price("Rs.1,23,456.70", "INR", "12345670");
    expect_price("1.234.567", "EUR", "123456700");
    expect_price("90071992547409.91", "USD", "9007199254740991");
    expect_price("90071992547409.92", "USD", "highest price");
    expect_price("99999999999999999999999", "USD", "highest price");
    expect_price("15.5", "JPY", "more decimals");
    expect_price("-5", "USD", "negative");
    expect_price("(5.00)", "USD", "negative");
    expect_price("$5", "EUR", "not an amount in EUR");
    expect_price("5k", "EUR", "not an amount in EUR");
    expect_price("1.2E+3", "EUR", "scientific");
    expect_price("1,23,4", "EUR", "not a number");
    expect_price("12 50", "EUR", "not a number");
    expect_price("1٢3", "EUR", "not a number");
    expect_price("free", "EUR", "not a number");
}
END_TEST

UNIT(a_mark_before_three_digits_is_never_guessed) {
    expect_price("1.234", "EUR", "--decimal");
    expect_price("1,230", "KWD", "--decimal");
    expect(HEADER "\nA,T,1.230,KWD,1\nB,T,9.99,EUR,1", "*'price':1230,*'price':999,*");
    expect(HEADER "\nA,T,1.230,EUR,1\nB,T,\"9,99\",EUR,1", "*'price':123000,*'price':999,*");
    expect(HEADER "\nA,T,1.230,EUR,1\nB,T,\"9,99\",EUR,1\nC,T,9.99,EUR,1",
           "Row 2, column price: \"1.230\" *--decimal*");
    expect(HEADER "\nA,T,2.000,EUR,1.000\nB,T,9.99,EUR,1", "Row 2, column price: *--decimal*column stock: *--decimal*");
    format.numbers.given = DECIMAL_COMMA;
    expect_price("1.234", "EUR", "123400");
    expect_price("1,230", "KWD", "1230");
    expect_price("9.99", "EUR", "does not use the decimal mark");
}
END_TEST

UNIT(times_are_read_in_the_usual_spellings) {
    given_zone("Europe/Berlin");
    const char *cells[] = {
        "2026-11-27T13:30:00Z",   "2026-11-27 21:30 +08:00", "2026-11-27T08:00:00.000-0530",
        "2026/11/27 21:30 UTC+8", "27.11.2026 14:30",        "11/27/2026 2:30:00 PM",
        "27-Nov-26 14:30",        "2026年11月27日 14:30",    "Friday, November 27th, 2026 at 2:30pm"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        expect_rule("sale_starts_at", cells[i], "'2026-11-27T13:30:00.000Z'");
    expect_rule("sale_starts_at", "2026-07-01", "'2026-06-30T22:00:00.000Z'");
    expect_rule("sale_starts_at", "2026-07-01 12:00 am UTC", "'2026-07-01T00:00:00.000Z'");
}
END_TEST

UNIT(an_unclear_time_is_never_guessed) {
    expect_rule("sale_starts_at", "2026-11-27 09:00", "--timezone");
    given_zone("Europe/Berlin");
    expect_rule("sale_starts_at", "01/02/2026 09:00", "--date-order");
    expect_rule("sale_starts_at", "27/11/26 09:00", "--date-order");
    expect_rule("sale_starts_at", "2026-02-30 09:00", "not a day");
    expect_rule("sale_starts_at", "2026-02-03 25:00", "not a time of day");
    expect_rule("sale_starts_at", "2026-03-29 02:30", "clocks change");
    expect_rule("sale_starts_at", "2026-10-25 02:30", "clocks change");
    expect_rule("sale_starts_at", "2026-11-27 09:00 CST", "not a date and time");
    expect_rule("sale_starts_at", "46353.375", "not a date and time");
    expect_rule("sale_ends_at", "2026-11-27", "start or the end");
    expect(HEADER ",sale_starts_at,sale_ends_at\nK,T,1,EUR,1,01/02/2026 9:00,13/02/2026 9:00", "*2026-02-01T08:00*");
    expect(HEADER ",sale_starts_at,sale_ends_at\nK,T,1,EUR,1,2026-02-02,2026-02-01 9:00", "*not after sale_starts_at*");
    format.times.given = MONTH_FIRST;
    expect_rule("sale_starts_at", "01/02/2026 09:00", "'2026-01-02T08:00");
    expect_rule("sale_starts_at", "2026-02-01 09:00", "'2026-02-01T08:00");
    expect_rule("sale_starts_at", "13/02/2026 09:00", "not a date in the order");
}
END_TEST

UNIT(sale_rules_are_read_as_people_type_them) {
    expect_rule("pay_window", "15 Minutes", "'15m'");
    expect_rule("pay_window", "1h 30m", "'90m'");
    expect_rule("pay_window", "500ms", "'500ms'");
    expect_rule("pay_window", "0:15:00", "'15m'");
    expect_rule("pay_window", "15", "with a unit");
    expect_rule("pay_window", "1:30", "with a unit");
    expect_rule("pay_window", "31d", "from 100ms to 30d");
    expect_rule("paused", "WAHR", ":true");
    expect_rule("paused", "0", ":false");
    expect_rule("paused", "maybe", "yes or no");
    expect_rule("limit_per_buyer", "0", "empty for no limit");
    expect_rule("limit_per_buyer", "1.5", "whole number");
}
END_TEST

UNIT(every_fault_is_listed_with_its_row_and_column) {
    expect("Autumn\r\n\r\n" HEADER "\r\n"
           "1.2E+11,T,1,EUR,1\r\n"
           "A,\"two\r\nlines\",1,Euro,-1\r\n"
           "\r\n"
           "A,#REF!,,EUR,many\r\n"
           "\"B,C\",T,1,EUR,1\r\n",
           "Row 4, column sku: \"1.2E+11\" is a long number *\n"
           "Row 5, column title: \"two\\x0d\\x0alines\" has a line break *\n"
           "Row 5, column currency: \"Euro\" is not an ISO 4217 code *\n"
           "Row 5, column stock: \"-1\" must not be negative.\n"
           "Row 7, column sku: \"A\" is also in row 5. *\n"
           "Row 7, column title: \"#REF!\" is the error of a formula. *\n"
           "Row 7, column price: the cell is empty*\n"
           "Row 7, column stock: \"many\" is not a number.\n"
           "Row 8, column sku: \"B,C\" has a comma*");
    expect(arena_printf(test_arena, HEADER "\n%065d,T,1,EUR,1", 1), "Row 2, column sku: * longer than 64 characters.");
}
END_TEST

UNIT(a_barcode_that_was_formatted_as_a_number_is_no_sku) {
    const char *damaged[] = {"4,00638E+12", "4006381333931.0", "4.006.381.333.931", "4\u00a0006 381 333 931"};
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++)
        expect(arena_printf(test_arena, HEADER "\n\"%s\",T,1,EUR,1", damaged[i]), "Row 2, column sku: *as text*");
    expect(HEADER "\n00123,T,1,EUR,1\n302.758.750,T,1,EUR,1\n1E5,T,1,EUR,1", "*'00123'*'302.758.750'*'1E5'*");
}
END_TEST

UNIT(cells_that_slipped_into_other_columns_are_noticed) {
    expect("sku,title,currency,price,stock\nA,T,EUR,12,50,5", "Row 2 has more cells*");
    expect("sku,title,currency,price,stock,notes\nA,T,EUR,9,5,\nB,T,EUR,12,50,5,", "Row 3 has more cells*");
    expect(HEADER ",notes\nA,T,1,EUR,1,\"open\nB,T,1,EUR,1,", "Row 2, cell 6 has a stray or unclosed quote*");
}
END_TEST

UNIT(a_sku_that_was_sorted_above_the_header_is_not_taken_for_a_title) {
    expect("A-1,Mug,5,EUR,1\n" HEADER "\nT-1,Tray,9,EUR,1",
           "Row 1 looks like a SKU, but is above the header in row 2*");
    expect("Prices,all,in,EUR\n" HEADER "\nK-1,Kettle,1234.50,EUR,1200", KETTLE);
}

UNIT(a_faulty_header_is_explained) {
    expect("", "The file is empty.*");
    expect("A,T,1,EUR,1", "The file has no header.*");
    expect(HEADER "\n,,,\n", "The file has no rows below its header.");
    expect("sku;title;price\nA;T;1", "Row 1, the header: The column currency is missing. The column stock is missing.");
    expect(HEADER ",Price\n", "Row 1 names the column price twice.*");
    expect(HEADER ",puased\n", "*Rename the column \"puased\" to paused*");
    expect(HEADER ",Limit\n", "*\"Limit\" to limit_per_buyer*");
    expect(HEADER ",Sale end date\n", "*\"Sale end date\" to sale_ends_at*");
    expect(HEADER ",Sales,Colour,Price before\nK-1,Kettle,1234.50,EUR,1200,3,red,9", KETTLE);
}
END_TEST

UNIT(other_character_sets_need_the_encoding_option) {
    const char *file = HEADER "\nA,T,1,EUR,1\nB,Caf\xE9,1,EUR,1";
    expect(file, "Line 3 is not UTF-8 text.*--encoding*");
    expect(HEADER "\nA,T,1,EUR,1\xC3", "Line 2 is not UTF-8 text.*");
    ck_assert(g_str_has_prefix(outcome_of(BYTES("a\nb\0c", 5)), "Line 2 is not UTF-8"));
    expect("PK\3\4\x14", "This is a workbook*");
    format.encoding = "windows-1252";
    expect(file, "*'title':'Café'*");
    format.encoding = "no-such-set";
    expect(file, "The --encoding \"no-such-set\" is not known*");
}
END_TEST

UNIT(files_and_lists_of_faults_are_bounded) {
    GString *file = g_string_append(arena_string(test_arena), HEADER "\n");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(file, "K%d,T,free,EUR,1\n", i);
    const struct catalog *catalog = catalog_read(test_arena, BYTES(file->str, file->len), format);
    ck_assert_uint_eq(catalog->fault_count, 300);
    ck_assert_uint_eq(catalog->faults.count, MAX_FAULTS_LISTED);

    for (int i = 300; i < MAX_SHEET_ROWS; i++)
        g_string_append(file, "K\n");
    expect(file->str, "Row 50001 passes the limit*");
    expect(arena_printf(test_arena, "%*s", MAX_SHEET_BYTES + 1, ""), "The file is larger than 16 MiB.*");
}
END_TEST

UNIT(a_shopify_export_gives_a_sku_for_each_variant) {
    format.currency = "EUR";
    expect("Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Variant "
           "Inventory Qty,Variant Price,Variant Compare At Price,Image Src,Price / International\n"
           "apron,Linen apron,\"<p>Washed, soft.</p>\",North,Size,S,Colour,Blue,AP-S,12,24.50,30.00,front.jpg,29.00\n"
           "apron,,,,,L,,Blue,'0012345,,1026.00,,,\n"
           "apron,,,,,,,,,,,,back.jpg,\n"
           "whisk,Whisk,,North,Title,Default Title,,,WH-1,7,9.90,,,\n",
           "{'sku':'AP-S','title':'Linen apron - S / Blue','price':2450,*'on_hand':12*\n"
           "{'sku':'0012345','title':'Linen apron - L / Blue','price':102600,*'on_hand':null*\n"
           "{'sku':'WH-1','title':'Whisk','price':990,*'on_hand':7*");
}
END_TEST

UNIT(a_woocommerce_export_gives_no_sku_for_a_parent) {
    format.currency = "EUR";
    expect("ID,Type,SKU,Name,Published,In stock?,Stock,Sale price,Regular price,Parent\n"
           "10,variable,AP,Linen apron,1,1,,,,\n"
           "11,variation,AP-S,\"Linen apron - S, Blue\",1,1,12,19.00,24.50,AP\n"
           "12,simple,WH-1,Whisk,1,1,,,9.90,\n"
           "13,simple,,Gift wrap,1,1,,,2.00,\n",
           "{'sku':'AP-S','title':'Linen apron - S, Blue','price':2450,*'on_hand':12*\n"
           "{'sku':'WH-1','title':'Whisk','price':990,*'on_hand':null*");
}
END_TEST

UNIT(a_magento_export_gives_no_sku_for_a_translation) {
    format.currency = "EUR";
    expect("sku,store_view_code,attribute_set_code,product_type,name,price,special_price,qty,is_in_stock\n"
           "AP,,Default,configurable,Linen apron,,,0.0000,1\n"
           "AP-S,,Default,simple,Linen apron S,24.500000,,12.0000,1\n"
           "AP-S,german,Default,simple,Leinenschürze S,,,,\n"
           "WH-1,,Default,simple,Whisk,9.900000,,7.0000,1\n",
           "{'sku':'AP-S','title':'Linen apron S','price':2450,*'on_hand':12*\n"
           "{'sku':'WH-1','title':'Whisk','price':990,*'on_hand':7*");
}
END_TEST

UNIT(an_export_without_a_currency_asks_for_one) {
    expect("Handle,Title,Variant SKU,Variant Price\nwhisk,Whisk,WH-1,9.90", "*--currency*");
}
END_TEST

UNIT(a_column_can_be_named) {
    format.columns[0] = (struct column_name){"price", "Retail"};
    expect("sku,title,Retail,currency,stock\nK-1,Kettle,1234.50,EUR,1200", KETTLE);
}
END_TEST

UNIT(a_row_of_totals_is_named_as_such_and_the_last_day_of_9999_is_a_day) {
    expect(HEADER "\nK-1,Kettle,1234.50,EUR,1200\nTotal,,,,1200", "Row 3*totals*");
    expect_rule("sale_ends_at", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59");
}
END_TEST
