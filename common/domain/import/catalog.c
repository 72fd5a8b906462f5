#include "common/domain/import/catalog.h"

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
    GHashTable *title_by_product;
    const struct sheet_row *last_row;
};

/* One row, as far as it has been read. */
struct values {
    const char *currency; /* NULL unless the row has a known one */
    Sku times;            /* those that were readable */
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
    if (g_regex_match_simple("^(grand )?(totals?|sum|summe|gesamt|合计|总计):?$", cell, G_REGEX_CASELESS, 0) &&
        !*header_cell(reader->header, row, "title"))
        return "looks like a row of totals. Delete that row";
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
static const char *read_cell(const struct reader *reader, const struct sheet_row *row, const struct sku_term *term,
                             const char *cell, struct values *values) {
    struct arena *arena = reader->arena;
    const char *complaint = NULL;
    int64_t number = 0;
    bool is_on = false;
    switch (term->kind) {
    case TERM_TEXT:
        values->last = json_string(cell);
        return term == &sku_column ? check_sku(reader, row, cell) : check_text(arena, cell, (int)term->max);
    case TERM_CURRENCY:
        values->last = json_string(values->currency);
        return values->currency ? NULL : "is not an ISO 4217 code such as USD, EUR or CNY";
    case TERM_MONEY:
        complaint =
            values->currency ? read_price(arena, &reader->format.numbers, cell, values->currency, &number) : NULL;
        values->last = json_integer(number);
        return complaint;
    case TERM_COUNT:
        complaint = read_count(arena, &reader->format.numbers, cell, term->min, term->max, &number);
        values->last = json_integer(number);
        return term->if_zero && strcmp(cell, "0") == 0 ? term->if_zero : complaint;
    case TERM_SWITCH:
        complaint = read_switch(cell, &is_on);
        values->last = json_boolean(is_on);
        return complaint;
    case TERM_TIME:
        complaint = read_time(&reader->format.times, cell, term->after != NULL, &number);
        values->last = json_string(time_format(number).text);
        sku_term_set(&values->times, term->name, (struct term_value){.number = complaint ? 0 : number});
        if (!complaint && term->after && number <= sku_term_get(&values->times, term->after).number)
            return arena_printf(arena, "is not after %s", term->after);
        return complaint;
    case TERM_DURATION:
        complaint = read_duration(cell, &number);
        values->last = json_string(duration_format(number).text);
        if (!complaint && (number < term->min || number > term->max))
            return arena_printf(arena, "must be from %s to %s", duration_format(term->min).text,
                                duration_format(term->max).text);
        return complaint;
    }
    g_assert_not_reached();
}

static void release_json(void *json) {
    json_decref(json);
}

static const char *product_of(const struct header *header, const struct sheet_row *row) {
    return header->layout->product ? header_written_cell(header, row, header->layout->product) : "";
}

static const char *title_of(const struct reader *reader, const struct sheet_row *row) {
    const struct layout *layout = reader->header->layout;
    const char *shared = g_hash_table_lookup(reader->title_by_product, product_of(reader->header, row));
    GString *title =
        g_string_append(arena_string(reader->arena), shared ? shared : header_cell(reader->header, row, "title"));
    for (size_t i = 0; i < MAX_OPTIONS && layout->options[i] && title->len; i++) {
        const char *option = header_written_cell(reader->header, row, layout->options[i]);
        if (*option && g_ascii_strcasecmp(option, layout->no_option) != 0)
            g_string_append_printf(title, "%s%s", i ? " / " : " - ", option);
    }
    return title->str;
}

static bool is_skipped(const struct header *header, const struct sheet_row *row) {
    for (const struct column_name *it = header->layout->skipped; it->ours; it++) {
        const char *cell = header_written_cell(header, row, it->ours);
        if (it->written ? g_ascii_strcasecmp(cell, it->written) == 0 : *cell)
            return true;
    }
    return header->layout->marks[0] && (!*header_cell(header, row, "sku") || !*header_cell(header, row, "price"));
}

static const char *cell_for(const struct reader *reader, const struct sheet_row *row, const struct sku_term *term) {
    const char *cell =
        strcmp(term->name, "title") == 0 ? title_of(reader, row) : header_cell(reader->header, row, term->name);
    /* Other systems count below 0 when they oversell, and WooCommerce names the parent that has the count. */
    if (term == &on_hand_column && reader->header->layout->marks[0])
        return *cell == '-' ? "0" : strcmp(cell, "parent") == 0 ? "" : cell;
    return cell;
}

static bool is_row_of_totals(const struct reader *reader, const struct sheet_row *row) {
    const struct header *header = reader->header;
    const bool has_count = *header_cell(header, row, "stock") || *header_cell(header, row, "on_hand");
    const bool lacks_currency = header_has(header, "currency") && !*header_cell(header, row, "currency");
    return has_count && row == reader->last_row &&
           (!*header_cell(header, row, "sku") || !*header_cell(header, row, "title")) &&
           (lacks_currency || (!header_has(header, "currency") && !*header_cell(header, row, "sku")));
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
    if (is_skipped(reader->header, row)) {
        reader->catalog->skipped++;
        return;
    }
    if (is_row_of_totals(reader, row)) {
        catalog_add_fault(reader->catalog, "Row %zu looks like a row of totals, and is no SKU. Delete it.",
                          row->number);
        return;
    }
    const bool has_terms = header_has(reader->header, "price");
    g_autofree char *currency = g_ascii_strup(header_cell(reader->header, row, "currency"), -1);
    struct values values = {currency_decimals(currency) >= 0 ? currency : NULL};
    json_t *sku = arena_defer(reader->arena, release_json, json_object());
    EACH (column, reader->header->columns) {
        const char *name = column->term->name;
        const char *cell = cell_for(reader, row, column->term);
        const bool is_read = column->is_present || (column->term->kind == TERM_CURRENCY && has_terms);
        if (!is_read || (!has_terms && column->term != &sku_column && column->term != &on_hand_column))
            continue;
        values.last = json_null();
        const char *complaint = *cell ? read_cell(reader, row, column->term, cell, &values) : NULL;
        json_object_set_new(sku, name, values.last);
        if (complaint)
            catalog_add_fault(reader->catalog, "Row %zu, column %s: %s %s.", row->number, name,
                              text_quoted(reader->arena, cell), complaint);
        else if (!*cell && column->term->is_required)
            catalog_add_fault(reader->catalog, "Row %zu, column %s: the cell is empty, and every SKU needs one.",
                              row->number, name);
    }
    if (!header_has(reader->header, "stock") && !json_object_get(sku, "on_hand"))
        json_object_set_new(sku, "on_hand", json_null());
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
    g_autofree char *currency = g_ascii_strup(header_cell(reader->header, row, "currency"), -1);
    if (currency_decimals(currency) >= 0 && *header_cell(reader->header, row, "sku") &&
        strpbrk(header_cell(reader->header, row, "price"), G_CSET_DIGITS))
        catalog_add_fault(reader->catalog,
                          "Row %zu looks like a SKU, but is above the header in row %zu. Move the header to the top.",
                          row->number, reader->header->row->number);
}

static void observe_row(struct reader *reader, const struct sheet_row *row) {
    const char *product = product_of(reader->header, row), *title = header_cell(reader->header, row, "title");
    if (*product && *title && !g_hash_table_contains(reader->title_by_product, product))
        g_hash_table_insert(reader->title_by_product, (char *)product, (char *)title);
    reader->last_row = row;
    reader->narrowest_row = MIN(reader->narrowest_row, row->width);
    EACH (column, reader->header->columns) {
        const char *cell = header_cell(reader->header, row, column->term->name);
        if (column->term->kind == TERM_MONEY || column->term == &stock_column || column->term == &on_hand_column)
            number_style_observe(&reader->format.numbers, cell);
        else if (column->term->kind == TERM_TIME)
            time_style_observe(&reader->format.times, cell);
    }
}

struct catalog *catalog_read(struct arena *arena, bytes file, struct catalog_format format) {
    struct catalog *catalog = ARENA_NEW(arena, struct catalog, arena, .format = format);
    if (file.len > MAX_SHEET_BYTES) {
        catalog_add_fault(catalog, "The file is larger than %d MiB. Split it.", MAX_SHEET_BYTES >> 20);
        return catalog;
    }
    struct error err;
    struct sheet sheet;
    const char *text = sheet_decode(arena, file, format.encoding, &err);
    if (!text || !header_find(arena, text, &catalog->format, &sheet, &catalog->header, &err)) {
        catalog_add_fault(catalog, "%s", err.message);
        return catalog;
    }
    struct reader reader = {.arena = arena,
                            .catalog = catalog,
                            .header = &catalog->header,
                            .format = format,
                            .row_by_sku = arena_table_by_text(arena),
                            .title_by_product = arena_table_by_text(arena),
                            .narrowest_row = SIZE_MAX};
    EACH (row, sheet.rows)
        if (is_data(reader.header, row))
            observe_row(&reader, row);
        else if (row < reader.header->row)
            check_title_row(&reader, row);
    EACH (row, sheet.rows)
        if (is_data(reader.header, row))
            read_row(&reader, row);
    if (catalog->entries.count + catalog->fault_count == 0)
        catalog_add_fault(catalog, "%s",
                          catalog->skipped ? "No row has both a SKU and a price."
                                           : "The file has no rows below its header.");
    return catalog;
}
