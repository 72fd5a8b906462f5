#include "common/messaging/handlers.h"

const struct handler *handler_find(const struct handler_table *table, Item__KindCase kind) {
    for (const struct handler *handler = table->handlers; handler->kind; handler++)
        if (handler->kind == kind)
            return handler;
    return NULL;
}

static const char *find_fault(const struct handler_table *table, struct arena *arena, const Item *item) {
    const struct handler *handler = handler_find(table, item->kind_case);
    if (!handler)
        return arena_printf(arena, "a %s is not handled here", pb_type_name(pb_chosen(item)));
    return handler->validate ? handler->validate(item) : NULL;
}

static void remove_faulty_items(const struct handler_table *table, struct batch *batch) {
    size_t kept = 0;
    EACH_WORK (work, batch) {
        const char *fault = find_fault(table, batch->arena, work->item);
        if (fault)
            batch_dead_letter(batch, work, fault);
        else
            batch->work.at[kept++] = *work;
    }
    batch->work.count = kept;
}

void handlers_run(const struct handler_table *table, struct batch *batch) {
    remove_faulty_items(table, batch);
    if (table->begin)
        table->begin(batch);
    EACH_WORK (work, batch) {
        const struct handler *handler = handler_find(table, work->item->kind_case);
        if (handler->lock)
            handler->lock(batch, work);
    }
    if (table->load)
        table->load(batch);
    EACH_WORK (work, batch)
        handler_find(table, work->item->kind_case)->apply(batch, work);
    if (table->save)
        table->save(batch);
}
