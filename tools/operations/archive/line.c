/* One line of an archive file. docs/retention.md describes it. */
#include "tools/operations/archive/archive.h"

#include "common/base/json_writer.h"
#include "common/protobuf/pb_json.h"

/* Members may be added without a new number. */
enum { FORMAT = 1 };

static void write_holds(GString *out, const struct order_record *record) {
    json_write_open(out, '[');
    EACH (hold, record->holds) {
        json_write_open(out, '{');
        json_write_text(json_write_key(out, "sku"), hold->sku);
        json_write_text(json_write_key(out, "state"), hold->state);
        json_write_int(json_write_key(out, "quantity"), hold->quantity);
        json_write_int(json_write_key(out, "restocked"), hold->restocked);
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
}

static void write_money(GString *out, money_list list) {
    json_write_open(out, '[');
    EACH (money, list) {
        json_write_open(out, '{');
        if (*money->about.refund_id)
            json_write_text(json_write_key(out, "refund_id"), money->about.refund_id);
        json_write_text(json_write_key(out, "payment_id"), money->about.payment_id);
        json_write_text(json_write_key(out, "provider"), money->about.provider);
        json_write_text(json_write_key(out, "reference"), money->about.reference);
        json_write_text(json_write_key(out, "status"),
                        pb_enum_name(&refund__status__descriptor, (int)money->status).text);
        json_write_int(json_write_key(out, "amount"), money->about.amount);
        json_write_text(json_write_key(out, "currency"), money->about.currency);
        json_write_text(json_write_key(out, "booked_at"), time_format(money->booked_at).text);
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
}

void archive_write_line(GString *out, const struct order_record *record, const History *history) {
    g_string_truncate(out, 0);
    json_write_open(out, '{');
    json_write_int(json_write_key(out, "format"), FORMAT);
    json_write_id(json_write_key(out, "id"), record->order_id);
    pb_write_json(json_write_key(out, "order"), record->order, FOR_STAFF);
    if (record->order && *record->order->placed_by_actor)
        json_write_text(json_write_key(out, "placed_by_actor"), record->order->placed_by_actor);
    json_write_open(json_write_key(out, "history"), '[');
    for (size_t i = 0; history && i < history->n_data; i++)
        pb_write_json(out, history->data[i], FOR_STAFF);
    json_write_close(out, ']');
    write_holds(json_write_key(out, "holds"), record);
    write_money(json_write_key(out, "charges"), record->charges);
    write_money(json_write_key(out, "refunds"), record->refunds);
    json_write_close(out, '}');
    g_string_append_c(out, '\n');
}
