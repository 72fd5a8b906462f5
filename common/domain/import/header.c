/* Finds the row that names the columns, and with it the file's delimiter. */
#include "common/domain/import/catalog.h"

#include "common/domain/limits.h"

#include <string.h>

enum { MAX_NAME_BYTES = 48, MIN_TELLING_PREFIX = 5 };

const struct sku_term sku_column = {"sku", TERM_TEXT, .is_required = true, .max = MAX_SKU_LENGTH};
const struct sku_term stock_column = {"stock", TERM_COUNT, .is_required = true, .max = MAX_STOCK};
const struct sku_term on_hand_column = {"on_hand", TERM_COUNT, .max = MAX_STOCK};

column_list known_columns(struct arena *arena) {
    column_list columns = {0};
    LIST_ADD(arena, columns, (struct column){&sku_column});
    EACH_TERM (term) {
        LIST_ADD(arena, columns, (struct column){term});
        if (term->is_required && !term[1].is_required)
            LIST_ADD(arena, columns, (struct column){&stock_column});
    }
    LIST_ADD(arena, columns, (struct column){&on_hand_column});
    return columns;
}

struct name {
    char text[MAX_NAME_BYTES];
};

/* The words in lower case, with `joint` between them. */
static struct name plain_name(const char *written, const char *joint) {
    struct name name = {0};
    bool is_after_gap = false;
    for (; *written; written = g_utf8_next_char(written)) {
        const gunichar character = g_unichar_tolower(g_utf8_get_char(written));
        if (g_unichar_isalnum(character)) {
            g_strlcat(name.text, is_after_gap && name.text[0] ? joint : "", sizeof name.text);
            g_strlcat(name.text, (char[]){character < 0x80 ? (char)character : '?', 0}, sizeof name.text);
        }
        is_after_gap = !g_unichar_isalnum(character);
    }
    return name;
}

static bool is_same_name(const char *first, const char *second) {
    const struct name a = plain_name(first, ""), b = plain_name(second, "");
    return strchr(a.text, '?') ? strcmp(first, second) == 0 : strcmp(a.text, b.text) == 0;
}

/* What the file calls one of our columns. NULL if it has none. */
static const char *written_name(const struct header *header, const char *ours) {
    for (const struct column_name *it = header->format->columns; it->ours; it++)
        if (strcmp(it->ours, ours) == 0)
            return it->written;
    for (const struct column_name *it = header->layout->columns; it->ours; it++)
        if (strcmp(it->ours, ours) == 0)
            return it->written;
    return header->layout->columns[0].ours ? NULL : ours;
}

/* NULL if it is none of ours. */
static struct column *column_named(const struct header *header, const char *written) {
    EACH (column, header->columns)
        if (written_name(header, column->term->name) && is_same_name(written, written_name(header, column->term->name)))
            return column;
    return NULL;
}

/* SIZE_MAX if it has none. */
static size_t position_of(const struct sheet_row *row, const char *written) {
    for (size_t position = 0; position < row->cells.count; position++)
        if (is_same_name(row->cells.at[position], written))
            return position;
    return SIZE_MAX;
}

static int count_marks(const struct sheet_row *row, const void *layout) {
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts[0].marks); i++) {
        const char *mark = ((const struct layout *)layout)->marks[i];
        count += !mark || position_of(row, mark) != SIZE_MAX;
    }
    return count;
}

