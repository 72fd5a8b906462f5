#include "common/domain/addresses.h"
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

static json_t *printed_json(struct outcome outcome) {
    const char *output = expect_success(outcome);
    return json_from(output, strlen(output));
}

static json_t *dead_letters(void) {
    json_t *letters = json_spelled("[]");
    g_auto(GStrv) lines = g_strsplit(expect_success(operator_runs(shop, "dead-letters list --json")), "\n", -1);
    for (char **line = lines; *line && **line; line++)
        EXPECT(json_array_append(letters, json_from(*line, strlen(*line))) == 0);
    return letters;
}

static json_t *expect_letters(size_t count) {
    json_t *letters;
    EVENTUALLY(json_array_size(letters = dead_letters()) == count, "the dead letters are %s", json_shown(letters));
    return letters;
}

static void queue_gets(const char *queue, const void *message, int copies) {
    struct envelope_writer envelope = new_envelope();
    for (int i = 0; i < copies; i++)
        envelope_add(&envelope, pb_choose(PB_NEW(story_arena, Item), message));
    broker_carries(shop, queue, envelope.packed);
    expect_receipt(&envelope);
}

SCENARIO(a_payment_that_was_set_aside_pays_its_order_when_replayed) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    sql(shop, "ALTER TABLE orders.orders ADD CONSTRAINT mistake CHECK (id <> %s OR status <> 'paid')", order.id);
    provider_charges(buyer_starts_paying(shop, order));

    const char *id = text_at(expect_letters(1), "0.id");
    EXPECT(g_pattern_match_simple(text("%s * AttemptReport *\"mistake\"\n", id),
                                  expect_success(operator_runs(shop, "dead-letters list"))));
    expect_like(printed_json(operator_runs(shop, "dead-letters show %s", id)),
                "{'queue': 'order0-saga', 'sender': 'payment', 'item': {'attempt_report': {'order_id': '%s'}}}",
                order.id);

    expect_success(operator_runs(shop, "dead-letters replay %s", id)); /* too early */
    expect_complaint(operator_runs(shop, "dead-letters replay %s", id), "there is no dead letter");
    id = text_at(expect_letters(1), "0.id");
    expect_order(shop, order, "paying");

    sql(shop, "ALTER TABLE orders.orders DROP CONSTRAINT mistake");
    expect_success(operator_runs(shop, "dead-letters replay %s", id));
    expect_order(shop, order, "paid");
    expect_stock(shop, "kettle", .sold = 1);
    expect_money(shop, order, 1000, 0);
}

SCENARIO(more_dead_letters_than_one_read_takes_are_each_replayed_once) {
    sql(shop, "ALTER TABLE timeout.timer ADD CONSTRAINT mistake CHECK (queue <> '$later')");
    queue_gets(TIMEOUT_QUEUE, PB_NEW(story_arena, SetTimer, .queue = own("later"), .due_at = clock_now() + DAYS(365)),
               200);
    expect_letters(200);
    sql(shop, "ALTER TABLE timeout.timer DROP CONSTRAINT mistake");
    const int64_t handled = shop_metric(shop, "timeout", "orderly_items_total");
    expect_success(operator_runs(shop, "dead-letters replay all"));
    expect_promises_kept(shop);
    expect_number(shop_metric(shop, "timeout", "orderly_items_total") - handled, 200);
}

SCENARIO(garbage_in_any_schema_is_shown_and_can_only_be_discarded) {
    const char *const queues[] = {order_databases[0].lanes[ORDER_SAGA], INVENTORY_QUEUE, PAYMENT_QUEUE, TIMEOUT_QUEUE};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        broker_carries(shop, queues[i], g_string_assign(arena_string(story_arena), "\xff\x1b"));
    expect_letters(G_N_ELEMENTS(queues));
    expect_complaint(operator_runs(shop, "dead-letters replay all"), "failed for 4 of 4");

    size_t i = 0;
    EACH_ELEMENT (letter, expect_letters(G_N_ELEMENTS(queues)))
        expect_like(printed_json(operator_runs(shop, "dead-letters discard %s", text_at(letter, "id"))),
                    "{'queue': '%s', 'kind': 'unreadable', 'bytes': 'ff1b'}", queues[i++]);
    expect_letters(0);
}

