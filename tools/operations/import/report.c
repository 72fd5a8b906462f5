#include "tools/operations/import/report.h"

#include "common/domain/money.h"
#include "tools/operations/import/header.h"
#include "tools/orderly/members.h"

#include <string.h>

/* NULL for a rule that is not set. */
static const char *shown(struct arena *arena, const json_t *sku, enum column column) {
    const json_t *value = json_object_get(sku, column_names[column]);
    const char *currency = member_text(sku, "currency");
    if (column == COLUMN_PRICE)
        return arena_printf(arena, "%s %s", money_format(json_integer_value(value), currency).text, currency);
    if (column == COLUMN_STOCK)
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT,
                            member_number(sku, "available") + member_number(sku, "reserved") +
                                member_number(sku, "sold"));
    if (column == COLUMN_CURRENCY || !value || json_is_null(value) || json_is_false(value))
        return NULL; /* the currency is shown with the price */
    if (json_is_true(value))
        return "yes";
    if (json_is_string(value) && column != COLUMN_TITLE && column != COLUMN_SELLER)
        return json_string_value(value);
    return arena_defer(arena, free, json_dumps(value, JSON_ENCODE_ANY));
}

static const char *or_unset(const char *text, enum column column) {
    return text ? text : column == COLUMN_PAUSED || column == COLUMN_ONE_UNPAID_ORDER ? "no" : "none";
}

void report_add(struct report *report, const json_t *result) {
    if (strcmp(member_text(result, "outcome"), "unchanged") == 0) {
        report->unchanged++;
        return;
    }
    const bool is_new = strcmp(member_text(result, "outcome"), "created") == 0;
    ++*(is_new ? &report->created : &report->changed);
    if (!report->out)
        return;

    SCOPED(arena) arena = {0};
    GString *terms = arena_string(&arena);
    for (enum column column = COLUMN_TITLE; column < COLUMN_COUNT; column++) {
        const char *before = is_new ? NULL : shown(&arena, json_object_get(result, "before"), column);
        const char *after = shown(&arena, json_object_get(result, "after"), column);
        if (g_strcmp0(before, after) != 0)
            g_string_append_printf(terms, "%s %s %s%s%s", terms->len ? "," : "", column_names[column],
                                   is_new ? "" : or_unset(before, column), is_new ? "" : " -> ",
                                   or_unset(after, column));
    }
    (void)fprintf(report->out, "%s %s:%s\n", is_new ? "create" : "change", member_text(result, "sku"), terms->str);
}
