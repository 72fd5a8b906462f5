#include "services/order/store/event_writer.h"

#include "services/order/rules/transitions.h"
#include "services/order/store/sql.h"

#include <inttypes.h>
#include <string.h>

typedef Orderly__Events__V1__EventLine EventLine;

void event_append(GString *packed, Event *event) {
    EventBatch part = ORDERLY__EVENTS__V1__EVENT_BATCH__INIT;
    part.events = &event;
    part.n_events = 1;
    pb_append(packed, &part);
}

static void close_row(struct event_writer *writer, struct batch *batch) {
    if (!writer->count)
        return;
    db_add_row(batch->db, &writer->rows, DB_INT(writer->count),
               DB_BYTES(BYTES(writer->packed->str, writer->packed->len)));
    g_string_truncate(writer->packed, 0);
    writer->count = 0;
}

/* The public message has no const strings, so that its file needs no import. Packing only reads them. */
static EventLine **describe_lines(struct arena *arena, const Order *order) {
    EventLine **lines = arena_alloc(arena, order->n_lines * sizeof(EventLine *));
    for (size_t i = 0; i < order->n_lines; i++) {
        const Line *line = order->lines[i];
        lines[i] = ARENA_NEW(arena, EventLine, .base.descriptor = &orderly__events__v1__event_line__descriptor,
                             .sku = (char *)line->sku, .quantity = line->quantity, .unit_price = line->unit_price,
                             .seller = (char *)line->seller);
    }
    return lines;
}

void events_add(struct event_writer *writer, struct batch *batch, const Order *order, const char *type, int64_t now) {
    char id[80];
    g_snprintf(id, sizeof id, "%" PRIu64 ".%" PRId64 "%s", order->id, order->version, strchr(type, '.'));
    struct short_text status = status_name(order->status),
                      placed_by = pb_enum_name(&order__placer__descriptor, (int)order->placed_by);
    if (!writer->packed)
        writer->packed = arena_string(batch->arena);
    event_append(writer->packed, &(Event){.base.descriptor = &orderly__events__v1__event__descriptor,
                                          .id = id,
                                          .type = (char *)type,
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
                                          .discount = order->discount});
    if (++writer->count == ENVELOPE_FULL_ITEMS || writer->packed->len >= ENVELOPE_FULL_BYTES)
        close_row(writer, batch);
}

void events_save(struct event_writer *writer, struct batch *batch) {
    close_row(writer, batch);
    db_query_columns(batch->db, &sql_add_events, &writer->rows);
}
