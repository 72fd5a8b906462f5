#include "services/order/store/event_writer.h"

#include "services/order/rules/transitions.h"
#include "services/order/store/sql.h"

#include <inttypes.h>
#include <string.h>

typedef Orderly__Events__V1__EventLine EventLine;
typedef Orderly__Events__V1__EventUnits EventUnits;
typedef Orderly__Events__V1__EventRefund EventRefund;
typedef Orderly__Events__V1__EventShipment EventShipment;
typedef Orderly__Events__V1__EventDispute EventDispute;

static void close_row(struct event_writer *writer, struct batch *batch, bool is_of_stock) {
    if (!writer->count)
        return;
    db_add_row(batch->db, &writer->rows, DB_INT(writer->count),
               DB_BYTES(BYTES(writer->packed->str, writer->packed->len)), DB_BOOL(is_of_stock));
    g_string_truncate(writer->packed, 0);
    writer->count = 0;
}

static void append(struct event_writer *writer, struct batch *batch, const Event *event) {
    if (!writer->packed)
        writer->packed = arena_string(batch->arena);
    event_append(writer->packed, event);
    if (++writer->count == ENVELOPE_FULL_ITEMS || writer->packed->len >= ENVELOPE_FULL_BYTES)
        close_row(writer, batch, !event->order_id);
}

void events_add_of_stock(struct event_writer *writer, struct batch *batch, const StockEvent *event) {
    LIST_ADD(batch->arena, writer->of_stock, event);
}

/* No order's state would tell that one is a repeat which the inbox has forgotten. */
static void append_those_of_stock(struct event_writer *writer, struct batch *batch) {
    struct db_columns ids = {0};
    EACH (event, writer->of_stock)
        db_add_row(batch->db, &ids, DB_TEXT((*event)->id), DB_TIME((*event)->at));
    GHashTable *unseen = arena_table_by_text(batch->arena);
    for (struct db_rows *rows = db_query_columns(batch->db, &sql_claim_stock_events, &ids, DB_INT(EVENT_RETENTION));
         db_next(rows);)
        g_hash_table_add(unseen, (char *)db_text(rows, "id"));
    EACH (each, writer->of_stock) {
        const StockEvent *event = *each;
        Event shown = ORDERLY__EVENTS__V1__EVENT__INIT;
        shown.id = (char *)event->id;
        shown.type = (char *)event->type;
        shown.at = event->at;
        shown.sku = (char *)event->sku;
        shown.sale = (char *)event->sale;
        shown.buyer = (char *)event->buyer;
        shown.quantity = event->quantity;
        shown.offer_expires_at = event->offer_expires_at;
        if (g_hash_table_remove(unseen, event->id))
            append(writer, batch, &shown);
    }
}

/* The public message has no const strings, so that its file needs no import. Packing only reads them. */
static EventLine **describe_lines(struct arena *arena, const Order *order) {
    EventLine **lines = arena_alloc(arena, order->n_lines * sizeof(EventLine *));
    for (size_t i = 0; i < order->n_lines; i++) {
        const Line *line = order->lines[i];
        lines[i] = ARENA_NEW(arena, EventLine, .base.descriptor = &orderly__events__v1__event_line__descriptor,
                             .sku = (char *)line->sku, .quantity = line->quantity, .unit_price = line->unit_price,
                             .seller = (char *)line->seller, .discount = line->discount, .tax = line->tax,
                             .included_tax = line->included_tax, .total = line->total, .unsent = line->unsent,
                             .shipped = line->shipped, .cancelled = line->cancelled, .returned = line->returned,
                             .restocked = line->restocked);
    }
    return lines;
}

static EventUnits **describe_units(struct arena *arena, Units *const *units, size_t count) {
    EventUnits **lines = arena_alloc(arena, count * sizeof(EventUnits *));
    for (size_t i = 0; i < count; i++)
        lines[i] = ARENA_NEW(arena, EventUnits, .base.descriptor = &orderly__events__v1__event_units__descriptor,
                             .sku = (char *)units[i]->sku, .quantity = units[i]->quantity);
    return lines;
}

static EventRefund *describe_refund(struct arena *arena, const Refund *refund) {
    return ARENA_NEW(
        arena, EventRefund, .base.descriptor = &orderly__events__v1__event_refund__descriptor, .id = (char *)refund->id,
        .status = arena_text(arena, pb_enum_name(&refund__status__descriptor, (int)refund->status).text),
        .amount = refund->amount, .shipping_fee = refund->shipping_fee, .tax = refund->tax,
        .included_tax = refund->included_tax, .lines = describe_units(arena, refund->lines, refund->n_lines),
        .n_lines = refund->n_lines, .restock = refund->restock);
}

static EventShipment *describe_shipment(struct arena *arena, const Shipment *shipment) {
    return ARENA_NEW(arena, EventShipment, .base.descriptor = &orderly__events__v1__event_shipment__descriptor,
                     .id = (char *)shipment->id, .carrier = (char *)shipment->carrier,
                     .tracking_number = (char *)shipment->tracking_number,
                     .lines = describe_units(arena, shipment->lines, shipment->n_lines), .n_lines = shipment->n_lines);
}

static EventDispute *describe_dispute(struct arena *arena, const Dispute *dispute) {
    return ARENA_NEW(arena, EventDispute, .base.descriptor = &orderly__events__v1__event_dispute__descriptor,
                     .id = (char *)dispute->id,
                     .status = arena_text(arena, pb_enum_name(&dispute__status__descriptor, (int)dispute->status).text),
                     .amount = dispute->amount, .reason = (char *)dispute->reason);
}

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const struct order_event *event,
                int64_t now) {
    char id[80];
    g_snprintf(id, sizeof id, "%" PRIu64 ".%" PRId64 "%s", order->id, order->version, strchr(event->type, '.'));
    struct short_text status = status_name(order->status),
                      placed_by = pb_enum_name(&order__placer__descriptor, (int)order->placed_by);
    append(writer, batch,
           &(Event){.base.descriptor = &orderly__events__v1__event__descriptor,
                    .id = id,
                    .type = (char *)event->type,
                    .order_id = order->id,
                    .version = order->version,
                    .at = now,
                    .buyer = (char *)order->buyer,
                    .status = status.text,
                    .currency = (char *)order->currency,
                    .total = order->total,
                    .refunded_total = order->refunded_total,
                    .lines = describe_lines(batch->arena, order),
                    .n_lines = order->n_lines,
                    .metadata = order->metadata,
                    .placed_by = placed_by.text,
                    .discount = order->discount,
                    .subtotal = order->subtotal,
                    .shipping_fee = order->shipping_fee,
                    .tax = order->tax,
                    .included_tax = order->included_tax,
                    .external_ref = (char *)order->external_ref,
                    .replaces = order->replaces,
                    .refund = event->refund ? describe_refund(batch->arena, event->refund) : NULL,
                    .dispute = event->dispute ? describe_dispute(batch->arena, event->dispute) : NULL,
                    .shipment = event->shipment ? describe_shipment(batch->arena, event->shipment) : NULL});
}

void events_save(struct event_writer *writer, struct batch *batch) {
    close_row(writer, batch, false);
    if (writer->of_stock.count)
        append_those_of_stock(writer, batch);
    close_row(writer, batch, true);
    db_query_columns(batch->db, &sql_add_events, &writer->rows);
}
