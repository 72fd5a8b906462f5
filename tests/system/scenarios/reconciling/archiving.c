#include "tests/system/scenarios/reconciling/archiving.h"

#include "common/domain/ids.h"

#include <sys/stat.h>

static void make_earlier(int64_t *time) {
    *time -= *time ? AGE : 0;
}

struct order grown_old(struct shop *shop, struct order order) {
    Order *document = stored_document(shop, order);
    document->id -= order_id_make(document->created_at, 0, 0) - order_id_make(document->created_at - AGE, 0, 0);
    make_earlier(&document->expires_at);
    make_earlier(&document->completes_at);
    EACH_IN (payment, document, payments)
        make_earlier(&payment->ended_at);
    EACH_IN (refund, document, refunds)
        make_earlier(&refund->ended_at);
    document_becomes(shop, order, pb_pack(story_arena, document));

    const char *id = id_format(story_arena, document->id), *age = text("interval '%" PRId64 " ms'", AGE);
    const char *const updates[] = {"orders.history SET",
                                   "orders.payment_reference SET",
                                   "inventory.hold SET",
                                   "inventory.seller_order SET",
                                   "payment.exception SET",
                                   "payment.attempt SET due_at = NULL,",
                                   text("payment.charge SET created_at = created_at - %s,", age),
                                   text("payment.refund SET settled_at = settled_at - %s,", age)};
    GString *script = g_string_append(arena_string(story_arena), "SET LOCAL session_replication_role = replica;");
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++)
        g_string_append_printf(script, "UPDATE %s order_id = %s WHERE order_id = %s;", updates[i], id, order.id);
    sql(shop, "%s UPDATE orders.orders SET id = %s, changed_at = changed_at - %s WHERE id = %s", script->str, id, age,
        order.id);
    return (struct order){id, order.buyer};
}

void all_is_quiet(struct shop *shop) {
    expect_sql(shop, "0",
               "SELECT count(*) FROM (TABLE orders.outbox UNION ALL TABLE inventory.outbox"
               " UNION ALL TABLE payment.outbox) AS envelope");
}

const char *given_folder(struct shop *shop) {
    const char *folder = text("%s/%s", shop->stack->folder, own("archive"));
    EXPECT(mkdir(folder, S_IRWXU) == 0);
    return folder;
}

const char *archiving(const char *folder) {
    return text("archive --older-than 8d --json --to '%s'", folder);
}

static json_t *printed(struct outcome outcome) {
    const char *output = expect_success(outcome);
    return json_from(output, strlen(output));
}

json_t *archives(struct shop *shop, const char *folder, const char *options) {
    return printed(operator_runs(shop, "%s %s", archiving(folder), options));
}

json_t *lines_in(const char *folder) {
    return printed(
        program_runs("bash -o pipefail -c 'find %s -name \"*.jsonl.gz\" | sort | xargs -r zcat | jq -s .'", folder));
}
