/* What a run prints: each finding as it is found, and then a summary. As JSON it is one object. */
#pragma once

#include "tools/operations/reconcile/finding.h"

struct bill_summary {
    const char *provider;
    struct short_text date;
    const char *source; /* "file", "download", or "absent" if the provider has none */
    bool is_whole_day;
    int64_t rows, in_flight, undecided;
};

/* Starts with its first two members. */
struct audit_report {
    struct arena *arena;
    bool as_json;
    int64_t findings, queued, unqueued, repairable, repaired, accepted;
    int64_t skus, orders;
    LIST(struct bill_summary) bills;
    LIST(const char *) errors; /* each names something that could not be checked */
};

void audit_report_finding(struct audit_report *report, const struct finding *finding);
/* "clean", "findings" or "incomplete". */
const char *audit_report_outcome(const struct audit_report *report);
void audit_report_finish(const struct audit_report *report);
