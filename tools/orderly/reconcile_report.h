/* What `orderly reconcile` prints: each finding as it is found, and then a summary. As JSON it is one object. */
#pragma once

#include "tools/operations/reconcile/reconciliation.h"

void print_finding_text(const struct reconciliation_report *report, const struct finding *finding);
void print_summary_text(const struct reconciliation_report *report);
void print_finding_json(const struct reconciliation_report *report, const struct finding *finding);
void print_summary_json(const struct reconciliation_report *report);
