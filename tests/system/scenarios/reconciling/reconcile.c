#include "tests/system/scenarios/reconciling/reconcile.h"

json_t *reconciles(struct shop *shop, int status, const char *options) {
    const struct outcome outcome = operator_runs(shop, "reconcile --json %s", options);
    json_t *report = json_from(outcome.output, strlen(outcome.output));
    if (outcome.status != status || !report || (status < 2 && *outcome.errors))
        story_fails("expected status %d, got %d and\n%.3000s%.1000s", status, outcome.status, outcome.output,
                    outcome.errors);
    const char *const outcomes[] = {"clean", "findings", "incomplete"};
    expect_text(text_at(report, "outcome"), outcomes[status]);
    expect_text(sql(shop, "SELECT outcome, findings FROM payment.last_reconciliation"),
                text("%s %zu", outcomes[status], json_array_size(value_at(report, "findings"))));
    return report;
}

void expect_clean(struct shop *shop, const char *options) {
    expect_like(reconciles(shop, 0, options), "{'findings': [], 'errors': []}");
}

static json_t *queue(struct shop *shop) {
    return whole_list(as_staff(shop, "GET /admin/v1/exceptions?limit=100"));
}

json_t *expect_findings(struct shop *shop, const char *options, const char *kinds) {
    json_t *findings = value_at(reconciles(shop, 1, options), "findings"), *entries = queue(shop);
    GString *found = arena_string(story_arena);
    EACH_ELEMENT (finding, findings)
        g_string_append_printf(found, "%s%s", found->len ? " " : "", text_at(finding, "kind"));
    if (strcmp(found->str, kinds) != 0)
        story_fails("expected %s, got %s", kinds, json_shown(findings));
    const json_t *again = value_at(reconciles(shop, 1, options), "findings");
    expect_number((int64_t)json_array_size(again), (int64_t)json_array_size(findings));
    EACH_ELEMENT (finding, findings) {
        const char *id = text_at(finding, "exception_id"), *kind = text_at(finding, "kind");
        expect_like(those_like(entries, "{'id': '%s'}", id), "[{'kind': '%s', 'status': 'open'}]", kind);
        expect_like(json_array_get(again, finding_at), "{'exception_id': '%s', 'new': false}", id);
    }
    expect_number((int64_t)json_array_size(queue(shop)), (int64_t)json_array_size(entries));
    return findings;
}

void expect_repairs(struct shop *shop, const char *options, size_t count) {
    json_t *findings = value_at(reconciles(shop, 1, text("--repair %s", options)), "findings"), *entries = queue(shop);
    expect_number((int64_t)json_array_size(findings), (int64_t)count);
    EACH_ELEMENT (finding, findings) {
        expect_like(finding, "{'repairable': true, 'repaired': true}");
        expect_like(those_like(entries, "{'id': '%s'}", text_at(finding, "exception_id")),
                    "[{'status': 'resolved', 'resolved_by': 'cli:reconcile'}]");
    }
    expect_clean(shop, options);
    queue_is_emptied(shop);
}

void expect_could_not_check(struct shop *shop, const char *options, const char *words) {
    const struct outcome outcome = operator_runs(shop, "reconcile %s", options);
    if (outcome.status != 2 || !strstr(outcome.errors, words))
        story_fails("expected status 2 and \"%s\", got %d and\n%.2000s", words, outcome.status, outcome.errors);
}

void queue_is_emptied(struct shop *shop) {
    sql(shop, "DELETE FROM payment.exception WHERE kind <> 'wrong_amount'");
}

void table_refuses(struct shop *shop, const char *table, const char *condition_format, ...) {
    sql(shop, "ALTER TABLE %s ADD CONSTRAINT mistake CHECK (NOT (%s))", table, FORMATTED(condition_format));
}

void message_is_lost(struct shop *shop, const char *table) {
    const int schema_length = (int)strcspn(table, ".");
    expect_sql(shop, "lost", "DELETE FROM %.*s.dead_letter RETURNING 'lost'", schema_length, table);
    sql(shop, "ALTER TABLE %s DROP CONSTRAINT mistake", table);
}

Order *stored_document(struct shop *shop, struct order order) {
    const char *hex = sql(shop, "SELECT encode(document, 'hex') FROM orders.orders WHERE id = %s", order.id);
    const bytes packed = BYTES(arena_alloc(story_arena, strlen(hex)), strlen(hex) / 2);
    EXPECT(hex_decode(packed.data, packed.len, hex));
    return PB_UNPACK(story_arena, Order, packed);
}

void document_becomes(struct shop *shop, struct order order, bytes document) {
    sql(shop, "UPDATE orders.orders SET version = version + 1, document = '\\x%s' WHERE id = %s",
        hex_encode(arena_alloc(story_arena, 2 * document.len + 1), document.data, document.len), order.id);
}

const char *given_bill(struct shop *shop, const char *provider, const char *contents) {
    const char *path = text("%s/%s.csv", shop->stack->folder, provider);
    EXPECT(g_file_set_contents(path, contents, -1, NULL));
    return text("--bill '%s=%s'", provider, path);
}
