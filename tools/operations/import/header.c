#include "tools/operations/import/header.h"

#include <string.h>

enum { MAX_NAME_BYTES = 48, MIN_TELLING_PREFIX = 5 };

const char *const column_names[COLUMN_COUNT] = {
    [COLUMN_SKU] = "sku",
    [COLUMN_TITLE] = "title",
    [COLUMN_PRICE] = "price",
    [COLUMN_CURRENCY] = "currency",
    [COLUMN_STOCK] = "stock",
    [COLUMN_SELLER] = "seller",
    [COLUMN_LIMIT_PER_BUYER] = "limit_per_buyer",
    [COLUMN_ONE_UNPAID_ORDER] = "one_unpaid_order",
    [COLUMN_SALE_STARTS_AT] = "sale_starts_at",
    [COLUMN_SALE_ENDS_AT] = "sale_ends_at",
    [COLUMN_PAUSED] = "paused",
    [COLUMN_PAY_WINDOW] = "pay_window",
};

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

/* COLUMN_COUNT if it is none of ours. */
static enum column column_named(const char *written) {
    const struct name name = plain_name(written, "");
    enum column column = 0;
    while (column < COLUMN_COUNT && strcmp(name.text, plain_name(column_names[column], "").text) != 0)
        column++;
    return column;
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

static int count_required_names(const struct sheet_row *row, G_GNUC_UNUSED const void *context) {
    unsigned seen = 0;
    EACH (cell, row->cells)
        seen |= 1U << column_named(*cell);
    return __builtin_popcount(seen & ((1U << FIRST_OPTIONAL_COLUMN) - 1));
}

static bool place_columns(struct arena *arena, struct header *header, struct error *err) {
    for (size_t position = 0; position < header->row->cells.count; position++) {
        const char *written = sheet_cell(header->row, position);
        const enum column column = column_named(written);
        if (column == COLUMN_COUNT) {
            if (*written)
                LIST_ADD(arena, header->ignored, written);
        } else if (header->has[column]) {
            return error_set(err, "Row %zu names the column %s twice. Remove or rename one.", header->row->number,
                             column_names[column]);
        } else {
            header->has[column] = true;
            header->position[column] = position;
        }
    }
    return true;
}

static bool check_absent_columns(struct arena *arena, const struct header *header, struct error *err) {
    GString *faults = arena_string(arena);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        const char *lookalike = NULL;
        EACH (written, header->ignored)
            lookalike = !header->has[column] && resembles(*written, column_names[column]) ? *written : lookalike;
        if (lookalike)
            g_string_append_printf(faults, " Rename the column %s to %s if it is that, or else to something unlike it.",
                                   text_quoted(arena, lookalike), column_names[column]);
        else if (!header->has[column] && column < FIRST_OPTIONAL_COLUMN)
            g_string_append_printf(faults, " The column %s is missing.", column_names[column]);
    }
    return faults->len == 0 || error_set(err, "Row %zu, the header:%s", header->row->number, faults->str);
}

bool header_find(struct arena *arena, const char *text, struct sheet *sheet, struct header *header, struct error *err) {
    const struct header_place best = sheet_find_header(text, count_required_names, NULL, FIRST_OPTIONAL_COLUMN);
    if (!sheet_split(arena, text, best.delimiter, sheet, err))
        return false;
    if (best.names == 0)
        return error_set(err, "%s It needs a row that names the columns sku, title, price, currency and stock.",
                         sheet->rows.count ? "The file has no header." : "The file is empty.");
    *header = (struct header){&sheet->rows.at[best.index]};
    return place_columns(arena, header, err) && check_absent_columns(arena, header, err);
}

const char *header_cell(const struct header *header, const struct sheet_row *row, enum column column) {
    return header->has[column] ? sheet_cell(row, header->position[column]) : "";
}
