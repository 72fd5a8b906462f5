/* Turns the rows of a CSV bill into bill rows, and makes sure that none is missing. */
#include "tools/operations/reconcile/bill/reading.h"

#include "common/domain/money.h"

#include <inttypes.h>
#include <string.h>

#define ABSENT SIZE_MAX

static const char *next_alnum(const char *text) {
    while (*text && !g_unichar_isalnum(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text;
}

/* Letter case, spaces, brackets and other punctuation do not count. */
static bool is_same_name(const char *a, const char *b) {
    for (a = next_alnum(a), b = next_alnum(b); *a && *b;) {
        if (g_unichar_tolower(g_utf8_get_char(a)) != g_unichar_tolower(g_utf8_get_char(b)))
            return false;
        a = next_alnum(g_utf8_next_char(a));
        b = next_alnum(g_utf8_next_char(b));
    }
    return !*a && !*b;
}

static size_t find_column(const struct sheet_row *row, const char *name, size_t from) {
    for (size_t position = from; position < row->cells.count; position++)
        if (is_same_name(row->cells.at[position], name))
            return position;
    return ABSENT;
}

size_t table_find_field(const struct bill_format *format, const struct sheet_row *row, enum field field) {
    size_t position = ABSENT;
    for (const char *const *name = format->columns[field]; *name; name++) {
        const size_t found = find_column(row, *name, 0);
        position = found == ABSENT ? position : found;
    }
    return position;
}

int table_count_names(const struct sheet_row *row, const void *format) {
    int names = 0;
    for (enum field field = 0; field < FIELD_SOURCE; field++)
        names += table_find_field(format, row, field) != ABSENT;
    return names;
}

int table_wanted_names(const struct bill_format *format) {
    int names = 0;
    for (enum field field = 0; field < FIELD_SOURCE; field++)
        names += format->columns[field][0] != NULL;
    return names;
}

bool table_refuse_header(const struct bill_format *format, const struct sheet_row *row, struct error *err) {
    g_autoptr(GString) names = g_string_new("");
    for (enum field field = 0; field < FIELD_SOURCE; field++)
        if (format->columns[field][0] && table_find_field(format, row, field) == ABSENT)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", format->columns[field][0]);
    return error_set(err, "It has no header that names these columns of %s bills: %s.", format->name, names->str);
}

static bool take_header(struct table *table, const struct sheet_row *row, struct error *err) {
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const size_t position = table->position[field] = table_find_field(table->bill->format, row, field);
        if (position != ABSENT && find_column(row, row->cells.at[position], position + 1) != ABSENT)
            return error_set(err, "Row %zu names the column %s twice.", row->number,
                             text_quoted(&table->arena, row->cells.at[position]));
    }
    table->width = row->cells.count;
    table->has_header = true;
    return true;
}

static const char *cell_of(struct table *table, const struct sheet_row *row, enum field field) {
    return cell_unwrapped(&table->arena, sheet_cell(row, table->position[field]));
}

static bool accept_cell(struct table *table, const struct sheet_row *row, enum field field, const char *complaint,
                        struct error *err) {
    return !complaint ||
           error_set(err, "Row %zu, column %s: %s %s.", row->number, table->bill->format->columns[field][0],
                     text_quoted(&table->arena, cell_of(table, row, field)), complaint);
}

static bool read_id(struct table *table, const struct sheet_row *row, enum field field, const char **id,
                    struct error *err) {
    *id = cell_of(table, row, field);
    return accept_cell(table, row, field, cell_check_id(&table->ids[field], *id), err);
}

static bool read_money(struct table *table, const struct sheet_row *row, struct bill_row *read, struct error *err) {
    const struct bill_format *format = table->bill->format;
    read->currency = format->currency;
    if (!read->currency)
        read->currency = arena_defer(&table->arena, g_free, g_ascii_strup(cell_of(table, row, FIELD_CURRENCY), -1));
    if (currency_decimals(read->currency) < 0)
        return accept_cell(table, row, FIELD_CURRENCY, "is not a currency", err);
    const bool has_own_column = read->movement != MOVEMENT_CHARGE && table->position[FIELD_REFUND_AMOUNT] != ABSENT;
    const enum field field = has_own_column ? FIELD_REFUND_AMOUNT : FIELD_AMOUNT;
    const char *cell = cell_of(table, row, field);
    return accept_cell(table, row, field, cell_read_amount(&table->arena, format, &table->numbers, cell, read), err);
}

/* A fee that cannot be read leaves the total of fees unknown, and the bill usable. Its sign follows from the row's
 * type. */
static void read_fee(struct table *table, const struct sheet_row *row, struct bill_row *read) {
    if (table->position[FIELD_FEE] == ABSENT)
        return;
    struct bill_row fee = {.movement = MOVEMENT_OTHER, .currency = read->currency};
    if (table->position[FIELD_FEE_CURRENCY] != ABSENT)
        fee.currency = arena_defer(&table->arena, g_free, g_ascii_strup(cell_of(table, row, FIELD_FEE_CURRENCY), -1));
    const char *cell = cell_of(table, row, FIELD_FEE);
    if (currency_decimals(fee.currency) < 0 ||
        (*cell && cell_read_amount(&table->arena, table->bill->format, &table->numbers, cell, &fee)))
        return;
    read->fee = read->movement == MOVEMENT_REFUND || read->movement == MOVEMENT_REVERSAL ? -fee.amount : fee.amount;
    read->fee_currency = fee.currency;
}

static bool take_movement(struct table *table, const struct sheet_row *row, struct error *err) {
    struct bill_row read = {row->number};
    table->listed++;
    if (row->cells.count > table->width)
        return error_set(err, "Row %zu has more cells than the header. Put a text that has a separator in quotes.",
                         row->number);
    if (!bill_movement_named(table->bill->format, cell_of(table, row, FIELD_TYPE), &read.movement))
        return accept_cell(table, row, FIELD_TYPE, "is no known type of row", err);
    if (read.movement == MOVEMENT_OTHER)
        return true;
    if (!read_id(table, row, FIELD_REFERENCE, &read.reference, err) ||
        !read_id(table, row, FIELD_PAYMENT_ID, &read.payment_id, err) ||
        !read_id(table, row, FIELD_REFUND_ID, &read.refund_id, err) ||
        !read_id(table, row, FIELD_SOURCE, &read.source, err) || !read_money(table, row, &read, err) ||
        !accept_cell(table, row, FIELD_TIME, cell_read_time(table->bill, cell_of(table, row, FIELD_TIME), &read.at),
                     err))
        return false;
    if (read.movement == MOVEMENT_CHARGE) /* some bills write 0 */
        read.refund_id = "";
    if (!*read.reference)
        read.reference = read.source;
    read_fee(table, row, &read);
    return bill_add(table->bill, &read, err);
}

static bool take_count(struct table *table, const struct sheet_row *row, const char *cell, struct error *err) {
    int64_t count = 0;
    if (read_count(&table->arena, &table->numbers, cell, 0, INT32_MAX, &count))
        return error_set(err, "Row %zu should give the number of rows, but has %s.", row->number,
                         text_quoted(&table->arena, cell));
    table->declared += count;
    table->has_ending = true;
    return true;
}

static bool take_comment(struct table *table, const struct sheet_row *row, const char *comment, struct error *err) {
    const char *const *name = table->bill->format->count_names;
    while (*name && !g_str_has_prefix(comment, *name))
        name++;
    if (!*name)
        return true;
    const char *digits = comment + strcspn(comment, G_CSET_DIGITS),
               *end = strstr(digits, table->bill->format->count_unit);
    return take_count(table, row, end ? arena_copy(&table->arena, digits, end - digits) : comment, err);
}

static const char *first_cell(struct table *table, const struct sheet_row *row) {
    size_t position = 0;
    while (position < row->cells.count && !*sheet_cell(row, position))
        position++;
    return cell_unwrapped(&table->arena, sheet_cell(row, position));
}

/* In a bill that quotes nothing, a comma in a title makes a cell more: one that does not start with a backtick. */
static struct sheet_row without_title_tails(struct table *table, const struct sheet_row *row) {
    struct sheet_row marked = {row->number, row->width};
    for (size_t i = 0; row->cells.count > table->width && i < row->cells.count; i++)
        if (*row->cells.at[i] == '`')
            LIST_ADD(&table->arena, marked.cells, row->cells.at[i]);
    return marked.cells.count == table->width ? marked : *row;
}

static bool has_known_type(struct table *table, const struct sheet_row *row) {
    enum movement movement = MOVEMENT_OTHER;
    return bill_movement_named(table->bill->format, cell_of(table, row, FIELD_TYPE), &movement);
}

/* Notes and sums that someone added. One that hid a real row would show in the count. */
static bool is_remark(struct table *table, const struct sheet_row *row) {
    return !has_known_type(table, row) && (!*cell_of(table, row, FIELD_TIME) || !*cell_of(table, row, FIELD_REFERENCE));
}

static bool take_body_row(struct table *table, const struct sheet_row *written, struct error *err) {
    const struct bill_format *format = table->bill->format;
    const struct sheet_row row = without_title_tails(table, written);
    const char *first = first_cell(table, &row), *type = cell_of(table, &row, FIELD_TYPE);
    if (table->is_summary_next) {
        table->is_summary_next = false;
        return take_count(table, &row, cell_unwrapped(&table->arena, sheet_cell(&row, table->count_position)), err);
    }
    if (format->ending == ENDING_SUMMARY && !has_known_type(table, &row)) {
        table->count_position = find_column(&row, format->count_names[0], 0);
        table->is_summary_next = table->count_position != ABSENT;
        if (table->is_summary_next)
            return true;
    }
    if (format->ending == ENDING_COMMENTS && *first == '#')
        return take_comment(table, &row, first, err);
    if (format->ending == ENDING_END_ROW && is_same_name(type, format->count_names[0]))
        return take_count(table, &row, cell_of(table, &row, FIELD_AMOUNT), err);
    const bool is_header_again = is_same_name(type, format->columns[FIELD_TYPE][0]);
    return is_header_again || is_remark(table, &row) || take_movement(table, &row, err);
}

bool table_take_row(const struct sheet_row *row, void *context, struct error *err) {
    struct table *table = context;
    bool is_taken = !table->has_fault;
    table->last_width = row->width;
    if (table->has_fault)
        *err = table->fault;
    else if (table->rows_above_header > 0)
        table->rows_above_header--;
    else if (!table->has_header)
        is_taken = take_header(table, row, err);
    else
        table->has_fault = !take_body_row(table, row, &table->fault);
    arena_drop(&table->arena);
    return is_taken;
}

bool table_finish(const struct table *table, bool ends_with_line_end, struct error *err) {
    const struct bill_format *format = table->bill->format;
    if (format->ending != ENDING_NONE && !table->has_ending)
        return error_set(err, "The bill is truncated: its closing total is missing. Download it again.");
    if (format->ending == ENDING_NONE && !ends_with_line_end && table->last_width < table->width)
        return error_set(err, "The bill is truncated: its last row is incomplete. Download it again.");
    if (table->has_fault)
        return error_set(err, "%s%s", table->fault.message, ends_with_line_end ? "" : " Is the bill truncated?");
    if (format->ending != ENDING_NONE && table->listed != table->declared)
        return error_set(err,
                         "The bill is truncated or edited: its total counts %" PRId64 " rows, but it has %" PRId64 ".",
                         table->declared, table->listed);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (ids_are_rounded(&table->ids[field]))
            return error_set(err, "A spreadsheet has rounded the ids in the column %s. " ROUNDING_ADVICE ".",
                             format->columns[field][0]);
    return true;
}
