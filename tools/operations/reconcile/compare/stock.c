/* Counts against the ledger and the holds, and holds against orders. */
#include "common/domain/lines.h"
#include "services/order/admin/admin.h"
#include "tools/operations/reconcile/compare/compare.h"

#include <inttypes.h>
#include <string.h>

/* Sales leave the size of a gap alone, so it is part of the key: a gap that changes is a new finding. */
void compare_stock(const struct stock_sums *stock, struct findings *findings) {
    const int64_t counted = stock->available + stock->reserved + stock->sold;
    g_autofree char *ledger_gap = g_strdup_printf("%s %+" PRId64, stock->sku, counted - stock->stocked);
    g_autofree char *hold_gaps = g_strdup_printf("%s %+" PRId64 " %+" PRId64, stock->sku, stock->reserved - stock->held,
                                                 stock->sold - stock->kept);
    if (counted != stock->stocked)
        findings_add(findings, STOCK_LEDGER, (struct topic){.reference = ledger_gap},
                     "The counts of %s add up to %" PRId64 ", but its ledger to %" PRId64 ".", stock->sku, counted,
                     stock->stocked);
    if (stock->reserved != stock->held || stock->sold != stock->kept)
        findings_add(findings, STOCK_COUNT, (struct topic){.reference = hold_gaps},
                     "%s counts %" PRId64 " reserved and %" PRId64 " sold, but its holds make %" PRId64 " and %" PRId64
                     ".",
                     stock->sku, stock->reserved, stock->sold, stock->held, stock->kept);
    if (stock->overdue)
        findings_add(findings, OFFER_OVERDUE, (struct topic){.reference = stock->sku},
                     "%" PRId64 " offers of %s should have lapsed an hour ago.", stock->overdue, stock->sku);
}

static bool is(const char *state, const char *wanted) {
    return strcmp(state, wanted) == 0;
}

static const char *state_due(const Order *order) {
    if (order->status == ORDER__STATUS__PENDING_PAYMENT || order->status == ORDER__STATUS__PAYING)
        return "held";
    return is_paid_status(order->status) ? "sold" : "released";
}

static const struct held_line *find_hold(const struct order_record *record, const char *sku) {
    EACH (hold, record->holds)
        if (is(hold->sku, sku))
            return hold;
    return NULL;
}

enum agreement { AGREES, LAGS, CONTRADICTS };

/* A hold lags if the order's settlement would put it right. */
static enum agreement judge_hold(const char *due, const Line *line, const struct held_line *hold) {
    if (!hold || is(hold->state, "released"))
        return !line || is(due, "released") ? AGREES : CONTRADICTS;
    if (!line || line->quantity != hold->quantity || line->restocked < hold->restocked)
        return CONTRADICTS;
    if (is(hold->state, due))
        return line->restocked == hold->restocked ? AGREES : LAGS;
    return is(hold->state, "held") ? LAGS : CONTRADICTS;
}

static const char *shown_units(struct arena *arena, const char *state, int64_t quantity, int64_t restocked) {
    const char *units = arena_printf(arena, "%" PRId64 " %s", quantity, state);
    return restocked ? arena_printf(arena, "%s and %" PRId64 " of them restocked", units, restocked) : units;
}

struct worst {
    enum agreement agreement;
    const Line *line;
    const struct held_line *hold;
};

static void weigh(struct worst *worst, const char *due, const Line *line, const struct held_line *hold) {
    const enum agreement agreement = judge_hold(due, line, hold);
    if (agreement > worst->agreement)
        *worst = (struct worst){agreement, line, hold};
}

static void compare_with_order(struct arena *scratch, const struct order_record *record, struct findings *findings) {
    const Order *order = record->order;
    const char *due = state_due(order);
    struct worst worst = {AGREES};
    EACH_IN (line, order, lines)
        weigh(&worst, due, line, find_hold(record, line->sku));
    EACH (hold, record->holds)
        weigh(&worst, due, lines_find(order->lines, order->n_lines, hold->sku), hold);
    const Line *line = worst.line;
    const struct held_line *hold = worst.hold;
    if (!line && !hold)
        return;
    findings_add(findings, worst.agreement == LAGS ? HOLD_UNSETTLED : HOLD_MISMATCH, topic_of_order(scratch, order->id),
                 "Of %s, order %" PRIu64 " should have %s, but inventory has %s.", line ? line->sku : hold->sku,
                 order->id, line ? shown_units(scratch, due, line->quantity, line->restocked) : "none",
                 hold ? shown_units(scratch, hold->state, hold->quantity, hold->restocked) : "no hold");
    if (worst.agreement == LAGS)
        findings_offer_repair(findings, SENT_BY_ORDER,
                              PB_NEW(scratch, SettleStock, .order_id = order->id, .buyer = order->buyer,
                                     .lines = order->lines, .n_lines = order->n_lines,
                                     .sold = is_paid_status(order->status)));
    else if (line && (!hold || is(hold->state, "released")) && order->accepted_at)
        findings_offer_recovery(findings,
                                PB_NEW(scratch, RestateStock, .settlement = settlement_of_order(scratch, order),
                                       .restores_holds = true, .is_unpaid = !is_paid_status(order->status)));
}

static void report_orphans(struct arena *scratch, const struct order_record *record, struct findings *findings) {
    SettleStock *release = PB_NEW(scratch, SettleStock, .order_id = record->order_id);
    bool may_be_paid = record->charges.count > 0;
    EACH (hold, record->holds) {
        if (is(hold->state, "released") || (is(hold->state, "sold") && record->archived_before))
            continue;
        PB_ADD(scratch, release, lines, PB_NEW(scratch, Line, .sku = hold->sku, .quantity = hold->quantity));
        release->buyer = hold->buyer;
        may_be_paid |= !is(hold->state, "held");
    }
    if (release->n_lines == 0)
        return;
    findings_add(findings, HOLD_WITHOUT_ORDER, topic_of_order(scratch, record->order_id),
                 "Inventory keeps %" PRId64 " of %s for order %" PRIu64 ", which does not exist.",
                 release->lines[0]->quantity, release->lines[0]->sku, record->order_id);
    if (!may_be_paid)
        findings_offer_repair(findings, SENT_BY_ORDER, release);
}

void compare_holds(struct arena *scratch, const struct order_record *record, struct findings *findings) {
    if (!record->order)
        report_orphans(scratch, record, findings);
    else if (record->order->status != ORDER__STATUS__RESERVING)
        compare_with_order(scratch, record, findings);
}
