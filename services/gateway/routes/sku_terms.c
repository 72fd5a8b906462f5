#include "common/domain/sku_terms.h"
#include "common/domain/money.h"
#include "services/gateway/routes/routes.h"

/* A comma would break ?sku=a,b, and clients drop . and .. from a path. */
bool is_catalog_name(const char *text) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == ',')
            return false;
    return *text && strcmp(text, ".") != 0 && strcmp(text, "..") != 0 && *text != ' ' && !g_str_has_suffix(text, " ") &&
           g_utf8_strlen(text, -1) <= MAX_SKU_LENGTH;
}

static struct term_value read_term(struct input *input, const struct sku_term *term) {
    const enum need need = term->is_required ? REQUIRED : OPTIONAL;
    switch (term->kind) {
    case TERM_TEXT:
    case TERM_CURRENCY:
        return (struct term_value){.text = input_text(input, term->name, need, term->max)};
    case TERM_MONEY:
    case TERM_COUNT:
        return (struct term_value){.number = input_int(input, term->name, need, term->min, term->max)};
    case TERM_SWITCH:
        return (struct term_value){.number = input_bool(input, term->name)};
    case TERM_TIME:
        return (struct term_value){.number = input_time(input, term->name)};
    case TERM_DURATION:
        return (struct term_value){.number = input_duration(input, term->name, term->min, term->max)};
    }
    g_assert_not_reached();
}

Sku *input_sku_terms(struct input *input, const char *sku) {
    Sku *terms = PB_NEW(input->request->arena, Sku, .sku = sku);
    if (!is_catalog_name(sku))
        input_complain(input, "sku",
                       "must be 1 to %d characters, with no comma, control character or space at either end, and not "
                       "\".\" or \"..\"",
                       MAX_SKU_LENGTH);
    EACH_TERM (term) {
        const struct term_value value = read_term(input, term);
        sku_term_set(terms, term->name, value);
        if (term->kind == TERM_CURRENCY && currency_decimals(value.text) < 0)
            input_complain(input, term->name, "must be an ISO 4217 code in capitals, such as USD");
        if (term->after && value.number && value.number <= sku_term_get(terms, term->after).number)
            input_complain(input, term->name, "must be after %s", term->after);
    }
    return terms;
}
