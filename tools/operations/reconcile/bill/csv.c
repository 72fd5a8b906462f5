/* From the bytes of a CSV bill to its rows, a buffer at a time. */
#include "tools/operations/reconcile/bill/reading.h"

#include <errno.h>
#include <string.h>

enum { BUFFER_BYTES = 64 << 10, MAX_ROW_BYTES = 64 << 10, MAX_GROWTH = 3 };

/* What providers deliver, and spreadsheets save. A file's is the one in which its header can be read. */
static const char *const charsets[] = {"UTF-8", "GB18030", "UTF-16"};

struct stream {
    struct input input;
    char raw[BUFFER_BYTES];
    size_t raw_size;
    const char *charset;
    GString *text; /* decoded, and not split yet */
    struct splitter *splitter;
    size_t row_number, row_bytes;
};

static ssize_t refill(struct stream *stream, struct error *err) {
    const ssize_t count =
        stream->input.read(stream->input.handle, stream->raw + stream->raw_size, BUFFER_BYTES - stream->raw_size, err);
    stream->raw_size += MAX(count, 0);
    return count;
}

/* Appends what is text, and leaves the rest in `raw`. False unless that is at most the start of a character. */
static bool decode(GIConv converter, char **raw, size_t *size, GString *text) {
    const size_t start = text->len;
    size_t room = *size * MAX_GROWTH;
    char *first = g_string_set_size(text, start + room)->str + start, *next = first;
    const bool is_converted = g_iconv(converter, raw, size, &next, &room) != (gsize)-1 || errno == EINVAL;
    const char *end = NULL;
    const bool is_text = g_utf8_validate_len(first, next - first, &end);
    g_string_truncate(text, end - text->str);
    return is_converted && is_text;
}

static GString *decode_start(struct arena *arena, struct stream *stream, const char *charset) {
    GString *text = arena_string(arena);
    GIConv converter = g_iconv_open("UTF-8", charset);
    (void)decode(converter, &(char *){stream->raw}, &(size_t){stream->raw_size}, text);
    g_iconv_close(converter);
    return g_str_has_prefix(text->str, "\uFEFF") ? g_string_erase(text, 0, (gssize)strlen("\uFEFF")) : text;
}

/* Providers write a decimal point. So does a spreadsheet that separates by commas, unless its amounts show otherwise.
 */
static struct number_style learn_numbers(const struct bill *bill, const struct sheet *sheet,
                                         struct header_place place) {
    struct number_style style = {bill->decimal_mark};
    const size_t position = table_find_field(bill->format, &sheet->rows.at[place.index], FIELD_AMOUNT);
    for (size_t i = place.index + 1; i < sheet->rows.count; i++)
        number_style_observe(&style, sheet_cell(&sheet->rows.at[i], position));
    if (!style.seen && place.delimiter == ',')
        style.seen = DECIMAL_POINT;
    return style;
}

/* Looks at the first buffer, and sets up the stream and the table for what it finds. */
static bool find_header(struct stream *stream, struct table *table, struct error *err) {
    SCOPED(arena) scratch = {0};
    const struct bill_format *format = table->bill->format;
    const int wanted = table_wanted_names(format);
    struct header_place best = {0};
    struct sheet sheet = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(charsets) && best.names < wanted; i++) {
        const char *text = decode_start(&scratch, stream, charsets[i])->str;
        const struct header_place place = sheet_find_header(text, table_count_names, format, wanted);
        if (place.names <= best.names)
            continue;
        best = place;
        stream->charset = charsets[i];
        G_GNUC_UNUSED const bool is_whole = sheet_split(&scratch, text, best.delimiter, &sheet, err);
    }
    if (stream->raw_size == 0)
        return error_set(err, "The file is empty.");
    if (best.names < wanted)
        return table_refuse_header(format, best.names ? &sheet.rows.at[best.index] : &(struct sheet_row){0}, err);
    table->rows_above_header = best.index;
    table->numbers = learn_numbers(table->bill, &sheet, best);
    stream->splitter = splitter_new(&table->arena, best.delimiter,
                                    format->has_loose_quotes ? QUOTES_LOOSE : QUOTES_STRICT, table_take_row, table);
    return true;
}

static bool check_row_size(const struct stream *stream, size_t size, struct error *err) {
    return size <= MAX_ROW_BYTES || error_set(err, "Row %zu passes the limit of %d KiB. Has it an unclosed quote?",
                                              splitter_row_number(stream->splitter), MAX_ROW_BYTES >> 10);
}

static bool feed_line(struct stream *stream, char *line, size_t size, struct error *err) {
    /* In a line whose cells begin with backticks, a quote never opens a cell, even after a comma. */
    const bool has_only_stray_quotes = *line == '`' && !memmem(line, size, "\"`", 2);
    for (size_t i = 0; has_only_stray_quotes && i < size; i++)
        line[i] = line[i] == '"' ? '\'' : line[i];
    const size_t row_number = splitter_row_number(stream->splitter);
    stream->row_bytes = size + (row_number == stream->row_number ? stream->row_bytes : 0);
    stream->row_number = row_number;
    return check_row_size(stream, stream->row_bytes, err) && splitter_feed(stream->splitter, line, size, err);
}

static bool feed_whole_lines(struct stream *stream, struct error *err) {
    char *line = stream->text->str;
    if (stream->row_number == 0 && g_str_has_prefix(line, "\uFEFF"))
        line += strlen("\uFEFF");
    for (char *end = NULL; (end = strpbrk(line, "\r\n")); line = end + 1)
        if (!feed_line(stream, line, end + 1 - line, err))
            return false;
    g_string_erase(stream->text, 0, line - stream->text->str);
    return check_row_size(stream, stream->text->len, err);
}

static bool feed_all(struct stream *stream, GIConv converter, struct error *err) {
    for (ssize_t count = 1; count > 0;) {
        char *rest = stream->raw;
        const bool is_text = decode(converter, &rest, &stream->raw_size, stream->text);
        memmove(stream->raw, rest, stream->raw_size);
        if (!feed_whole_lines(stream, err))
            return false;
        if (!is_text)
            return error_set(err, "Row %zu is not %s text, as the header is. Save the file as \"CSV UTF-8\".",
                             splitter_row_number(stream->splitter), stream->charset);
        if ((count = refill(stream, err)) < 0)
            return false;
    }
    return feed_line(stream, stream->text->str, stream->text->len, err);
}

static bool finish(struct stream *stream, const struct table *table, struct error *err) {
    if (splitter_finish(stream->splitter, err))
        return table_finish(table, stream->text->len == 0, err);
    if (table->has_fault) /* which the splitter has passed on in err */
        return false;
    return error_set(err, "The bill is truncated, or row %zu has an unclosed quote.", stream->row_number);
}

bool csv_bill_read(struct bill *bill, struct input input, bool *has_header, struct error *err) {
    SCOPED(arena) arena = {0};
    struct stream *stream = arena_alloc(&arena, sizeof *stream);
    stream->input = input;
    stream->text = arena_string(&arena);
    struct table table = {bill};
    *has_header = refill(stream, err) >= 0 && find_header(stream, &table, err);
    if (!*has_header)
        return false;
    GIConv converter = g_iconv_open("UTF-8", stream->charset);
    const bool is_read = feed_all(stream, converter, err) && finish(stream, &table, err);
    g_iconv_close(converter);
    splitter_free(stream->splitter);
    arena_drop(&table.arena);
    return is_read;
}
