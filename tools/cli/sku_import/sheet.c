#include "tools/cli/sku_import/sheet.h"

#include <csv.h>
#include <string.h>

enum { ZERO_WIDTH_SPACE = 0x200B, BYTE_ORDER_MARK = 0xFEFF, MAX_QUOTED_LENGTH = 64 };

static bool starts_with(bytes file, const char *magic) {
    return file.len >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

static size_t line_at(const char *text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

const char *sheet_decode(struct arena *arena, bytes file, const char *encoding, struct error *err) {
    if (starts_with(file, "PK\3\4") || starts_with(file, "\xD0\xCF\x11\xE0")) {
        error_set(err, "This is a workbook (.xlsx, .xls or .ods), not CSV. Save the sheet as \"CSV UTF-8\".");
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    gsize read = 0, size = 0;
    const char *text = arena_defer(
        arena, g_free, g_convert((char *)file.data, (gssize)file.len, "UTF-8", encoding, &read, &size, &failure));
    const char *end = NULL;
    if (text && read == file.len && g_utf8_validate_len(text, size, &end))
        return g_utf8_get_char(text) == BYTE_ORDER_MARK ? g_utf8_next_char(text) : text;
    if (failure && failure->code != G_CONVERT_ERROR_ILLEGAL_SEQUENCE)
        error_set(err, "The --encoding %s is not known; `iconv --list` gives the names.", text_quoted(arena, encoding));
    else
        error_set(err,
                  "Line %zu is not %s text. Save the file as \"CSV UTF-8\", or name its character set, as in "
                  "--encoding windows-1252, gb18030 or utf-16.",
                  end ? line_at(text, end - text) : line_at((char *)file.data, read), encoding);
    return NULL;
}

static bool is_blank(gunichar character) {
    return g_unichar_isspace(character) || character == ZERO_WIDTH_SPACE || character == BYTE_ORDER_MARK;
}

char *text_trimmed(struct arena *arena, const char *text, size_t size) {
    const char *end = text + size;
    while (text < end && is_blank(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    while (text < end && is_blank(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return arena_copy(arena, text, end - text);
}

const char *text_quoted(struct arena *arena, const char *text) {
    g_autoptr(GString) shown = g_string_new("");
    for (int length = 0; *text && length < MAX_QUOTED_LENGTH; length++, text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (g_unichar_iscntrl(character))
            g_string_append_printf(shown, "\\x%02x", character);
        else
            g_string_append_unichar(shown, character);
    }
    return arena_printf(arena, "\"%s%s\"", shown->str, *text ? "..." : "");
}

struct splitter {
    struct arena *arena;
    struct sheet *sheet;
    struct sheet_row row;
    int last_line_end;
    bool is_too_large;
};

static void take_cell(void *text, size_t size, void *context) {
    struct splitter *splitter = context;
    struct sheet_row *row = &splitter->row;
    row->width++;
    const char *cell = size && !splitter->is_too_large ? text_trimmed(splitter->arena, text, size) : "";
    if (!*cell)
        return;
    splitter->is_too_large = row->width > MAX_SHEET_COLUMNS || splitter->sheet->rows.count == MAX_SHEET_ROWS;
    while (!splitter->is_too_large && row->cells.count < row->width)
        LIST_ADD(splitter->arena, row->cells, row->cells.count + 1 == row->width ? cell : "");
}

static void end_row(int line_end, void *context) {
    struct splitter *splitter = context;
    const bool is_rest_of_crlf = line_end == '\n' && splitter->last_line_end == '\r' && splitter->row.width == 0;
    splitter->last_line_end = line_end;
    if (is_rest_of_crlf || splitter->is_too_large)
        return;
    if (splitter->row.cells.count > 0)
        LIST_ADD(splitter->arena, splitter->sheet->rows, splitter->row);
    splitter->row = (struct sheet_row){splitter->row.number + 1};
}

bool sheet_split(struct arena *arena, const char *text, char delimiter, struct sheet *sheet, struct error *err) {
    *sheet = (struct sheet){0};
    struct splitter splitter = {arena, sheet, .row.number = 1};
    struct csv_parser parser;
    /* Strict, because otherwise a stray quote swallows the rows after it without a word. */
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, 1 << 20);
    const bool is_whole = csv_parse(&parser, text, strlen(text), take_cell, end_row, &splitter) == strlen(text) &&
                          csv_fini(&parser, take_cell, end_row, &splitter) == 0;
    csv_free(&parser);
    if (splitter.is_too_large)
        return error_set(err, "Row %zu passes the limit of %d rows and %d columns. Split the file.",
                         splitter.row.number, MAX_SHEET_ROWS, MAX_SHEET_COLUMNS);
    if (!is_whole)
        return error_set(err,
                         "Row %zu, cell %zu has a stray or unclosed quote. Put the cell in quotes and double those "
                         "inside it, as in \"24\"\" screen\".",
                         splitter.row.number, splitter.row.width + 1);
    return true;
}

const char *sheet_cell(const struct sheet_row *row, size_t position) {
    return position < row->cells.count ? row->cells.at[position] : "";
}
