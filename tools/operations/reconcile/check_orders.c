/* Compares the books, order by order.
 *
 * What a page shows is only a suspicion: the books are read at different moments, and messages are on their way. So
 * the check waits until all that had been sent has arrived, reads those orders again, and keeps what is unchanged. */
#include "tools/operations/reconcile/audit.h"
#include "tools/operations/reconcile/dossiers.h"

/* An order has at most 384 KiB, which bounds the second look. */
enum { ORDERS_PER_SECOND_LOOK = 64 };

/* Compares all that the books have in those ranges of ids, and adds to `*orders` how many orders that was. */
static bool compare_ranges(struct books *books, const struct db_columns *ranges, struct findings *findings,
                           int64_t *orders, struct error *err) {
    struct dossiers page;
    if (!dossiers_read(books, ranges, &page, err))
        return false;
    EACH (dossier, page.all)
        compare_order(&books->page, *dossier, page.now, findings);
    *orders += page.orders;
    arena_drop(&books->page);
    return true;
}

/* The findings of one order must be neighbours. Gives what is wrong with those orders now. */
static bool look_again(struct books *books, struct finding *const *earlier, size_t count, struct findings *findings,
                       struct error *err) {
    for (size_t i = 0; i < count;) {
        struct db_columns ranges = {0};
        for (; i < count && ranges.rows < ORDERS_PER_SECOND_LOOK; i++)
            if (i == 0 || earlier[i]->about.order_id != earlier[i - 1]->about.order_id)
                dossiers_add_range(books, &ranges, earlier[i]->about.order_id, earlier[i]->about.order_id);
        if (!compare_ranges(books, &ranges, findings, &(int64_t){0}, err))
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

static bool verify_repairs(struct audit *audit, struct finding *const *repaired, size_t count, struct error *err) {
    SCOPED(findings) left = {0};
    if (!look_again(&audit->books, repaired, count, &left, err))
        return false;
    GHashTable *identities = identities_of(&left);
    for (size_t i = 0; i < count; i++)
        repaired[i]->is_repaired = !g_hash_table_contains(identities, finding_identity(&left.arena, repaired[i]));
    return true;
}

static bool conclude(struct audit *audit, struct findings *suspicions, struct error *err) {
    LIST(struct finding *) each = {0};
    EACH (suspicion, suspicions->list)
        LIST_ADD(&suspicions->arena, each, suspicion);
    if (each.count == 0)
        return true;
    SCOPED(findings) findings = {0};
    if (!books_await_messages(&audit->books, err) || !look_again(&audit->books, each.at, each.count, &findings, err))
        return false;
    GHashTable *suspected = identities_of(suspicions);
    size_t kept = 0;
    EACH (finding, findings.list)
        if (g_hash_table_contains(suspected, finding_identity(&suspicions->arena, finding)))
            findings.list.at[kept++] = *finding;
    findings.list.count = kept;
    findings_drop(suspicions);
    return audit_conclude(audit, &findings, verify_repairs, err);
}

bool check_orders(struct audit *audit, struct error *err) {
    struct books *books = &audit->books;
    SCOPED(findings) suspicions = {0};
    struct extent extent;
    if (!dossiers_measure(books, 0, &extent, err))
        return false;
    const int64_t last = extent.newest; /* later orders are left to the next run, or a sale could outrun this one */
    for (int64_t after = 0; after < last && extent.page_end;) {
        struct db_columns range = {0};
        dossiers_add_range(books, &range, after + 1, MIN(extent.page_end, last));
        after = extent.page_end;
        if (!compare_ranges(books, &range, &suspicions, &audit->report.orders, err) ||
            (suspicions.list.count >= FINDINGS_AT_ONCE && !conclude(audit, &suspicions, err)) ||
            !dossiers_measure(books, after, &extent, err))
            return false;
    }
    return conclude(audit, &suspicions, err);
}
