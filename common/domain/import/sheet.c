#include "common/domain/import/sheet.h"

#include <csv.h>
#include <string.h>

enum { ZERO_WIDTH_SPACE = 0x200B, BYTE_ORDER_MARK = 0xFEFF, MAX_QUOTED_LENGTH = 64, MAX_ROWS_ABOVE_HEADER = 50 };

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
    struct csv_parser parser;
    struct arena *arena;
    row_taker *take;
    void *context;
    struct sheet_row row;
    int last_line_end;
    bool has_stopped;
    struct error failure;
};

static void take_cell(void *text, size_t size, void *context) {
    struct splitter *splitter = context;
    struct sheet_row *row = &splitter->row;
    row->width++;
    const char *cell = size && !splitter->has_stopped ? text_trimmed(splitter->arena, text, size) : "";
    if (!*cell)
        return;
    if (row->width > MAX_SHEET_COLUMNS) {
        error_set(&splitter->failure, "Row %zu passes the limit of %d columns.", row->number, MAX_SHEET_COLUMNS);
        splitter->has_stopped = true;
    }
    while (!splitter->has_stopped && row->cells.count < row->width)
        LIST_ADD(splitter->arena, row->cells, row->cells.count + 1 == row->width ? cell : "");
}

static void end_row(int line_end, void *context) {
    struct splitter *splitter = context;
    const bool is_rest_of_crlf = line_end == '\n' && splitter->last_line_end == '\r' && splitter->row.width == 0;
    splitter->last_line_end = line_end;
    if (is_rest_of_crlf || splitter->has_stopped)
        return;
    if (splitter->row.cells.count > 0)
        splitter->has_stopped = !splitter->take(&splitter->row, splitter->context, &splitter->failure);
    splitter->row = (struct sheet_row){splitter->row.number + 1};
}

void splitter_free(struct splitter *splitter) {
    csv_free(&splitter->parser);
    g_free(splitter);
}

struct splitter *splitter_new(struct arena *arena, char delimiter, enum quoting quoting, row_taker *take,
                              void *context) {
    struct splitter *splitter = g_new(struct splitter, 1);
    *splitter = (struct splitter){.arena = arena, .take = take, .context = context, .row.number = 1};
    csv_init(&splitter->parser, CSV_STRICT_FINI | CSV_REPALL_NL | (quoting == QUOTES_STRICT ? CSV_STRICT : 0));
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    csv_set_blk_size(&splitter->parser, 16 << 10);
    return splitter;
}

static bool splitter_check(const struct splitter *splitter, bool is_well_quoted, struct error *err) {
    if (splitter->has_stopped) {
        *err = splitter->failure;
        return false;
    }
    return is_well_quoted ||
           error_set(err,
                     "Row %zu, cell %zu has a stray or unclosed quote. Put the cell in quotes and double those "
                     "inside it, as in \"24\"\" screen\".",
                     splitter->row.number, splitter->row.width + 1);
}

bool splitter_feed(struct splitter *splitter, const char *text, size_t size, struct error *err) {
    return splitter_check(splitter, csv_parse(&splitter->parser, text, size, take_cell, end_row, splitter) == size,
                          err);
}

bool splitter_finish(struct splitter *splitter, struct error *err) {
    return splitter_check(splitter, csv_fini(&splitter->parser, take_cell, end_row, splitter) == 0, err);
}

size_t splitter_row_number(const struct splitter *splitter) {
    return splitter->row.number;
}

struct collector {
    struct arena *arena;
    struct sheet *sheet;
};

static bool collect_row(const struct sheet_row *row, void *context, struct error *err) {
    const struct collector *collector = context;
    if (collector->sheet->rows.count == MAX_SHEET_ROWS)
        return error_set(err, "Row %zu passes the limit of %d rows. Split the file.", row->number, MAX_SHEET_ROWS);
    LIST_ADD(collector->arena, collector->sheet->rows, *row);
    return true;
}

bool sheet_split(struct arena *arena, const char *text, char delimiter, struct sheet *sheet, struct error *err) {
    *sheet = (struct sheet){0};
    struct collector collector = {arena, sheet};
    struct splitter *splitter = splitter_new(arena, delimiter, QUOTES_STRICT, collect_row, &collector);
    const bool is_whole = splitter_feed(splitter, text, strlen(text), err) && splitter_finish(splitter, err);
    splitter_free(splitter);
    return is_whole;
}

static struct header_place try_delimiter(const char *text, char delimiter, name_counter *count, const void *context) {
    SCOPED(arena) scratch = {0};
    struct header_place best = {delimiter};
    struct sheet sheet;
    struct error err;
    G_GNUC_UNUSED const bool is_whole = sheet_split(&scratch, text, delimiter, &sheet, &err); /* reported later */
    for (size_t i = 0; i < sheet.rows.count && i <= MAX_ROWS_ABOVE_HEADER; i++) {
        const int names = count(&sheet.rows.at[i], context);
        if (names > best.names)
            best = (struct header_place){delimiter, i, names};
    }
    return best;
}

struct header_place sheet_find_header(const char *text, name_counter *count, const void *context, int wanted) {
    const bool is_declared = g_ascii_strncasecmp(text, "sep=", 4) == 0 && g_ascii_ispunct(text[4]);
    struct header_place best = {is_declared ? text[4] : ','};
    for (const char *each = is_declared ? (char[]){text[4], 0} : ",;\t|"; *each && best.names < wanted; each++) {
        const struct header_place place = try_delimiter(text, *each, count, context);
        best = place.names > best.names ? place : best;
    }
    return best;
}

const char *sheet_cell(const struct sheet_row *row, size_t position) {
    return position < row->cells.count ? row->cells.at[position] : "";
}
