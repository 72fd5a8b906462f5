#include "tools/operations/import/catalog.h"

#include "common/domain/limits.h"
#include "common/domain/money.h"

#include <string.h>

struct reader {
    struct arena *arena;
    struct catalog *catalog;
    const struct header *header;
    struct catalog_format format;
    GHashTable *row_by_sku;
    size_t narrowest_row;
};

/* One row's values, as far as they have been read. */
struct values {
    const char *currency; /* NULL unless the row has a known one */
    int64_t starts_at;
    json_t *last;
};

void catalog_add_fault(struct catalog *catalog, const char *format, ...) {
    if (++catalog->fault_count > MAX_FAULTS_LISTED)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_defer(catalog->arena, g_free, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    LIST_ADD(catalog->arena, catalog->faults, fault);
}

static const char *check_text(struct arena *arena, const char *cell, int max_length) {
    static const char *const formula_errors[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", NULL};
    if (g_strv_contains(formula_errors, cell))
        return "is the error of a formula. Repair it in the spreadsheet";
    if (g_utf8_strlen(cell, -1) > max_length)
        return arena_printf(arena, "is longer than %d characters", max_length);
    for (; *cell; cell = g_utf8_next_char(cell))
        if (g_unichar_iscntrl(g_utf8_get_char(cell)))
            return "has a line break or another control character. Remove it";
    return NULL;
}

/* A barcode that has become 4.00638E+12, 4006381333931.0 or 4.006.381.333.931. */
static bool looks_formatted(const char *sku) {
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^(\\d([.,]\\d+)?[Ee]\\+\\d+|\\d{5,}[.,]0+|[1-9]\\d{0,2}([.,'\\p{Zs}]\\d{3}){3,})$", 0, 0,
                              NULL);
    return g_regex_match(pattern, sku, 0, NULL);
}

static const char *check_sku(const struct reader *reader, const struct sheet_row *row, const char *cell) {
    if (looks_formatted(cell))
        return "is a long number that the spreadsheet has reformatted. Format the column as text, and enter it again";
    if (strchr(cell, ','))
        return "has a comma, which a SKU may not have";
    const struct sheet_row *earlier = g_hash_table_lookup(reader->row_by_sku, cell);
    if (earlier)
        return arena_printf(reader->arena, "is also in row %zu. Keep one of the two", earlier->number);
    g_hash_table_insert(reader->row_by_sku, (char *)cell, (void *)row);
    return check_text(reader->arena, cell, MAX_SKU_LENGTH);
}

/* Excel writes TRUE and FALSE in the language it runs in. */
static const char *read_switch(const char *cell, bool *is_on) {
    static const char *const on[] = {"true", "yes",  "y",         "t",          "1",  "on",  "x",  "wahr", "vrai",
                                     "vero", "waar", "verdadero", "verdadeiro", "ja", "oui", "sí", "是",   NULL};
    static const char *const off[] = {"false", "no",     "n",    "f",   "0",   "off", "falsch", "faux",
                                      "falso", "onwaar", "nein", "nee", "non", "否",  NULL};
    g_autofree char *word = g_utf8_strdown(cell, -1);
    *is_on = g_strv_contains(on, word);
    return *is_on || g_strv_contains(off, word) ? NULL : "must be yes or no";
}

/* Sets values->last to what the API takes for a cell that is not empty. Returns the complaint, if there is one. */
static const char *read_cell(const struct reader *reader, const struct sheet_row *row, enum column column,
                             struct values *values) {
    const char *cell = header_cell(reader->header, row, column), *complaint = NULL;
    const struct number_style *numbers = &reader->format.numbers;
    int64_t number = 0;
    bool is_on = false;
    switch (column) {
    case COLUMN_SKU:
        values->last = json_string(cell);
        return check_sku(reader, row, cell);
    case COLUMN_TITLE:
    case COLUMN_SELLER:
        values->last = json_string(cell);
        return check_text(reader->arena, cell, column == COLUMN_TITLE ? MAX_TITLE_LENGTH : MAX_NAME_LENGTH);
    case COLUMN_CURRENCY:
        values->last = json_string(values->currency);
        return values->currency ? NULL : "is not an ISO 4217 code such as USD, EUR or CNY";
    case COLUMN_PRICE:
        complaint = values->currency ? read_price(reader->arena, numbers, cell, values->currency, &number) : NULL;
        values->last = json_integer(number);
        return complaint;
    case COLUMN_STOCK:
        complaint = read_count(reader->arena, numbers, cell, 0, MAX_STOCK, &number);
        values->last = json_integer(number);
        return complaint;
    case COLUMN_LIMIT_PER_BUYER:
        complaint = read_count(reader->arena, numbers, cell, 1, MAX_STOCK, &number);
        values->last = json_integer(number);
        return strcmp(cell, "0") == 0 ? "would let nobody buy. Leave the cell empty for no limit" : complaint;
    case COLUMN_SALE_STARTS_AT:
        complaint = read_time(&reader->format.times, cell, false, &number);
        values->starts_at = complaint ? 0 : number;
        values->last = json_string(time_format(number).text);
        return complaint;
    case COLUMN_SALE_ENDS_AT:
        complaint = read_time(&reader->format.times, cell, true, &number);
        values->last = json_string(time_format(number).text);
        return !complaint && number <= values->starts_at ? "is not after sale_starts_at" : complaint;
    case COLUMN_PAY_WINDOW:
        complaint = read_duration(cell, &number);
        values->last = json_string(duration_format(number).text);
        if (!complaint && (number < MIN_PAY_WINDOW || number > MAX_PAY_WINDOW))
            return arena_printf(reader->arena, "must be from %s to %s", duration_format(MIN_PAY_WINDOW).text,
                                duration_format(MAX_PAY_WINDOW).text);
        return complaint;
    default:
        complaint = read_switch(cell, &is_on);
        values->last = json_boolean(is_on);
        return complaint;
    }
}

static void release_json(void *json) {
    json_decref(json);
}

static void read_row(const struct reader *reader, const struct sheet_row *row) {
    /* An unquoted delimiter moves the later cells into columns where they may well look right. */
    if (row->cells.count > reader->header->row->cells.count ||
        row->width > MAX(reader->header->row->width, reader->narrowest_row)) {
        catalog_add_fault(reader->catalog,
                          "Row %zu has more cells than the header has names. Put quotes around a cell that contains "
                          "the delimiter, or give the last column a name.",
                          row->number);
        return;
    }
    g_autofree char *currency = g_ascii_strup(header_cell(reader->header, row, COLUMN_CURRENCY), -1);
    struct values values = {currency_decimals(currency) >= 0 ? currency : NULL};
    json_t *sku = arena_defer(reader->arena, release_json, json_object());
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        const char *cell = header_cell(reader->header, row, column);
        values.last = json_null();
        const char *complaint = *cell ? read_cell(reader, row, column, &values) : NULL;
        if (reader->header->has[column])
            json_object_set_new(sku, column_names[column], values.last);
        if (complaint)
            catalog_add_fault(reader->catalog, "Row %zu, column %s: %s %s.", row->number, column_names[column],
                              text_quoted(reader->arena, cell), complaint);
        else if (!*cell && column < FIRST_OPTIONAL_COLUMN)
            catalog_add_fault(reader->catalog, "Row %zu, column %s: the cell is empty, and every SKU needs one.",
                              row->number, column_names[column]);
    }
    LIST_ADD(reader->arena, reader->catalog->entries, (struct catalog_entry){row->number, sku});
}

/* Sheets that were pasted together repeat their header. */
static bool is_data(const struct header *header, const struct sheet_row *row) {
    bool differs = false;
    for (size_t i = 0; i < MAX(row->cells.count, header->row->cells.count); i++)
        differs |= strcmp(sheet_cell(row, i), sheet_cell(header->row, i)) != 0;
    return row > header->row && differs;
}

/* Sorting a sheet with its header leaves SKUs where only titles may be. */
static void check_title_row(const struct reader *reader, const struct sheet_row *row) {
    g_autofree char *currency = g_ascii_strup(header_cell(reader->header, row, COLUMN_CURRENCY), -1);
    if (currency_decimals(currency) >= 0 && *header_cell(reader->header, row, COLUMN_SKU) &&
        strpbrk(header_cell(reader->header, row, COLUMN_PRICE), G_CSET_DIGITS))
        catalog_add_fault(reader->catalog,
                          "Row %zu looks like a SKU, but is above the header in row %zu. Move the header to the top.",
                          row->number, reader->header->row->number);
}

static void observe_row(struct reader *reader, const struct sheet_row *row) {
    reader->narrowest_row = MIN(reader->narrowest_row, row->width);
    number_style_observe(&reader->format.numbers, header_cell(reader->header, row, COLUMN_PRICE));
    number_style_observe(&reader->format.numbers, header_cell(reader->header, row, COLUMN_STOCK));
    time_style_observe(&reader->format.times, header_cell(reader->header, row, COLUMN_SALE_STARTS_AT));
    time_style_observe(&reader->format.times, header_cell(reader->header, row, COLUMN_SALE_ENDS_AT));
}

struct catalog *catalog_read(struct arena *arena, bytes file, struct catalog_format format) {
    struct catalog *catalog = ARENA_NEW(arena, struct catalog, arena);
    if (file.len > MAX_SHEET_BYTES) {
        catalog_add_fault(catalog, "The file is larger than %d MiB. Split it.", MAX_SHEET_BYTES >> 20);
        return catalog;
    }
    struct error err;
    struct sheet sheet;
    const char *text = sheet_decode(arena, file, format.encoding, &err);
    if (!text || !header_find(arena, text, &sheet, &catalog->header, &err)) {
        catalog_add_fault(catalog, "%s", err.message);
        return catalog;
    }
    struct reader reader = {arena, catalog, &catalog->header, format, arena_table_by_text(arena), SIZE_MAX};
    EACH (row, sheet.rows)
        if (is_data(reader.header, row))
            observe_row(&reader, row);
        else if (row < reader.header->row)
            check_title_row(&reader, row);
    EACH (row, sheet.rows)
        if (is_data(reader.header, row))
            read_row(&reader, row);
    if (catalog->entries.count + catalog->fault_count == 0)
        catalog_add_fault(catalog, "The file has no rows below its header.");
    return catalog;
}
