/* A bill's rows against the payment service's charges and refunds.
 *
 * Money moves at the provider at some moment between when we began it and when we booked it. If a midnight lies in
 * between, it may be on either day's bill. It is missed only with the last of those bills, and only if the earlier
 * ones were compared and had no match for it. */
#include "tools/operations/reconcile/compare/compare.h"

#include <string.h>

/* How long polling may take to find a charge whose callback was lost. */
#define POLLED_WITHIN HOURS(1)
/* The same where the bill does not say whose charge it is, so that nobody knows whether it is polled for. */
#define USUALLY_POLLED_WITHIN MINUTES(5)

struct matching {
    struct arena *arena;
    struct bill_review *review;
    const struct bill_group *group;
    struct findings *findings;
    bool *is_billed; /* by position in group->booked */
};

static bool is_refund(const struct money *money) {
    return *money->about.refund_id;
}

static bool is_due_with(const struct bill_review *review, const struct money *money) {
    return money->booked_at && bill_day_of(review->format, money->booked_at + CLOCK_MARGIN) == review->day;
}

static bool may_be_of_day(const struct bill_review *review, const struct money *money) {
    return money->begun_at - CLOCK_MARGIN < review->day + DAYS(1) &&
           (!money->booked_at || money->booked_at + CLOCK_MARGIN >= review->day);
}

static bool is_same_money(const struct bill_row *row, const struct money *money) {
    return row->amount == money->about.amount && strcmp(row->currency, money->about.currency) == 0;
}

static struct topic topic_of(const struct matching *matching, const struct billed *billed) {
    const struct bill_row *row = &billed->row;
    const char *refund_id = *row->refund_id || row->movement == MOVEMENT_CHARGE ? row->refund_id : row->source;
    struct topic about = {.provider = matching->review->provider,
                          .payment_id = row->payment_id,
                          .refund_id = refund_id,
                          .reference = row->reference,
                          .amount = row->amount,
                          .currency = row->currency};
    EACH (money, matching->group->booked)
        about.order_id = money->about.order_id;
    if (billed->attempt)
        about.order_id = billed->attempt->order_id;
    return about;
}

static const char *shown_bill(const struct matching *matching) {
    const struct bill_review *review = matching->review;
    return arena_printf(matching->arena, "%s's bill of %s", review->provider,
                        bill_date_of(review->format, review->day).text);
}

static const char *shown(struct arena *arena, const struct topic *about, bool is_a_refund) {
    const char *id = is_a_refund ? about->refund_id : about->reference;
    return arena_printf(arena, "the %s %s%sof %s", is_a_refund ? "refund" : "charge", id, *id ? " " : "",
                        shown_money(arena, about->amount, about->currency));
}

static void report_row(const struct matching *matching, enum finding_kind kind, const struct billed *billed,
                       const struct money *money, const char *fault) {
    const struct topic listed = topic_of(matching, billed);
    findings_add(matching->findings, kind, money ? money->about : listed, "Row %zu of %s has %s%s.", billed->row.number,
                 shown_bill(matching), shown(matching->arena, &listed, billed->row.movement != MOVEMENT_CHARGE), fault);
}

/* 0 if the row cannot be about that money; the higher, the likelier. A refund without our id goes by its amount. */
static int likeness(const struct matching *matching, const struct bill_row *row, size_t position) {
    const struct money *money = &matching->group->booked.at[position];
    if (is_refund(money) != (row->movement != MOVEMENT_CHARGE))
        return 0;
    if (*row->source && strcmp(row->source, money->about.refund_id) == 0) /* it was made at the provider */
        return 4;
    if (*row->refund_id)
        return strcmp(row->refund_id, money->about.refund_id) == 0;
    const bool is_same_charge = strcmp(row->reference, money->about.reference) == 0;
    if (row->movement == MOVEMENT_CHARGE)
        return is_same_charge;
    if (!is_same_charge || !is_same_money(row, money) || (money->is_outside && *row->source))
        return 0;
    if (row->movement == MOVEMENT_BOUNCE)
        return money->status == REFUND__STATUS__SUCCEEDED ? 1 : 2;
    if (matching->is_billed[position] || !may_be_of_day(matching->review, money))
        return 0;
    if (money->was_matched)
        return 1;
    return is_due_with(matching->review, money) && money->status != REFUND__STATUS__FAILED && !money->is_overruled ? 3
                                                                                                                   : 2;
}

static const struct money *find_booked(const struct matching *matching, const struct bill_row *row) {
    const struct money *best = NULL;
    int best_likeness = 0;
    for (size_t i = 0; i < matching->group->booked.count; i++) {
        const int its_likeness = likeness(matching, row, i);
        best = its_likeness > best_likeness ? &matching->group->booked.at[i] : best;
        best_likeness = MAX(best_likeness, its_likeness);
    }
    return best;
}

