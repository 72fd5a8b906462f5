#include "common/domain/lines.h"

#include "common/domain/limits.h"
#include "common/domain/money.h"

#include <string.h>

bool lines_are_valid(Line *const *lines, size_t count) {
    if (count < 1 || count > MAX_LINES)
        return false;
    for (size_t i = 0; i < count; i++) {
        const Line *line = lines[i];
        const int64_t amounts[] = {line->unit_price, line->discount, line->tax, line->included_tax};
        if (!money_is_in_range(amounts, G_N_ELEMENTS(amounts)) || line->quantity < 1 || line->quantity > MAX_QUANTITY ||
            line->restocked < 0 || line->restocked > line->quantity || lines_find(lines, i, line->sku))
            return false;
    }
    return true;
}

bool lines_subtotal(Line *const *lines, size_t count, int64_t *subtotal) {
    *subtotal = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t amount = 0;
        if (!money_multiply(lines[i]->unit_price, lines[i]->quantity, &amount) ||
            !money_add(*subtotal, amount, subtotal))
            return false;
    }
    return true;
}

Line *lines_find(Line *const *lines, size_t count, const char *sku) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(lines[i]->sku, sku) == 0)
            return lines[i];
    return NULL;
}
