/* A run's figures as text, as JSON and as a web page. */
#pragma once

#include "tools/development/load/bench.h"

enum { REPORT_COLUMNS = 8 };

struct report_row {
    const char *cells[REPORT_COLUMNS];
};

/* What the text and the page both say. */
struct summary {
    const char *title;
    LIST(struct report_row) rows; /* the first is the heading */
    LIST(const char *) findings;
};

struct summary report_summarize(struct arena *arena, const struct bench_result *result);
const char *report_text(struct arena *arena, const struct bench_result *result);
const char *report_json(struct arena *arena, const struct bench_result *result);
const char *report_html(struct arena *arena, const struct bench_result *result);
