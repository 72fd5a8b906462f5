#include "tools/orderly/reconcile_report.h"

#include "common/base/json_writer.h"

#include "common/domain/money.h"
#include "tools/orderly/commands.h"
#include <inttypes.h>

#define JSON_START "{\"findings\":["

static const char *or_null(const char *text) {
    return *text ? text : NULL;
}

static json_t *id_or_null(uint64_t id) {
    return id ? json_sprintf("%" PRIu64, id) : json_null();
}

void print_finding_json(const struct reconciliation_report *report, const struct finding *finding) {
    const struct topic *about = &finding->about;
    json_auto_t *object =
        json_pack("{ss ss so ss? ss? ss? ss? sI ss? so sb sb sb}", "kind", finding_kind_name(finding->kind), "detail",
                  finding->detail, "order_id", id_or_null(about->order_id), "provider", or_null(about->provider),
                  "payment_id", or_null(about->payment_id), "refund_id", or_null(about->refund_id), "reference",
                  or_null(about->reference), "amount", about->amount, "currency", or_null(about->currency),
                  "exception_id", id_or_null((uint64_t)finding->entry), "new", finding->is_new, "repairable",
                  finding->repair.len > 0, "repaired", finding->is_repaired);
    puts(report->findings == 0 ? JSON_START : ",");
    json_dumpf(object, stdout, JSON_COMPACT);
}

void print_finding_text(G_GNUC_UNUSED const struct reconciliation_report *report, const struct finding *finding) {
    const char *remark = finding->repair.len > 0 ? " [repairable]" : "";
    printf("%s: %s%s\n", finding_kind_name(finding->kind), finding->detail,
           finding->is_repaired ? " [repaired]" : remark);
}

static const char *const total_names[] = {[MOVEMENT_CHARGE] = "charges",
                                          [MOVEMENT_REFUND] = "refunds",
                                          [MOVEMENT_BOUNCE] = "bounces",
                                          [MOVEMENT_DISPUTE] = "disputes",
                                          [MOVEMENT_REVERSAL] = "reversals"};

static void write_totals(GString *out, const struct bill_totals *totals) {
    json_write_open(out, '[');
    for (const struct bill_total *total = totals->of; total < totals->of + totals->count; total++) {
        json_write_open(out, '{');
        json_write_text(json_write_key(out, "currency"), total->currency);
        for (size_t i = 0; i < G_N_ELEMENTS(total_names); i++)
            json_write_int(json_write_key(out, total_names[i]), total->moved[i]);
        if (!totals->lacks_fees)
            json_write_int(json_write_key(out, "fees"), total->fees);
        json_write_close(out, '}');
    }
    json_write_close(out, ']');
}

static void print_totals(const struct bill_totals *totals) {
    for (const struct bill_total *total = totals->of; total < totals->of + totals->count; total++) {
        printf("  %s:", total->currency);
        for (size_t i = 0; i < G_N_ELEMENTS(total_names); i++)
            if (i == MOVEMENT_CHARGE || total->moved[i])
                printf("%s %s %s", i == MOVEMENT_CHARGE ? "" : ",", total_names[i],
                       money_format(total->moved[i], total->currency).text);
        if (!totals->lacks_fees)
            printf(", fees %s%s", total->fees < 0 ? "-" : "", money_format(ABS(total->fees), total->currency).text);
        puts(".");
    }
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
        write_totals(json_write_key(out, "totals"), &bill->totals);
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

void print_summary_text(const struct reconciliation_report *report) {
    printf("%sBooks: %" PRId64 " SKU%s, %" PRId64 " order%s.\n", report->findings ? "\n" : "", report->skus,
           plural(report->skus), report->orders, plural(report->orders));
    EACH (bill, report->bills) {
        printf("Bill of %s for %s%s (%s): %" PRId64 " row%s", bill->provider, bill->date.text,
               bill->is_whole_day ? "" : " so far", bill->source, bill->rows, plural(bill->rows));
        print_count(bill->in_flight, "in flight");
        print_count(bill->undecided, "undecided until the days before are reconciled");
        puts(".");
        print_totals(&bill->totals);
    }
    if (report->findings > 0)
        printf("%" PRId64 " finding%s", report->findings, plural(report->findings));
    else
        printf("%s", report->errors.count ? "No findings in what could be checked" : "Clean");
    print_count(report->queued, "new in the operators' queue");
    print_count(report->unqueued, "not queued yet");
    print_count(report->repaired, "repaired");
    print_count(report->repairable, "that --repair can fix");
    print_count(report->accepted, "left out as resolved by operators");
    puts(".");
}
