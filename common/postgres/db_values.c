/* Postgres's binary forms of the few types that Orderly uses. */
#include "common/base/clock.h"
#include "common/postgres/db_internal.h"

#include <string.h>

#define POSTGRES_EPOCH SECONDS(946684800) /* 2000-01-01 */

/* All in network byte order. */
struct array_header {
    uint32_t dimensions, has_nulls, element_type, length, lower_bound;
};

struct db_value db_time_value(int64_t time) {
    return (struct db_value){DB_TYPE_TIME, time == 0, .number = (int64_t)((uint64_t)(time - POSTGRES_EPOCH) * 1000)};
}

struct db_value db_text_value(const char *text) {
    return (struct db_value){DB_TYPE_TEXT, !text, .data = BYTES(text, text ? strlen(text) : 0)};
}

struct db_value db_bytes_value(bytes data) {
    return (struct db_value){DB_TYPE_BYTES, data.len == 0, .data = data};
}

static bytes binary_form(const struct db_value *value, uint64_t *scratch) {
    if (value->type == DB_TYPE_TEXT || value->type == DB_TYPE_BYTES)
        return value->data;
    *scratch = GUINT64_TO_BE((uint64_t)value->number);
    return value->type == DB_TYPE_BOOL ? BYTES((uint8_t *)scratch + 7, 1) : BYTES(scratch, 8);
}

static GString *new_array(struct arena *arena, enum db_type type) {
    const struct array_header header = {g_htonl(1), 0, g_htonl(type), 0, g_htonl(1)};
    return g_string_append_len(arena_string(arena), (const char *)&header, sizeof header);
}

static void append_element(GString *array, const struct db_value *value, size_t new_length) {
    uint64_t scratch = 0;
    const bytes element = value->is_null ? BYTES("", 0) : binary_form(value, &scratch);
    const uint32_t size = g_htonl(value->is_null ? UINT32_MAX : (uint32_t)element.len);
    const uint32_t length = g_htonl((uint32_t)new_length);
    const size_t start = array->len;
    g_string_set_size(array, start + sizeof size + element.len);
    memcpy(array->str + start, &size, sizeof size);
    memcpy(array->str + start + sizeof size, element.data, element.len);
    memcpy(array->str + offsetof(struct array_header, length), &length, sizeof length);
}

void db_add_values(struct db *db, struct db_columns *columns, const struct db_value *values) {
    columns->rows++;
    for (size_t i = 0; values[i].type; i++) {
        g_assert(i < DB_MAX_PARAMETERS);
        if (i == columns->count)
            columns->arrays[columns->count++] = new_array(db->arena, values[i].type);
        append_element(columns->arrays[i], &values[i], columns->rows);
    }
}

static void add_parameter(struct db_parameters *out, bytes data) {
    out->data[out->count] = (const char *)data.data;
    out->lengths[out->count] = (int)data.len;
    out->formats[out->count++] = 1;
}

void db_encode(struct db_parameters *out, const struct db_columns *columns, const struct db_value *values) {
    out->count = 0;
    for (size_t i = 0; columns && i < columns->count; i++)
        add_parameter(out, BYTES(columns->arrays[i]->str, columns->arrays[i]->len));
    for (; values->type; values++) {
        g_assert(out->count < DB_MAX_PARAMETERS);
        add_parameter(out, values->is_null ? BYTES(NULL, 0) : binary_form(values, &out->scratch[out->count]));
    }
}

/* Not PQfnumber, which copies and folds the name at every call. */
static int column_number(const struct db_rows *rows, const char *column) {
    for (int i = 0, count = PQnfields(rows->result); i < count; i++)
        if (strcmp(PQfname(rows->result, i), column) == 0)
            return i;
    g_error("%s has no column %s", rows->statement, column);
}

bytes db_bytes(const struct db_rows *rows, const char *column) {
    const int number = column_number(rows, column);
    return BYTES(PQgetvalue(rows->result, rows->row, number), (size_t)PQgetlength(rows->result, rows->row, number));
}

bool db_is_null(const struct db_rows *rows, const char *column) {
    return PQgetisnull(rows->result, rows->row, column_number(rows, column));
}

int64_t db_int(const struct db_rows *rows, const char *column) {
    const bytes cell = db_bytes(rows, column);
    g_assert(cell.len <= sizeof(int64_t)); /* a sum is numeric until it is cast */
    uint64_t number = cell.len && cell.data[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < cell.len; i++)
        number = number << 8 | cell.data[i];
    return (int64_t)number;
}

bool db_bool(const struct db_rows *rows, const char *column) {
    return db_int(rows, column) != 0;
}

int64_t db_time(const struct db_rows *rows, const char *column) {
    return db_is_null(rows, column) ? 0 : db_int(rows, column) / 1000 + POSTGRES_EPOCH;
}

const char *db_text(const struct db_rows *rows, const char *column) {
    return (const char *)db_bytes(rows, column).data;
}
