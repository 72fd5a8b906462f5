#include "services/order/desk.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

struct report {
    uint64_t order_id;
    const char *source; /* NULL if the item is no report */
};

static struct report describe(const Item *item) {
    switch (item->kind_case) {
    case ITEM__KIND_STOCK_HELD:
        return (struct report){item->stock_held->order_id, "inventory"};
    case ITEM__KIND_STOCK_REFUSED:
        return (struct report){item->stock_refused->order_id, "inventory"};
    case ITEM__KIND_ATTEMPT_REPORT:
        return (struct report){item->attempt_report->order_id, "provider"};
    case ITEM__KIND_REFUND_REPORT:
        return (struct report){item->refund_report->order_id, "provider"};
    case ITEM__KIND_TIMER_DUE:
        return (struct report){item->timer_due->subject_id, "timer"};
    default:
        return (struct report){0};
    }
}

static bool apply(struct step *step, const Item *item) {
    switch (item->kind_case) {
    case ITEM__KIND_STOCK_HELD:
        return order_stock_held(step, item->stock_held);
    case ITEM__KIND_STOCK_REFUSED:
        if (item->stock_refused->problem)
            order_stock_refused(step, item->stock_refused->problem);
        return item->stock_refused->problem;
    case ITEM__KIND_ATTEMPT_REPORT:
        return order_attempt_reported(step, item->attempt_report);
    case ITEM__KIND_REFUND_REPORT:
        return order_refund_reported(step, item->refund_report);
    default:
        order_timer_due(step, item->timer_due->due_at);
        return true;
    }
}

static void handle(struct desk *desk, const struct work *work) {
    const struct report report = describe(work->item);
    struct folder *folder = desk_find(desk, report.order_id);
    if (!report.source) {
        batch_set_aside_unexpected(desk->batch, work);
    } else if (!folder) {
        batch_set_aside(desk->batch, work, "there is no such order");
    } else {
        struct step *step = desk_begin_step(desk, folder, (struct cause){report.source});
        if (apply(step, work->item))
            desk_end_step(desk, folder, step, work->item);
        else
            batch_set_aside(desk->batch, work, "the report contradicts the order");
    }
}

void order_handle_saga(struct batch *batch) {
    struct desk *desk = desk_new(batch);
    EACH_WORK (work, batch)
        desk_want(desk, describe(work->item).order_id);
    desk_lock(desk);
    EACH_WORK (work, batch)
        handle(desk, work);
    desk_save(desk);
}
