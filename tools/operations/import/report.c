/* Shows the admin API's account of an import, a line for each SKU that is created or changed. */
#include "tools/operations/import/upload.h"

#include "common/domain/money.h"
#include "tools/operations/members.h"

#include <string.h>

/* NULL for a rule that is not set. */
static const char *shown(struct arena *arena, const json_t *sku, const struct sku_term *term) {
    const json_t *value = json_object_get(sku, term->name);
    const char *currency = member_text(sku, "currency");
    if (term->kind == TERM_MONEY)
        return arena_printf(arena, "%s %s", money_format(json_integer_value(value), currency).text, currency);
    if (term == &stock_column)
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT,
                            member_number(sku, "available") + member_number(sku, "reserved") +
                                member_number(sku, "sold") - member_number(sku, "shortfall"));
    if (term->kind == TERM_CURRENCY || !value || json_is_null(value) || json_is_false(value))
        return NULL; /* the currency is shown with the price */
    if (json_is_true(value))
        return "yes";
    if (json_is_string(value) && term->kind != TERM_TEXT)
        return json_string_value(value);
    return arena_defer(arena, free, json_dumps(value, JSON_ENCODE_ANY));
}

static const char *or_unset(const char *text, const struct sku_term *term) {
    return text ? text : term->kind == TERM_SWITCH ? "no" : "none";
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
    const column_list columns = known_columns(&arena);
    EACH (column, columns) {
        const struct sku_term *term = column->term;
        const char *before = is_new ? NULL : shown(&arena, json_object_get(result, "before"), term);
        const char *after = shown(&arena, json_object_get(result, "after"), term);
        if (term != &sku_column && (term != &on_hand_column || report->shows_on_hand) && g_strcmp0(before, after) != 0)
            g_string_append_printf(terms, "%s %s %s%s%s", terms->len ? "," : "", term->name,
                                   is_new ? "" : or_unset(before, term), is_new ? "" : " -> ", or_unset(after, term));
    }
    (void)fprintf(report->out, "%s %s:%s\n", is_new ? "create" : "change", member_text(result, "sku"), terms->str);
}
