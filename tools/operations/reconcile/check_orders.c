/* Compares the databases, order by order.
 *
 * What a page shows is only a suspicion: the databases are read at different moments, and messages are on their way. So
 * the check waits until all that had been sent has arrived, reads those orders again, and keeps what is unchanged. */
#include "tools/operations/reconcile/order_records.h"
#include "tools/operations/reconcile/reconciliation.h"

/* An order has at most 384 KiB, which bounds the second look. */
enum { ORDERS_PER_SECOND_LOOK = 64 };

/* Compares all that the databases have in those ranges of ids, and adds to `*orders` how many orders that was. */
static bool compare_ranges(struct connections *connections, range_list ranges, struct findings *findings,
                           int64_t *orders, struct error *err) {
    struct record_page page;
    if (!order_records_read(connections, ranges, &page, err))
        return false;
    EACH (record, page.all)
        compare_order(&connections->page, *record, page.now, findings);
    *orders += page.orders;
    arena_drop(&connections->page);
    return true;
}

/* The findings of one order must be neighbours. Gives what is wrong with those orders now. */
static bool look_again(struct connections *connections, struct finding *const *earlier, size_t count,
                       struct findings *findings, struct error *err) {
    for (size_t i = 0; i < count;) {
        range_list ranges = {0};
        for (; i < count && ranges.count < ORDERS_PER_SECOND_LOOK; i++)
            if (i == 0 || earlier[i]->about.order_id != earlier[i - 1]->about.order_id)
                LIST_ADD(&connections->page, ranges,
                         (struct id_range){earlier[i]->about.order_id, earlier[i]->about.order_id});
        if (!compare_ranges(connections, ranges, findings, &(int64_t){0}, err))
            return false;
    }
    return true;
}

static GHashTable *identities_of(struct findings *findings) {
    GHashTable *identities = arena_table_by_text(&findings->arena);
    EACH (finding, findings->list)
        g_hash_table_add(identities, finding_identity(&findings->arena, finding));
    return identities;
}

static bool verify_repairs(struct reconciliation *run, struct finding *const *repaired, size_t count,
                           struct error *err) {
    SCOPED(findings) left = {0};
    if (!look_again(&run->connections, repaired, count, &left, err))
        return false;
    GHashTable *identities = identities_of(&left);
    for (size_t i = 0; i < count; i++)
        repaired[i]->is_repaired = !g_hash_table_contains(identities, finding_identity(&left.arena, repaired[i]));
    return true;
}

static bool conclude(struct reconciliation *run, struct findings *suspicions, struct error *err) {
    LIST(struct finding *) each = {0};
    EACH (suspicion, suspicions->list)
        LIST_ADD(&suspicions->arena, each, suspicion);
    if (each.count == 0)
        return true;
    SCOPED(findings) findings = {0};
    if (!connections_await_messages(&run->connections, err) ||
        !look_again(&run->connections, each.at, each.count, &findings, err))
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

bool check_orders(struct reconciliation *run, struct error *err) {
    struct connections *connections = &run->connections;
    SCOPED(findings) suspicions = {0};
    struct extent extent;
    if (!order_records_measure(connections, 0, &extent, err))
        return false;
    const int64_t last = extent.newest; /* later orders are left to the next run, or a sale could outrun this one */
    for (int64_t after = 0; after < last && extent.page_end;) {
        const range_list range = ONE_RANGE(after + 1, MIN(extent.page_end, last));
        after = extent.page_end;
        if (!compare_ranges(connections, range, &suspicions, &run->report.orders, err) ||
            (suspicions.list.count >= FINDINGS_AT_ONCE && !conclude(run, &suspicions, err)) ||
            !order_records_measure(connections, after, &extent, err))
            return false;
    }
    return conclude(run, &suspicions, err);
}
