#include "tests/system/scenarios/sales/drop.h"

#include "tests/support/scenario.h"

#define WAITLIST "'waitlist': {'offer_window': '1h'}"
#define BRIEF_OFFERS "'waitlist': {'offer_window': '1s'}"

static json_t *entries(void) {
    return whole_list(as_staff(shop, "GET /admin/v1/sales/$drop/entries?limit=7"));
}

SCENARIO(the_draw_follows_the_seed_that_was_committed_to) {
    const char *commitment =
        text_at(given_drop(shop, 3, "'starts_at': '%s', " WAITLIST, time_from_now(HOURS(1))), "draw.commitment");
    for (int i = 0; i < 20; i++)
        expect_reply(entering(shop, text("b%d", i), "small", 1), 201, "{'status': 'waiting', 'position': null}");
    expect_status(entering(shop, "b0", "small", 1), 200);
    expect_reply(as_visitor(shop, "GET /v1/sales/$drop"), 200, "{'draw': {'seed': null}}");
    expect_complaint(operator_runs(shop, "sale verify %s", own("drop")), "not been drawn");

    expect_status(putting_drop(shop, WAITLIST), 200);
    uint8_t seed[32];
    EXPECT(hex_decode(
        seed, sizeof seed,
        text_at(expect_soon(as_visitor(shop, "GET /v1/sales/$drop"), 200, "{'draw': {'seed': '*'}}"), "draw.seed")));
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, seed, sizeof seed);
    expect_text(digest, commitment);
    const char *previous = "";
    int64_t rank = 0;
    EACH_ELEMENT (entry, entries()) {
        const char *key =
            arena_defer(story_arena, g_free,
                        g_compute_hmac_for_string(G_CHECKSUM_SHA256, seed, sizeof seed, text_at(entry, "buyer"), -1));
        EXPECT(strcmp(previous, key) < 0);
        previous = key;
        rank++;
        expect_like(entry, rank <= 3 ? "{'status': 'offered'}" : "{'position': %" PRId64 "}", rank - 3);
    }
    expect_number(rank, 20);
    expect_stock(shop, "small", .reserved = 3);

    expect_status(putting_drop(shop, "'starts_at': '%s', " WAITLIST, time_from_now(HOURS(1))), 200);
    expect_reply(entering(shop, "late", "small", 1), 201, "{'position': 18}");
    EXPECT(strstr(expect_success(operator_runs(shop, "sale verify %s", own("drop"))), "20 entries"));
    sql(shop, "UPDATE inventory.entry SET place = 1 WHERE sku = '$small' AND place = "
              "(SELECT max(place) FROM inventory.entry WHERE sku = '$small' AND place < 1::bigint << 60)");
    expect_complaint(operator_runs(shop, "sale verify %s", own("drop")), "out of order");
}

SCENARIO(units_that_come_back_go_to_the_next_and_nobody_overtakes) {
    given_drop(shop, 1, WAITLIST);
    const struct order first = buyer_orders(shop, "ada", "small", 1);
    buyers_enter(shop, "bob cy di");
    EXPECT(header_of(finished(as_buyer(shop, "di", "GET /v1/sales/$drop/entry")), "Retry-After"));
    buyer_cancels(shop, first);
    expect_entry(shop, "bob", "offered");
    expect_position(shop, "di", 2);
    expect_problem(ordering(shop, "ada", "small", 1), 409, "sold_out");
    expect_problem(ordering(shop, "bob", "small", 2), 409, "sold_out");
    expect_reply(ordering_with(shop, "bob", "{'lines': [{'sku': '$small', 'quantity': 1}], 'expected_total': 1}"), 409,
                 "{'code': 'price_changed'}");

    buyer_cancels(shop, buyer_orders(shop, "bob", "small", 1));
    expect_entry(shop, "bob", "lapsed");
    expect_entry(shop, "cy", "offered");
    buyer_pays(shop, placed(back_end_ordering(shop, "{'buyer': '$cy', 'lines': [{'sku': '$small', 'quantity': 1}]}")));
    expect_entry(shop, "di", "closed");
    expect_reply(as_staff(shop, "GET /admin/v1/sales/$drop"), 200,
                 "{'entries': {'ordered': 1, 'paid': 1, 'lapsed': 1, 'closed': 1}}");
    staff_adjust_stock(shop, "small", 2);
    expect_entry(shop, "di", "offered");
    buyer_orders(shop, "ada", "small", 1);
    expect_stock(shop, "small", .reserved = 2, .sold = 1);
    expect_success(operator_runs(shop, "reconcile"));
}

SCENARIO(an_entry_that_cannot_be_filled_keeps_its_place_and_blocks_nobody) {
    given_drop(shop, 0, WAITLIST);
    expect_status(entering(shop, "ada", "small", 2), 201);
    buyers_enter(shop, "bob");
    staff_adjust_stock(shop, "small", 1);
    expect_entry(shop, "bob", "offered");
    staff_adjust_stock(shop, "small", 1);
    expect_position(shop, "ada", 1);
    expect_reply(as_buyer(shop, "bob", "DELETE /v1/sales/$drop/entry"), 200, "{'status': 'withdrawn'}");
    expect_like(expect_entry(shop, "ada", "offered"), "{'quantity': 2}");
}