static void take_unbooked_charge(const struct matching *matching, const struct billed *billed) {
    struct bill_review *review = matching->review;
    const struct bill_row *row = &billed->row;
    const int64_t age = review->now - row->at;
    if (!billed->attempt && *row->payment_id) {
        report_row(
            matching, UNKNOWN_PAYMENT, billed, NULL,
            arena_printf(matching->arena, ", under the payment id %s, which was not opened there", row->payment_id));
        return;
    }
    LIST_ADD(matching->arena, review->matches, topic_of(matching, billed)); /* it may yet be booked */
    if (billed->attempt ? billed->attempt->is_live && age < POLLED_WITHIN : age < USUALLY_POLLED_WITHIN) {
        review->in_flight++;
        return;
    }
    report_row(matching, CHARGE_NOT_BOOKED, billed, NULL, ", which is not in the books");
    if (billed->attempt)
        findings_offer_repair(matching->findings, SENT_BY_ORDER,
                              PB_NEW(matching->arena, CheckAttempt, .payment_id = row->payment_id));
}

static void take_booked(const struct matching *matching, const struct billed *billed, const struct money *money) {
    struct bill_review *review = matching->review;
    bool *is_billed = &matching->is_billed[money - matching->group->booked.at];
    if (*is_billed)
        report_row(matching, BILL_DUPLICATE, billed, money, " a second time");
    else if (!is_same_money(&billed->row, money))
        report_row(matching, BILL_AMOUNT, billed, money,
                   arena_printf(matching->arena, ", which is booked as %s",
                                shown_money(matching->arena, money->about.amount, money->about.currency)));
    else if (money->status == REFUND__STATUS__FAILED && !review->format->lists_failed_refunds)
        report_row(matching, REFUND_PAID_AFTER_FAILURE, billed, money, ", which is booked as failed");
    if (!is_due_with(review, money))
        LIST_ADD(matching->arena, review->matches, money->about);
    *is_billed = true;
}

static const struct money *charge_of(const struct matching *matching, const struct bill_row *row) {
    EACH (money, matching->group->booked)
        if (!is_refund(money) && strcmp(money->about.reference, row->reference) == 0)
            return money;
    return NULL;
}

static void take_unbooked_refund(const struct matching *matching, const struct billed *billed) {
    const struct money *charge = charge_of(matching, &billed->row);
    const struct topic about = topic_of(matching, billed);
    report_row(matching, REFUND_NOT_BOOKED, billed, NULL, ", which is not in the books");
    if (!charge || !*about.refund_id || about.amount == 0 || about.amount > charge->about.amount)
        return;
    matching->findings->list.at[matching->findings->list.count - 1].about.payment_id =
        arena_text(&matching->findings->arena, charge->about.payment_id);
    LIST_ADD(matching->arena, matching->review->matches, about); /* it may yet be booked */
    findings_offer_repair(matching->findings, SENT_BY_ORDER,
                          PB_NEW(matching->arena, SendRefund, .instruction = SEND_REFUND__INSTRUCTION__BOOK,
                                 .refund_id = about.refund_id, .order_id = charge->about.order_id,
                                 .payment_id = charge->about.payment_id, .provider = about.provider,
                                 .reference = about.reference, .amount = about.amount, .currency = about.currency));
}

static void take_dispute(const struct matching *matching, const struct billed *billed) {
    const struct money *charge = charge_of(matching, &billed->row);
    const struct topic about = topic_of(matching, billed);
    if (!charge || !charge->dispute_reports)
        findings_add(matching->findings, DISPUTE_NOT_BOOKED, about,
                     "Row %zu of %s has a dispute of %s about the charge %s, which is not in the books.",
                     billed->row.number, shown_bill(matching),
                     shown_money(matching->arena, about.amount, about.currency), about.reference);
}

static void take_row(const struct matching *matching, const struct billed *billed) {
    const enum movement movement = billed->row.movement;
    const struct money *money = find_booked(matching, &billed->row);
    if (movement == MOVEMENT_DISPUTE || movement == MOVEMENT_REVERSAL) {
        take_dispute(matching, billed);
    } else if (movement == MOVEMENT_BOUNCE) {
        if (!money || (money->status == REFUND__STATUS__SUCCEEDED && !money->is_overruled))
            report_row(matching, BOUNCE_NOT_BOOKED, billed, money, " coming back, which is not in the books");
    } else if (money) {
        take_booked(matching, billed, money);
    } else if (movement == MOVEMENT_REFUND) {
        take_unbooked_refund(matching, billed);
    } else {
        take_unbooked_charge(matching, billed);
    }
}

static void miss(const struct matching *matching, const struct money *money) {
    struct bill_review *review = matching->review;
    if (!is_due_with(review, money) || money->booked_at >= review->complete_until || money->was_matched ||
        money->is_overruled || money->status == REFUND__STATUS__FAILED)
        return;
    if (money->begun_at - CLOCK_MARGIN < review->compared_since)
        review->undecided++;
    else
        findings_add(matching->findings, is_refund(money) ? REFUND_NOT_BILLED : CHARGE_NOT_BILLED, money->about,
                     "The books have %s, which is not on %s.", shown(matching->arena, &money->about, is_refund(money)),
                     shown_bill(matching));
}

void compare_bill_group(struct arena *scratch, struct bill_review *review, const struct bill_group *group,
                        struct findings *findings) {
    const struct matching matching = {scratch, review, group, findings,
                                      arena_alloc(scratch, group->booked.count * sizeof(bool))};
    EACH (billed, group->rows)
        take_row(&matching, billed);
    for (size_t i = 0; i < group->booked.count; i++)
        if (!matching.is_billed[i])
            miss(&matching, &group->booked.at[i]);
}
