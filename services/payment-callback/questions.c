#include "common/domain/letter_calls.h"
#include "services/payment-callback/exceptions.h"
#include "services/payment-callback/lanes.h"
#include "services/payment-callback/providers/providers.h"

static ProviderList *list_providers(struct arena *arena) {
    ProviderList *list = PB_NEW(arena, ProviderList);
    EACH (provider, *providers_all())
        PB_ADD(arena, list, data, PB_NEW(arena, Provider, .name = provider->name, .action = provider->action));
    return list;
}

void questions_answer(struct batch *batch) {
    EACH_WORK (work, batch) {
        const Item *item = work->item;
        switch (item->kind_case) {
        case ITEM__KIND_LIST_PROVIDERS:
            batch_answer(batch, work, list_providers(batch->arena));
            break;
        case ITEM__KIND_LIST_EXCEPTIONS:
            batch_answer(batch, work, exceptions_list(batch, item->list_exceptions));
            break;
        case ITEM__KIND_RESOLVE_EXCEPTION:
            batch_answer(batch, work, exceptions_resolve(batch, item->resolve_exception, item->actor));
            break;
        case ITEM__KIND_DEAD_LETTER_CALL:
            batch_answer(batch, work, letter_calls_answer(batch, item->dead_letter_call));
            break;
        default:
            batch_set_aside_unexpected(batch, work);
        }
    }
}
