#include "tools/operations/export.h"

#include "common/base/clock.h"
#include "common/domain/money.h"
#include "tools/operations/members.h"

#include <errno.h>
#include <string.h>

struct export_column {
    const char *name;
    enum { OF_ORDER, OF_ROW, OF_ADDRESS } source;
    const char *member; /* unless it is the name */
    bool is_money;
};

static const struct export_column line_columns[] = {{"order_id", OF_ORDER, "id"},
                                                    {"status"},
                                                    {"created_at"},
                                                    {"paid_at"},
                                                    {"buyer"},
                                                    {"email"},
                                                    {"external_ref"},
                                                    {"currency"},
                                                    {"sku", OF_ROW},
                                                    {"title", OF_ROW},
                                                    {"seller", OF_ROW},
                                                    {"quantity", OF_ROW},
                                                    {"unit_price", OF_ROW, .is_money = true},
                                                    {"discount", OF_ROW, .is_money = true},
                                                    {"tax", OF_ROW, .is_money = true},
                                                    {"included_tax", OF_ROW, .is_money = true},
                                                    {"total", OF_ROW, .is_money = true},
                                                    {"shipped", OF_ROW},
                                                    {"cancelled", OF_ROW},
                                                    {"returned", OF_ROW},
                                                    {"shipping_fee", OF_ROW, .is_money = true},
                                                    {"shipping_tax", OF_ROW, .is_money = true},
                                                    {"country", OF_ADDRESS},
                                                    {0}};
static const struct export_column money_columns[] = {{"type", OF_ROW},
                                                     {"at", OF_ROW, "ended_at"},
                                                     {"order_id", OF_ORDER, "id"},
                                                     {"external_ref"},
                                                     {"id", OF_ROW},
                                                     {"provider", OF_ROW},
                                                     {"reference", OF_ROW},
                                                     {"status", OF_ROW},
                                                     {"currency", OF_ROW},
                                                     {"amount", OF_ROW, .is_money = true},
                                                     {"tax", OF_ROW, .is_money = true},
                                                     {"included_tax", OF_ROW, .is_money = true},
                                                     {"reason", OF_ROW},
                                                     {0}};

/* A spreadsheet that is set to another separator begins a cell there, whatever the quotes say. */
static void write_text(FILE *out, const char *text) {
    static GRegex *before_formula;
    if (!before_formula)
        before_formula = g_regex_new("(^|[;\\t\\r\\n])(?=[\\s\"]*[-=+@＝＋－＠])", 0, 0, NULL);
    g_autofree char *guarded = g_regex_replace(before_formula, text, -1, 0, "\\1'", 0, NULL);
    g_autoptr(GString) cell = g_string_new(guarded);
    g_string_replace(cell, "\"", "\"\"", 0);
    (void)fprintf(out, "\"%s\"", cell->str);
}

static void write_cell(FILE *out, const json_t *value, const char *currency) {
    const json_int_t number = json_integer_value(value);
    if (json_is_string(value))
        write_text(out, json_string_value(value));
    else if (json_is_integer(value) && currency)
        (void)fprintf(out, "%s%s", number < 0 ? "-" : "", money_format(ABS(number), currency).text);
    else if (json_is_integer(value))
        (void)fprintf(out, "%" JSON_INTEGER_FORMAT, number);
}

static void write_row(const struct export *export, const json_t *order, const json_t *row) {
    const json_t *sources[] = {order, row, json_object_get(order, "shipping_address")};
    const struct export_column *columns = export->is_of_money ? money_columns : line_columns;
    json_auto_t *object = export->is_json ? json_object() : NULL;
    for (const struct export_column *it = columns; it->name; it++) {
        json_t *value = json_object_get(sources[it->source], it->member ? it->member : it->name);
        if (object) {
            json_object_set(object, it->name, value ? value : json_null());
            continue;
        }
        (void)fputs(it == columns ? "" : ",", export->out);
        write_cell(export->out, value,
                   it->is_money ? member_text(export->is_of_money ? row : order, "currency") : NULL);
    }
    if (object)
        (void)json_dumpf(object, export->out, JSON_COMPACT);
    (void)fputs(object ? "\n" : "\r\n", export->out);
}

/* Shipping is on an order's first line only, so that each column adds up. */
static void write_lines(const struct export *export, const json_t *order) {
    const json_t *lines = json_object_get(order, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *line = json_array_get(lines, i);
        for (const char *const *name = (const char *const[]){"shipping_fee", "shipping_tax", NULL}; *name; name++)
            json_object_set_new(line, *name, json_integer(i ? 0 : member_number(order, *name)));
        write_row(export, order, line);
    }
}

static void write_if_in_time(const struct export *export, const json_t *order, json_t *row, const char *type) {
    int64_t at = 0;
    json_object_set_new(row, "type", json_string(type));
    if (time_parse(member_text(row, "ended_at"), &at) && at >= export->from && (!export->to || at < export->to))
        write_row(export, order, row);
}

/* Only money that moved. A refund is negative. */
static void write_money(const struct export *export, const json_t *order) {
    const json_t *payments = json_object_get(order, "payments"), *refunds = json_object_get(order, "refunds");
    json_auto_t *charges = json_object();
    for (size_t i = 0; i < json_array_size(payments); i++) {
        json_t *payment = json_array_get(payments, i);
        if (!*member_text(payment, "reference"))
            continue;
        json_object_set(charges, member_text(payment, "id"), payment);
        write_if_in_time(export, order, payment, "charge");
    }
    for (size_t i = 0; i < json_array_size(refunds); i++) {
        json_t *refund = json_array_get(refunds, i),
               *charge = json_object_get(charges, member_text(refund, "payment_id"));
        if (!charge || strcmp(member_text(refund, "status"), "succeeded") != 0)
            continue;
        json_object_update_missing(refund, charge);
        for (const char *const *name = (const char *const[]){"amount", "tax", "included_tax", NULL}; *name; name++)
            json_object_set_new(refund, *name, json_integer(-member_number(refund, *name)));
        write_if_in_time(export, order, refund, "refund");
    }
}

static bool write_order(void *context, const json_t *order, struct error *err) {
    const struct export *export = context;
    (export->is_of_money ? write_money : write_lines)(export, order);
    return !ferror(export->out) || error_set(err, "could not write: %s", g_strerror(errno));
}

bool export_write(const struct admin_api *api, struct export *export, struct error *err) {
    g_autoptr(GString) path = g_string_new("/admin/v1/orders?limit=100");
    if (export->from && !export->is_of_money) /* an order of any age can have a refund since */
        g_string_append_printf(path, "&from=%s", time_format(export->from).text);
    if (export->to)
        g_string_append_printf(path, "&to=%s", time_format(export->to).text);
    for (const struct export_column *it = export->is_of_money ? money_columns : line_columns;
         !export->is_json && it->name; it++)
        (void)fprintf(export->out, "%s%s", it->name, it[1].name ? "," : "\r\n");
    return admin_api_list(api, path->str, write_order, export, err) &&
           (fflush(export->out) == 0 || error_set(err, "could not write: %s", g_strerror(errno)));
}
