#include "tools/orderly/reconcile_report.h"

#include "common/base/json_writer.h"

#include <inttypes.h>
#include <stdio.h>

#define JSON_START "{\"findings\":["

static void write_text_or_null(GString *out, const char *key, const char *text) {
    *text ? json_write_text(json_write_key(out, key), text) : json_write_null(json_write_key(out, key));
}

static void write_id_or_null(GString *out, const char *key, uint64_t id) {
    id ? json_write_id(json_write_key(out, key), id) : json_write_null(json_write_key(out, key));
}

void print_finding_json(const struct reconciliation_report *report, const struct finding *finding) {
    const struct topic *about = &finding->about;
    g_autoptr(GString) out = g_string_new(report->findings == 0 ? JSON_START "\n" : ",\n");
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "kind"), finding_kind_name(finding->kind));
    json_write_text(json_write_key(out, "detail"), finding->detail);
    write_id_or_null(out, "order_id", about->order_id);
    write_text_or_null(out, "provider", about->provider);
    write_text_or_null(out, "payment_id", about->payment_id);
    write_text_or_null(out, "refund_id", about->refund_id);
    write_text_or_null(out, "reference", about->reference);
    json_write_int(json_write_key(out, "amount"), about->amount);
    write_text_or_null(out, "currency", about->currency);
    write_id_or_null(out, "exception_id", (uint64_t)finding->entry);
    json_write_bool(json_write_key(out, "new"), finding->is_new);
    json_write_bool(json_write_key(out, "repairable"), finding->repair.len > 0);
    json_write_bool(json_write_key(out, "repaired"), finding->is_repaired);
    json_write_close(out, '}');
    (void)fputs(out->str, stdout);
}

void print_finding_text(G_GNUC_UNUSED const struct reconciliation_report *report, const struct finding *finding) {
    const char *remark = finding->repair.len > 0 ? " [repairable]" : "";
    printf("%s: %s%s\n", finding_kind_name(finding->kind), finding->detail,
           finding->is_repaired ? " [repaired]" : remark);
}

void print_summary_json(const struct reconciliation_report *report) {
    GString *out = g_string_append(arena_string(report->arena), report->findings ? "\n]" : JSON_START "]");
    json_write_text(json_write_key(out, "outcome"), reconciliation_outcome(report));
    json_write_int(json_write_key(out, "accepted"), report->accepted);
    json_write_int(json_write_key(out, "skus"), report->skus);
    json_write_int(json_write_key(out, "orders"), report->orders);
    json_write_open(json_write_key(out, "bills"), '[');
    EACH (bill, report->bills) {
        json_write_open(out, '{');
        json_write_text(json_write_key(out, "provider"), bill->provider);
        json_write_text(json_write_key(out, "date"), bill->date.text);
        json_write_text(json_write_key(out, "source"), bill->source);
        json_write_bool(json_write_key(out, "whole_day"), bill->is_whole_day);
        json_write_int(json_write_key(out, "rows"), bill->rows);
        json_write_int(json_write_key(out, "in_flight"), bill->in_flight);
        json_write_int(json_write_key(out, "undecided"), bill->undecided);
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
    json_write_open(json_write_key(out, "errors"), '[');
    EACH (error, report->errors)
        json_write_text(out, *error);
    printf("%s]}\n", out->str);
}

static void print_count(int64_t count, const char *words) {
    if (count > 0)
        printf(", %" PRId64 " %s", count, words);
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void print_summary_text(const struct reconciliation_report *report) {
    printf("%sBooks: %" PRId64 " SKU%s, %" PRId64 " order%s.\n", report->findings ? "\n" : "", report->skus,
           plural(report->skus), report->orders, plural(report->orders));
    EACH (bill, report->bills) {
        printf("Bill of %s for %s%s (%s): %" PRId64 " row%s", bill->provider, bill->date.text,
               bill->is_whole_day ? "" : " so far", bill->source, bill->rows, plural(bill->rows));
        print_count(bill->in_flight, "in flight");
        print_count(bill->undecided, "undecided until the days before are reconciled");
        puts(".");
    }
    if (report->findings > 0)
        printf("%" PRId64 " finding%s", report->findings, plural(report->findings));
    else
        printf("%s", report->errors.count ? "No findings in what could be checked" : "Clean");
    print_count(report->queued, "new in the operators' queue");
    print_count(report->unqueued, "not queued yet");
    print_count(report->repaired, "repaired");
    print_count(report->repairable, "that --repair can mend");
    print_count(report->accepted, "left out as resolved by operators");
    puts(".");
}
