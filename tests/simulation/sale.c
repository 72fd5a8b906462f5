#include "tests/simulation/sale.h"

#include "services/order/rules/decision.h"
#include "tests/simulation/broker.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/damage.h"
#include "tests/simulation/mover.h"
#include "tests/simulation/promises.h"
#include "tests/simulation/provider.h"
#include "tests/simulation/waitlist.h"

/* Once faults stop, every request has its answer and every message is handled within this time. */
#define SETTLES_WITHIN MINUTES(1)
enum { SALES = 2, ACTIONS_A_SECOND = 40, FINISHING_ROUNDS = 12 };

static struct outcome *result;
static int64_t busy_until;
static bool has_webhooks;

void __real_decision_change_status(struct decision *decision, enum trigger trigger);

void __wrap_decision_change_status(struct decision *decision, enum trigger trigger) {
    const Order *order = decision->order;
    result->transitions[order->status][trigger][IS(order, REFUNDING) ? order->status_before_refunding : 0]++;
    __real_decision_change_status(decision, trigger);
}

static void configure(void) {
    const char *const settings[][2] = {
        {"ORDERLY_JWT_SECRET", JWT_SECRET},
        {"ORDERLY_QUOTE_SECRET", QUOTE_SECRET},
        {"ORDERLY_BUYER_RATE", "0"},
        {"ORDERLY_PLACE_DEADLINE", duration_format(PLACE_DEADLINE).text},
        {"ORDERLY_PAY_WINDOW", "20s"},
        {"ORDERLY_CLOSE_GRACE", "8s"},
        {"ORDERLY_COMPLETE_AFTER", "2d"},
        {"ORDERLY_PROVIDERS", "first,second"},
        {"ORDERLY_PROVIDER_FIRST_URL", "https://first.test"},
        {"ORDERLY_PROVIDER_FIRST_API_KEY", "key"},
        {"ORDERLY_PROVIDER_FIRST_WEBHOOK_SECRET", PROVIDER_SECRET},
        {"ORDERLY_PROVIDER_SECOND_RATE", "1"},
        {"ORDERLY_PROVIDER_SECOND_URL", "https://second.test"},
        {"ORDERLY_PROVIDER_SECOND_API_KEY", "key"},
        {"ORDERLY_PROVIDER_SECOND_WEBHOOK_SECRET", PROVIDER_SECRET},
        /* Postgres times these by the real clock, which must decide nothing. */
        {"ORDERLY_DATABASE_TIMEOUT", "1m"},
        {"ORDERLY_IDLE_TRANSACTION_TIMEOUT", "1m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_setenv(settings[i][0], settings[i][1], true);
    struct error err;
    REQUIRE("simulator", settings_load(db_settings, &err) && settings_load(service_settings, &err), "%s", err.message);
}

/* Mostly a recent one, and rather one that something can be done with. */
static const struct order_record *choose_order(void) {
    const struct order_record *record = NULL;
    for (int tries = 0; tries < 4 && (!record || !(IS_UNPAID(record->order) || record->order->paid_at)); tries++)
        record = ONE_OF_THE_LAST(chance(70) ? 25 : 1000, records.orders);
    return record;
}

static void somebody_acts(G_GNUC_UNUSED void *subject) {
    if (world.now >= busy_until)
        return;
    after(between(0, 2 * SECONDS(1) / ACTIONS_A_SECOND), somebody_acts, NULL);
    const int64_t drawn = records.orders.count ? between(0, 99) : 0;
    if (drawn < 15)
        buyer_places_an_order();
    else if (drawn < 18)
        buyer_comes_back();
    else if (drawn < 38)
        buyer_acts_on(choose_order());
    else if (drawn < 55)
        staff_act_on(choose_order());
    else if (drawn < 63)
        staff_change_a_sku();
    else if (drawn < 75)
        somebody_acts_in_the_drop();
    else if (drawn < 93)
        buyer_reads(choose_order());
    else
        visitor_reads_skus();
}

/* `since` is when the faults stopped. */
static struct unsettled find_work_left(int64_t since) {
    const struct client_request *request = find_unanswered_request(MAX(since, world.now - SECONDS(15)));
    if (request)
        return (struct unsettled){request->path, "a request has no answer"};
    if (replicas_find_failing_lane())
        return (struct unsettled){replicas_find_failing_lane(), "P7: the lane does not work"};
    if (mover_is_at_work() || replicas_hold_locks())
        return (struct unsettled){"mover", "the move does not end"};
    EACH (record, records.orders)
        if (IS((*record)->order, RESERVING) && !(*record)->was_damaged)
            return (struct unsettled){(*record)->id, "P3: it is still reserving"};
    EACH (event, records.events)
        if ((*event)->committed_at <= since && !((*event)->is_read && (*event)->is_published))
            return (struct unsettled){(*event)->id, "the event is not in the feed, or not in the stream"};
    EACH (database, databases)
        if (!same((*database)->name, "gateway") &&
            run_sql(*database, "SELECT queue FROM outbox WHERE resends > 0 OR sent_at < now() - interval '1 s'"))
            return (struct unsettled){TEXT("%s", session_text(&(*database)->session, "queue")),
                                      "P7: an envelope has no receipt"};
    return find_stranded_units();
}

static void settle(void) {
    const int64_t since = world.now;
    struct unsettled left;
    do {
        run_for(SECONDS(1));
        left = find_work_left(since);
        REQUIRE(left.subject, !left.what || world.now - since < SETTLES_WITHIN, "%s, a minute after the faults",
                left.what);
    } while (left.what);
    result->slowest_settling = MAX(result->slowest_settling, world.now - since);
}

static void hold_a_sale(void) {
    drop_begin();
    faults_allow(true);
    broker_repeat_old_messages();
    for (int64_t parts = chance(30) ? 2 : 1, length = between(SECONDS(30), SECONDS(50)) / parts; parts > 0; parts--) {
        busy_until = world.now + length;
        somebody_acts(NULL);
        run_for(length);
        if (parts > 1) /* with work in hand and faults in force */
            skip_time(between(MINUTES(2), HOURS(30)));
    }
    faults_allow(false);
    settle();
    damage_repair();
    damage_follow_up();
    settle();
}

static struct unsettled find_leftovers(void) {
    EACH (database, databases)
        if (!same((*database)->name, "gateway") && run_sql(*database, "SELECT FROM dead_letter"))
            return (struct unsettled){"dead letter", "a dead letter cannot be got rid of"};
    const struct event_record *event = has_webhooks ? find_undelivered_event(world.now - HOURS(1)) : NULL;
    if (event)
        return (struct unsettled){ID_TEXT(event->order_id), "P10: an event is neither delivered nor replayed"};
    return find_unfinished_order();
}

/* Timers, and the payment service's later and later questions, take days. */
static void finish_every_order(void) {
    struct unsettled left = {0};
    for (int round = 0; round < FINISHING_ROUNDS && (round < 2 || left.what); round++) {
        skip_time(round % 2 ? DAYS(3) : HOURS(7));
        run_for(SECONDS(3));
        damage_follow_up();
        staff_finish_orders();
        if (has_webhooks)
            staff_replay_failed_deliveries();
        run_for(SECONDS(3));
        settle();
        if (round > 0)
            damage_forget();
        left = find_leftovers();
    }
    REQUIRE(left.subject, !left.what, "%s", left.what);
}

void run_seed(uint32_t seed, const char *folder, bool prints_trace, struct outcome *outcome) {
    result = outcome;
    world_begin(seed, prints_trace);
    configure();
    databases_begin(folder);
    run_sql(database_named("gateway"), "INSERT INTO staff_token (digest, name, scopes) VALUES (sha256('" STAFF_TOKEN
                                       "'), 'clerk', '{read,catalog,place,fulfil,refund,operate}')");
    faults_begin(outcome->faults);
    replicas_begin();
    run_for(SECONDS(1));
    has_webhooks = chance(50);
    if (has_webhooks)
        webhooks_begin();
    staff_stock_the_shop();
    feed_reader_begin();
    for (int sale = 0; sale < SALES; sale++) {
        for (int skips = sale == 0 ? 0 : 1 + 2 * chance(30); skips > 0; skips--) { /* the feed's reader keeps up */
            skip_time(between(skips > 1 ? DAYS(2) : HOURS(1), DAYS(3)));
            run_for(skips > 1 ? SECONDS(8) : 0);
        }
        hold_a_sale();
    }
    finish_every_order();
    outcome->orders = (int64_t)records.orders.count;
    outcome->duration = world.now - world.began_at;
    outcome->hash = world_hash();
}
