/* Compares the databases, order by order.
 *
 * What a page shows is only a suspicion: the databases are read at different moments, and messages are on their way. So
 * the check waits until all that had been sent has arrived, reads those orders again, and keeps what is unchanged. */
#include "tools/operations/reconcile/reconciliation.h"

/* An order has at most 384 KiB, which bounds the second look. */
enum { ORDERS_PER_SECOND_LOOK = 64 };

struct order_check {
    struct reconciliation *run;
    struct findings *suspicions;
};

static void compare_records(const struct record_page *page, struct findings *findings) {
    EACH (record, page->all)
        compare_order(page->arena, *record, page->now, findings);
}

/* The findings of one order must be neighbours. Gives what is wrong with those orders now. */
static bool look_again(struct connections *connections, finding_refs earlier, struct findings *findings,
                       struct error *err) {
    for (size_t i = 0; i < earlier.count;) {
        range_list ranges = {0};
        for (; i < earlier.count && ranges.count < ORDERS_PER_SECOND_LOOK; i++)
            if (i == 0 || earlier.at[i]->about.order_id != earlier.at[i - 1]->about.order_id)
                LIST_ADD(&connections->page, ranges,
                         (struct id_range){earlier.at[i]->about.order_id, earlier.at[i]->about.order_id});
        struct record_page page;
        if (!order_records_read(connections, ranges, &page, err))
            return false;
        compare_records(&page, findings);
        arena_drop(&connections->page);
    }
    return true;
}

static GHashTable *identities_of(struct findings *findings) {
    GHashTable *identities = arena_table_by_text(&findings->arena);
    EACH (finding, findings->list)
        g_hash_table_add(identities, finding_identity(&findings->arena, finding));
    return identities;
}

static bool verify_repairs(struct reconciliation *run, finding_refs repaired, struct error *err) {
    SCOPED(findings) left = {0};
    if (!look_again(&run->connections, repaired, &left, err))
        return false;
    GHashTable *identities = identities_of(&left);
    EACH (finding, repaired)
        (*finding)->is_repaired = !g_hash_table_contains(identities, finding_identity(&left.arena, *finding));
    return true;
}

static bool conclude(struct reconciliation *run, struct findings *suspicions, struct error *err) {
    finding_refs each = {0};
    EACH (suspicion, suspicions->list)
        LIST_ADD(&suspicions->arena, each, suspicion);
    if (each.count == 0)
        return true;
    SCOPED(findings) findings = {0};
    if (!connections_await_messages(&run->connections, err) || !look_again(&run->connections, each, &findings, err))
        return false;
    GHashTable *suspected = identities_of(suspicions);
    size_t kept = 0;
    EACH (finding, findings.list)
        if (g_hash_table_contains(suspected, finding_identity(&suspicions->arena, finding)))
            findings.list.at[kept++] = *finding;
    findings.list.count = kept;
    findings_drop(suspicions);
    return reconciliation_conclude(run, &findings, verify_repairs, err);
}

static bool check_page(void *context, const struct record_page *page, struct error *err) {
    const struct order_check *check = context;
    compare_records(page, check->suspicions);
    check->run->report.orders += page->orders;
    return check->suspicions->list.count < FINDINGS_AT_ONCE || conclude(check->run, check->suspicions, err);
}

bool check_orders(struct reconciliation *run, struct error *err) {
    SCOPED(findings) suspicions = {0};
    return order_records_walk(&run->connections, INT64_MAX, check_page, &(struct order_check){run, &suspicions}, err) &&
           conclude(run, &suspicions, err);
}