SCENARIO(a_request_to_place_an_order_is_never_replayed) {
    queue_gets(order_databases[0].lanes[ORDER_PLACEMENTS],
               PB_NEW(story_arena, PlaceOrder, .buyer = "\x1b[2J\xff", .key_digest = BYTES("\x01\xfe", 2)), 1);
    const json_t *letter = value_at(expect_letters(1), "0");
    expect_like(letter, "{'item': {'place_order': {'buyer': '\\u001b[2J\\ufffd', 'key_digest': '01fe'}}}");
    expect_complaint(operator_runs(shop, "dead-letters replay %s", text_at(letter, "id")), "must not become an order");
    expect_success(operator_runs(shop, "dead-letters discard %s", text_at(letter, "id")));
}

SCENARIO(what_is_no_id_of_a_dead_letter_is_refused) {
    const char *const wrong[] = {"''", "7", "orders", "orders:", "orders:0", "orders:1x", "gateway:1", "all"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        expect_wrong_usage(operator_runs(shop, "dead-letters discard %s", wrong[i]), "is no id");
}

static struct call *letters_of(const char *service) {
    return as_staff(shop, "GET /admin/v1/dead-letters?service=%s", service);
}

SCENARIO(staff_replay_a_dead_letter_over_http_once_and_are_audited) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    sql(shop, "ALTER TABLE inventory.hold ADD CONSTRAINT mistake CHECK (state <> 'released') NOT VALID");
    buyer_cancels(shop, order);
    const json_t *page = expect_soon(letters_of("inventory"), 200,
                                     "{'data': [{'service': 'inventory', 'kind': 'SettleStock', 'order_id': '%s',"
                                     " 'replayable': true, 'payload': {'settle_stock': {'buyer': '$ada'}}}]}",
                                     order.id);
    sql(shop, "ALTER TABLE inventory.hold DROP CONSTRAINT mistake");

    const char *id = text_at(page, "data.0.id");
    struct call *replay = as_staff(shop, "POST /admin/v1/dead-letters/%s/replay {'reason': 'mended'}", id);
    expect_reply(replay, 200, "{'id': '%s'}", id);
    expect_problem(again(replay), 404, "not_found");
    expect_stock(shop, "kettle", .available = 1);
    expect_soon(as_staff(shop, "GET /admin/v1/audit?limit=2"), 200,
                "{'data': [{'status': 404}, {'path': '%s', 'reason': 'mended', 'status': 200}]}", replay->path);
}

SCENARIO(huge_dead_letters_are_all_listed_over_http_and_can_be_discarded) {
    sql(shop,
        "INSERT INTO timeout.dead_letter (queue, reason, body) SELECT 'timeout', 'garbage', "
        "decode(repeat('ff', size), 'hex') FROM unnest('{1000000}'::int[] || array_fill(60000, '{10}') || 1) AS size");
    json_t *letters = whole_list(letters_of("timeout"));
    expect_number((int64_t)json_array_size(letters), 12);
    expect_like(value_at(letters, "0"), "{'kind': 'unreadable', 'replayable': false, 'payload': {'bytes': 'ff'}}");
    expect_number((int64_t)json_object_size(value_at(letters, "11.payload")), 0);
    expect_problem(as_staff(shop, "POST /admin/v1/dead-letters/%s/replay", text_at(letters, "0.id")), 422,
                   "invalid_request");
    EACH_ELEMENT (letter, letters)
        expect_status(as_staff(shop, "POST /admin/v1/dead-letters/%s/discard", text_at(letter, "id")), 200);

    expect_invalid(letters_of("gateway"), "service");
    expect_problem(as_staff(shop, "POST /admin/v1/dead-letters/gateway:1/discard"), 404, "not_found");
}
