/* Hands what the other services report to the rules of the order that it is about. */
#include "common/domain/ids.h"
#include "order_statements.h"
#include "services/order/desk.h"
#include "services/order/handlers.h"
#include "services/order/rules/rules.h"

METRIC(forwarded, INFRASTRUCTURE, "orderly_forwarded_items_total",
       "Reports and timers that were passed on to the database that their order has moved to.");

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

static void handle(struct desk *desk, const struct work *work, struct report report) {
    struct folder *folder = desk_find(desk, report.order_id);
    if (!folder) {
        batch_set_aside(desk->batch, work, "there is no such order");
        return;
    }
    struct step *step = desk_begin_step(desk, folder, (struct cause){report.source});
    if (apply(step, work->item))
        desk_end_step(desk, folder, step, work->item);
    else
        batch_set_aside(desk->batch, work, "the report contradicts the order");
}

typedef LIST(const struct work *) work_list;

static const char *same_lane_of(const struct order_database *database, const Item *item) {
    return item->kind_case == ITEM__KIND_TIMER_DUE ? database->timers : database->saga;
}

/* The other services know no map: they report to the database that asked. What is about a shard that has left follows
 * it, and what is about a frozen one comes round again until it is clear where the shard will be. */
static void pass_on(struct fence *fence, work_list strays) {
    struct batch *batch = fence->batch;
    const struct order_database *homes[SHARD_COUNT] = {0};
    for (struct db_rows *rows = db_query(batch->db, &sql_find_moved_shards); db_next(rows);)
        homes[(uint64_t)db_int(rows, "shard") % SHARD_COUNT] =
            &order_databases[(uint64_t)db_int(rows, "home") % MAX_ORDER_DATABASES];
    EACH (work, strays) {
        const Item *item = (*work)->item;
        const unsigned shard = order_id_shard(describe(item).order_id);
        if (fence_has_frozen(fence, shard)) {
            batch_send_later(batch, same_lane_of(fence->database, item), item->trace, pb_chosen(item));
        } else if (homes[shard] && homes[shard] != fence->database) {
            batch_send(batch, same_lane_of(homes[shard], item), item->trace, pb_chosen(item));
            batch_count(batch, &forwarded, 0);
        } else {
            batch_set_aside(batch, *work, "the order's shard was never in this database");
        }
    }
}

void order_handle_saga(struct batch *batch) {
    struct desk *desk = desk_new(batch);
    EACH_WORK (work, batch)
        desk_want(desk, describe(work->item).order_id);
    desk_lock(desk);
    work_list strays = {0};
    EACH_WORK (work, batch) {
        const struct report report = describe(work->item);
        if (!report.source)
            batch_set_aside_unexpected(batch, work);
        else if (fence_serves_order(desk->fence, report.order_id))
            handle(desk, work, report);
        else
            LIST_ADD(batch->arena, strays, work);
    }
    if (strays.count)
        pass_on(desk->fence, strays);
    desk_save(desk);
}
