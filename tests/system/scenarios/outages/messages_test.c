/* Messages that no healthy service sends: repeated, late, damaged, or from a later release. */
#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

#define NEW(...) PB_NEW(story_arena, __VA_ARGS__)

static uint64_t id_of(struct order order) {
    return g_ascii_strtoull(order.id, NULL, 10);
}

static void add(struct envelope_writer *envelope, const void *message) {
    envelope_add(envelope, pb_choose(NEW(Item), message));
}

static void deliver(const char *queue, const struct envelope_writer *envelope) {
    broker_carries(shop, queue, envelope->packed);
    expect_receipt(envelope);
}

static void deliver_alone(const char *queue, const void *message) {
    struct envelope_writer envelope = new_envelope();
    add(&envelope, message);
    deliver(queue, &envelope);
}

/* Timers show each time that they are handled, as a row. These never fall due. */
static const SetTimer *distant_timer(const char *name) {
    return NEW(SetTimer, .queue = own(name), .due_at = clock_now() + DAYS(365), .subject_id = 1);
}

static void expect_timers(const char *name, const char *count) {
    expect_text(sql(shop, "SELECT count(*) FROM timeout.timer WHERE queue = '$%s'", name), count);
}

/* Also clears them, as an operator would. */
static void expect_dead_letters(const char *schema, const char *count) {
    expect_sql(shop, count, "SELECT count(*) FROM %s.dead_letter", schema);
    sql(shop, "DELETE FROM %s.dead_letter", schema);
}

static Line **one_kettle(void) {
    return ARENA_NEW(story_arena, Line *, NEW(Line, .sku = own("kettle"), .quantity = 1));
}

static const HoldStock *hold_for(uint64_t order_id) {
    return NEW(HoldStock, .order_id = order_id, .buyer = own("ada"), .lines = one_kettle(), .n_lines = 1);
}

SCENARIO(a_duplicate_envelope_is_handled_once_and_earns_another_receipt) {
    struct envelope_writer envelope = new_envelope();
    add(&envelope, distant_timer("repeated"));
    for (int i = 0; i < 5; i++)
        broker_carries(shop, TIMEOUT_QUEUE, envelope.packed);
    for (int i = 0; i < 5; i++)
        expect_receipt(&envelope);
    expect_timers("repeated", "1");
}

SCENARIO(a_hold_repeated_in_a_new_envelope_takes_no_more_stock) {
    given_stock(shop, "kettle", 5);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    deliver_alone(INVENTORY_QUEUE, hold_for(id_of(order)));
    expect_stock(shop, "kettle", .available = 4, .reserved = 1);

    buyer_cancels(shop, order);
    expect_stock(shop, "kettle", .available = 5);
    deliver_alone(INVENTORY_QUEUE, hold_for(id_of(order)));
    expect_stock(shop, "kettle", .available = 5);
    expect_promises_kept(shop);
    expect_history(shop, order, "reserving pending_payment cancelled");
}

SCENARIO(a_release_that_overtakes_its_hold_strands_nothing) {
    given_stock(shop, "kettle", 1);
    const uint64_t order_id = order_id_make(clock_now(), shard_of_buyer(own("ada")), 1);
    deliver_alone(INVENTORY_QUEUE,
                  NEW(SettleStock, .order_id = order_id, .buyer = own("ada"), .lines = one_kettle(), .n_lines = 1));
    deliver_alone(INVENTORY_QUEUE, hold_for(order_id));
    expect_text(sql(shop, "SELECT available FROM inventory.sku WHERE sku = '$kettle'"), "1");
}

SCENARIO(an_early_timer_cancels_nothing) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    deliver_alone(order_databases[0].lanes[ORDER_SAGA],
                  NEW(TimerDue, .due_at = clock_now(), .subject_id = id_of(order)));
    expect_order(shop, order, "pending_payment");
}

SCENARIO(garbage_on_any_queue_becomes_a_dead_letter_and_the_sale_goes_on) {
    GString *garbage = g_string_assign(arena_string(story_arena), "\xff\xff\xff not protobuf");
    const struct order_database *orders = &order_databases[0];
    const char *const queues[] = {orders->lanes[ORDER_PLACEMENTS], orders->lanes[ORDER_SAGA], INVENTORY_QUEUE,
                                  PAYMENT_QUEUE, TIMEOUT_QUEUE};
    for (size_t i = 0; i < G_N_ELEMENTS(queues); i++)
        broker_carries(shop, queues[i], garbage);

    given_stock(shop, "kettle", 1);
    given_paid_order(shop, "ada", "kettle", 1);
    expect_dead_letters("orders", "2");
    expect_dead_letters("inventory", "1");
    expect_dead_letters("payment", "1");
    expect_dead_letters("timeout", "1");
}

SCENARIO(poison_goes_to_the_dead_letters_and_its_neighbours_proceed) {
    sql(shop, "ALTER TABLE timeout.timer ADD CONSTRAINT poison CHECK (queue <> '$refused_by_postgres')");
    struct envelope_writer envelope = new_envelope();
    add(&envelope, distant_timer("before"));
    add(&envelope, distant_timer("refused_by_postgres"));
    add(&envelope, NEW(SetTimer, .queue = "not.a.queue"));
    add(&envelope, NEW(SetTimer, .queue = "\xff"));
    add(&envelope, NEW(GetSku, .sku = "meant for inventory"));
    add(&envelope, distant_timer("after"));
    deliver(TIMEOUT_QUEUE, &envelope);
    sql(shop, "ALTER TABLE timeout.timer DROP CONSTRAINT poison");

    expect_timers("before", "1");
    expect_timers("after", "1");
    expect_dead_letters("timeout", "4");
}

SCENARIO(a_kind_from_a_newer_release_is_left_for_a_replica_that_knows_it) {
    static const char item_of_kind_1000[] = {0x1a, 3, (char)0xc2, 0x3e, 0};
    const int64_t redelivered = broker_redeliveries(shop, TIMEOUT_QUEUE);
    struct envelope_writer newer = new_envelope();
    add(&newer, distant_timer("beside_the_new_kind"));
    g_string_append_len(newer.packed, item_of_kind_1000, sizeof item_of_kind_1000);
    broker_carries(shop, TIMEOUT_QUEUE, newer.packed);
    deliver_alone(TIMEOUT_QUEUE, distant_timer("behind"));
    EVENTUALLY(broker_redeliveries(shop, TIMEOUT_QUEUE) > redelivered, "the envelope was not offered again");

    expect_timers("behind", "1");
    expect_timers("beside_the_new_kind", "0");
    expect_dead_letters("timeout", "0");
}

SCENARIO(a_call_from_a_newer_release_is_to_be_repeated) {
    static const char call_1_of_kind_1000[] = {0x1a, 5, 0x10, 1, (char)0xc2, 0x3e, 0};
    GString *newer = g_string_append_len(new_envelope().packed, call_1_of_kind_1000, sizeof call_1_of_kind_1000);
    const Answer *answer = broker_answers(shop, INVENTORY_READS, newer);
    EXPECT(answer->body_case == ANSWER__BODY_PROBLEM && answer->problem->code == PROBLEM__CODE__UNAVAILABLE);
}
