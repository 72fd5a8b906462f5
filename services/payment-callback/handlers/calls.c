#include "common/domain/handlers/dead_letters.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"

static void list_providers(struct batch *batch, const struct work *work) {
    struct arena *arena = batch->arena;
    ProviderList *list = PB_NEW(arena, ProviderList);
    EACH (provider, *providers_all()) {
        Provider *shown =
            PB_NEW(arena, Provider, .name = provider->name, .action = action_of(provider->methods[0].method));
        for (const struct payment_method *it = provider->methods; it->method; it++) {
            PB_ADD(arena, shown, methods, it->method);
            PB_ADD(arena, shown, needs, it->need ? it->need : "");
        }
        PB_ADD(arena, list, data, shown);
    }
    batch_answer(batch, work, list);
}

static const struct handler handlers[] = {
    {ITEM__KIND_LIST_PROVIDERS, .apply = list_providers},
    {ITEM__KIND_LIST_EXCEPTIONS, .apply = exceptions_list},
    {ITEM__KIND_RESOLVE_EXCEPTION, .apply = exceptions_resolve},
    {ITEM__KIND_DEAD_LETTER_CALL, .apply = answer_dead_letter_call},
    {0},
};
const struct handler_table payment_call_handlers = {handlers};
