#include "common/domain/problem.h"
#include "common/domain/sku_terms.h"
#include "services/inventory/rules/stock.h"

#include <inttypes.h>
#include <string.h>

static bool omits(const SkuToImport *wanted, const char *term) {
    EACH_IN (name, wanted, omitted)
        if (strcmp(name, term) == 0)
            return true;
    return false;
}

static Sku *merge(struct arena *arena, const Sku *current, const SkuToImport *wanted) {
    Sku *merged = arena_copy(arena, wanted->terms, sizeof *merged);
    EACH_TERM (term)
        sku_term_set(merged, term->name, sku_term_get(omits(wanted, term->name) ? current : wanted->terms, term->name));
    merged->number = current->number;
    merged->sale = current->sale;
    merged->sales = current->sales;
    merged->version = current->version;
    merged->counting_earlier_orders = current->counting_earlier_orders;
    merged->reserved = current->reserved;
    merged->sold = current->sold;
    merged->gone = current->gone;
    merged->tracked = current->tracked;
    merged->counted_at = current->counted_at;
    merged->available = current->available;
    merged->shortfall = current->shortfall;
    if (wanted->meaning == SKU_TO_IMPORT__MEANING__TOTAL && wanted->stock != stock_total(current)) {
        merged->available = wanted->stock - current->reserved - current->sold;
        merged->shortfall = 0;
    }
    sku_derive_on_hand(merged);
    return merged;
}

static Problem *check_and_count(struct arena *arena, const Sku *current, const SkuToImport *wanted, Sku *after) {
    if (!current && omits(wanted, "title"))
        return problem_in_field(arena, "sku", "does not exist. A new one needs a title, a price and a currency");
    Problem *problem = current ? NULL : sku_check_new_name(arena, after->sku);
    if (problem || wanted->meaning != SKU_TO_IMPORT__MEANING__ON_HAND)
        return problem;
    return stock_count(arena, &(struct stock){after}, wanted->stock, after->counted_at, 0, after->counted_at);
}

ImportedSku *import_plan(struct arena *arena, const Sku *current, const SkuToImport *wanted) {
    Sku *after = merge(arena, current ? current : PB_NEW(arena, Sku, .sku = wanted->terms->sku), wanted);
    ImportedSku *plan = PB_NEW(arena, ImportedSku, .sku = after->sku, .outcome = IMPORTED_SKU__OUTCOME__REFUSED,
                               .before = current ? arena_copy(arena, current, sizeof *current) : NULL);
    const Problem *problem = check_and_count(arena, current, wanted, after);
    if (problem) {
        plan->field = *problem->field ? problem->field : "on_hand";
        plan->detail = problem->detail;
    } else if (after->available < 0) {
        plan->field = "stock";
        plan->detail = arena_printf(arena,
                                    "A stock of %" PRId64 " is less than the %" PRId64 " reserved and %" PRId64
                                    " sold. Stock is the total ever stocked. For what is on the shelf, use on_hand.",
                                    wanted->stock, after->reserved, after->sold);
    } else if (after->sale_ends_at && after->sale_ends_at <= after->sale_starts_at) {
        plan->field = omits(wanted, "sale_ends_at") ? "sale_starts_at" : "sale_ends_at";
        plan->detail = arena_printf(arena, "The sale would start at %s and end at %s. Give both times.",
                                    time_format(after->sale_starts_at).text, time_format(after->sale_ends_at).text);
    } else {
        plan->after = after;
        if (!current)
            plan->outcome = IMPORTED_SKU__OUTCOME__CREATED;
        else if (bytes_equal(pb_pack(arena, current), pb_pack(arena, after)))
            plan->outcome = IMPORTED_SKU__OUTCOME__UNCHANGED;
        else
            plan->outcome = IMPORTED_SKU__OUTCOME__CHANGED;
    }
    return plan;
}

Problem *import_refusal(struct arena *arena, const ImportedSku *plan) {
    const bool is_short = strcmp(plan->field, "stock") == 0;
    return PB_NEW(arena, Problem, .code = is_short ? PROBLEM__CODE__INSUFFICIENT_STOCK : PROBLEM__CODE__INVALID_REQUEST,
                  .detail = arena_printf(arena, "%s: %s", plan->sku, plan->detail), .field = plan->field,
                  .sku = plan->sku);
}