/* A file that has all of our own required columns is ours, whatever else it has. */
static const struct layout *find_layout(const char *text) {
    enum { ALL = G_N_ELEMENTS(layouts[0].marks) };
    static const struct layout own = {.marks = {"title", "price", "currency"}};
    const bool is_ours = sheet_find_header(text, count_marks, &own, ALL).names == ALL;
    const struct layout *layout = layouts;
    while (layout->marks[0] && (is_ours || sheet_find_header(text, count_marks, layout, ALL).names < ALL))
        layout++;
    return layout;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, const char *b) {
    size_t cost[MAX_NAME_BYTES][MAX_NAME_BYTES];
    const size_t a_length = strlen(a), b_length = strlen(b);
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

static bool resembles(const char *written, const char *ours) {
    const struct name name = plain_name(written, "_");
    return edit_distance(name.text, ours) <= strlen(ours) / 4 || g_str_has_prefix(name.text, ours) ||
           (strlen(name.text) >= MIN_TELLING_PREFIX && g_str_has_prefix(ours, name.text));
}

static int count_required_names(const struct sheet_row *row, const void *context) {
    const struct header *header = context;
    uint64_t seen = 0;
    EACH (cell, row->cells) {
        const struct column *column = column_named(header, *cell);
        if (column && (column->term->is_required || column->term == &on_hand_column))
            seen |= UINT64_C(1) << (column - header->columns.at);
    }
    return __builtin_popcountll(seen);
}

static bool place_columns(struct arena *arena, struct header *header, struct error *err) {
    for (size_t position = 0; position < header->row->cells.count; position++) {
        const char *written = sheet_cell(header->row, position);
        struct column *column = column_named(header, written);
        if (!column) {
            if (*written && !header->layout->marks[0])
                LIST_ADD(arena, header->ignored, written);
        } else if (column->is_present) {
            return error_set(err, "Row %zu names the column %s twice. Remove or rename one.", header->row->number,
                             column->term->name);
        } else {
            column->is_present = true;
            column->position = position;
        }
    }
    return true;
}

/* A warehouse's file has no terms, and another system's may have no quantities. */
static bool is_needed(const struct header *header, const struct sku_term *term) {
    for (const struct column_name *it = header->format->columns; it->ours; it++)
        if (strcmp(it->ours, term->name) == 0)
            return true;
    if (term == &stock_column)
        return !header_has(header, "on_hand") && !header->layout->marks[0];
    const bool has_only_counts =
        header_has(header, "on_hand") && !header_has(header, "price") && !header->layout->marks[0];
    return term == &sku_column ||
           (term->is_required && !has_only_counts && (term->kind != TERM_CURRENCY || !header->format->currency));
}

static bool check_absent_columns(struct arena *arena, const struct header *header, struct error *err) {
    GString *faults = arena_string(arena);
    if (header_has(header, "stock") && header_has(header, "on_hand"))
        g_string_append(faults, " It has both stock and on_hand. Keep one.");
    EACH (column, header->columns) {
        const char *lookalike = NULL;
        EACH (written, header->ignored)
            lookalike = !column->is_present && resembles(*written, column->term->name) ? *written : lookalike;
        if (lookalike)
            g_string_append_printf(faults, " Rename the column %s to %s if it is that, or else to something unlike it.",
                                   text_quoted(arena, lookalike), column->term->name);
        else if (!column->is_present && is_needed(header, column->term) && !written_name(header, column->term->name))
            g_string_append(faults, " The file does not say its currency. Name it, as in --currency USD.");
        else if (!column->is_present && is_needed(header, column->term))
            g_string_append_printf(faults, " The column %s is missing.", written_name(header, column->term->name));
    }
    return faults->len == 0 || error_set(err, "Row %zu, the header:%s", header->row->number, faults->str);
}

bool header_find(struct arena *arena, const char *text, const struct catalog_format *format, struct sheet *sheet,
                 struct header *header, struct error *err) {
    *header = (struct header){.layout = find_layout(text), .format = format, .columns = known_columns(arena)};
    int required = 0;
    EACH (column, header->columns)
        required += column->term->is_required;
    const struct header_place best = sheet_find_header(text, count_required_names, header, required);
    if (!sheet_split(arena, text, best.delimiter, sheet, err))
        return false;
    if (best.names == 0)
        return error_set(err, "%s It needs a row that names the columns sku, title, price, currency and stock.",
                         sheet->rows.count ? "The file has no header." : "The file is empty.");
    header->row = &sheet->rows.at[best.index];
    return place_columns(arena, header, err) && check_absent_columns(arena, header, err);
}

/* An apostrophe keeps a spreadsheet from taking a cell for a number or a formula. A title may begin with a real one. */
static const char *without_guard(const char *cell, bool is_title) {
    return cell + (*cell == '\'' && cell[1] && (!is_title || strchr("=+-@", cell[1])));
}

const char *header_cell(const struct header *header, const struct sheet_row *row, const char *name) {
    EACH (column, header->columns)
        if (column->is_present && strcmp(column->term->name, name) == 0)
            return without_guard(sheet_cell(row, column->position), strcmp(name, "title") == 0);
    return strcmp(name, "currency") == 0 && header->format->currency ? header->format->currency : "";
}

bool header_has(const struct header *header, const char *name) {
    EACH (column, header->columns)
        if (strcmp(column->term->name, name) == 0)
            return column->is_present;
    return false;
}

const char *header_written_cell(const struct header *header, const struct sheet_row *row, const char *written) {
    return sheet_cell(row, position_of(header->row, written));
}