SCENARIO(units_are_kept_for_the_waitlist_until_its_pace_allows) {
    given_drop(shop, 0, "'waitlist': {'offer_window': '1h', 'offers_per_second': 1}");
    buyers_enter(shop, "ada bob cy");
    staff_adjust_stock(shop, "small", 3);
    const struct call *outsider = finished(ordering(shop, "di", "small", 1));
    expect_entry(shop, "cy", "offered");
    const json_t *all = entries();
    EXPECT(time_at(all, "2.offered_at") - time_at(all, "0.offered_at") >= 1500);
    EXPECT(is_like(outsider->json, "{'code': 'offer_required'}") || is_like(outsider->json, "{'code': 'sold_out'}"));
}

SCENARIO(an_offer_lapses_to_the_next_but_waits_for_an_order_that_came_in_time) {
    given_drop(shop, 1, "'attempts_per_buyer': 1, " BRIEF_OFFERS);
    buyers_enter(shop, "ada bob cy");
    expect_entry(shop, "ada", "lapsed");
    expect_problem(entering(shop, "ada", "small", 1), 409, "too_many_attempts");
    expect_status(putting_drop(shop, "'waitlist': {'offer_window': '2s'}"), 200);
    const int64_t expires_at = time_at(expect_entry(shop, "cy", "offered"), "offer_expires_at");
    process_freezes(shop, "order");
    struct call *queued = with_header("Prefer: respond-async", ordering(shop, "cy", "small", 1));
    expect_status(queued, 202);
    buyers_enter(shop, "di");
    clock_reaches(expires_at + 600);
    process_thaws(shop, "order");
    expect_status(decided(shop, queued), 200);
    expect_position(shop, "di", 1);
}

SCENARIO(a_pause_costs_nobody_their_turn) {
    given_drop(shop, 0, BRIEF_OFFERS);
    buyers_enter(shop, "ada bob");
    staff_adjust_stock(shop, "small", 1);
    staff_edit_sku(shop, "small", "{'paused': true}");
    clock_reaches(time_at(expect_entry(shop, "ada", "offered"), "offer_expires_at") + 600);
    expect_entry(shop, "ada", "offered");
    staff_edit_sku(shop, "small", "{'paused': false}");
    expect_soon(ordering(shop, "ada", "small", 1), 201, "{}");
    expect_position(shop, "bob", 1);
}

SCENARIO(staff_strike_an_entry_lower_the_limit_and_end_the_sale) {
    given_drop(shop, 2, "'limit_per_buyer': 2, " WAITLIST);
    expect_status(entering(shop, "ada", "small", 2), 201);
    expect_status(entering(shop, "bob", "small", 2), 201);
    buyers_enter(shop, "cy di");
    expect_problem(with_new_key(as_staff(shop, "POST /admin/v1/skus/$small/stock {'delta': -1}")), 409,
                   "insufficient_stock");
    expect_status(putting_drop(shop, "'limit_per_buyer': 1, " WAITLIST), 200);
    expect_reply(as_staff(shop, "DELETE /admin/v1/sales/$drop/entries/$ada"), 200, "{'status': 'withdrawn'}");
    expect_like(expect_entry(shop, "bob", "offered"), "{'quantity': 1}");
    expect_entry(shop, "cy", "offered");
    expect_problem(as_staff(shop, "DELETE /admin/v1/sales/$drop"), 409, "illegal_transition");

    expect_status(putting_drop(shop, "'ends_at': '%s', " WAITLIST, time_from_now(0)), 200);
    expect_entry(shop, "bob", "closed");
    expect_entry(shop, "di", "closed");
    expect_stock(shop, "small", .available = 2);
    expect_problem(entering(shop, "eve", "small", 1), 409, "not_on_sale");
}

SCENARIO(a_change_after_the_start_goes_to_the_back) {
    given_drop(shop, 0, WAITLIST);
    buyers_enter(shop, "ada bob");
    expect_reply(entering(shop, "ada", "small", 1), 200, "{'position': 1}");
    expect_reply(entering(shop, "ada", "small", 2), 200, "{'position': 2}");
    expect_position(shop, "bob", 1);
    expect_problem(as_buyer(shop, "cy", "GET /v1/sales/$drop/entry"), 404, "not_found");
}

SCENARIO(entries_are_erased_with_their_buyer_and_pruned_after_the_sale, "ORDERLY_KEEP_ENTRIES=1s") {
    given_drop(shop, 1, WAITLIST);
    buyers_enter(shop, "ada bob");
    expect_reply(as_staff(shop, "POST /admin/v1/buyers/$ada/erase {'reason': 'asked'}"), 200, "{'entries_erased': 1}");
    expect_like(entries(), "[{'buyer': null, 'status': 'withdrawn'}, {'buyer': '$bob', 'status': 'offered'}]");
    expect_status(putting_drop(shop, "'ends_at': '%s', " WAITLIST, time_from_now(0)), 200);
    expect_sql(shop, "0", "SELECT count(*) FROM inventory.entry");
    expect_stock(shop, "small", .available = 1);
}
