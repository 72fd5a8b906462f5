#include "common/domain/sku_terms.h"
#include "services/gateway/routes/routes.h"

static SkuToImport *read_sku(struct input *input) {
    struct arena *arena = input->request->arena;
    SkuToImport *wanted = PB_NEW(arena, SkuToImport);
    /* Only here does null differ from absent: it clears the rule. */
    EACH_TERM (term)
        if (!term->is_required && !json_object_get(input->object, term->name))
            PB_ADD(arena, wanted, omitted, term->name);
    wanted->terms = input_sku_terms(input, input_text(input, "sku", REQUIRED, MAX_SKU_LENGTH));
    wanted->stock = input_int(input, "stock", REQUIRED, 0, MAX_STOCK);
    return wanted;
}

void import_skus(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    ImportSkus *message = PB_NEW(request->arena, ImportSkus, .dry_run = input_bool(input, "dry_run"));
    GHashTable *named = arena_table_by_text(request->arena);
    const input_list elements = input_objects(input, "skus", REQUIRED, MAX_SKUS_PER_IMPORT);
    EACH (element, elements) {
        SkuToImport *wanted = read_sku(*element);
        if (!g_hash_table_add(named, (char *)wanted->terms->sku))
            input_complain(*element, "sku", "is named twice");
        PB_ADD(request->arena, message, skus, wanted);
    }
    forward(input, message);
}
