#include "report_head_html.h"
#include "tools/development/load/bench.h"
#include "tools/development/load/plot.h"

#include <math.h>

static void write_element(GString *out, const char *tag, const char *text) {
    g_autofree char *element = g_markup_printf_escaped("<%s>%s</%s>\n", tag, text, tag);
    g_string_append(out, element);
}

static void write_summary(GString *out, struct summary summary) {
    write_element(out, "h1", summary.title);
    g_string_append(out, "<ul>\n");
    EACH (finding, summary.findings)
        write_element(out, "li", *finding);
    g_string_append(out, "</ul>\n<section tabindex='0' aria-label='Figures'><table>\n");
    EACH (row, summary.rows) {
        g_string_append(out, "<tr>");
        for (int column = 0; column < REPORT_COLUMNS; column++)
            write_element(out, row == summary.rows.at ? "th" : "td", row->cells[column]);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></section>\n");
}

/* Adds one point to each of the two plots. */
static void add_points(struct arena *arena, struct plot plots[2], double x, double done, double errors, double p50_ms,
                       double p99_ms) {
    LIST_ADD(arena, plots[0].points, (struct plot_point){x, {done, errors}});
    LIST_ADD(arena, plots[1].points, (struct plot_point){x, {done > 0 ? p50_ms : NAN, done > 0 ? p99_ms : NAN}});
}

static void write_ramp(struct arena *arena, GString *out, const struct bench_result *result) {
    const double knee = (double)result->knee.rate;
    struct plot plots[] = {{"Placements a second, by load", "offered a second", {"done", "errors"}, knee},
                           {"Latency of placing in ms, by load", "offered a second", {"p50", "p99"}, knee}};
    EACH (stage, result->stages) {
        const struct tally *placing = stage_first_tally(*stage);
        add_points(arena, plots, (double)(*stage)->load.rate, stage_rate(*stage),
                   (double)tally_errors(placing) / (*stage)->seconds, histogram_ms(&placing->latency, 50),
                   histogram_ms(&placing->latency, 99));
    }
    plot_write(out, &plots[0]);
    plot_write(out, &plots[1]);
}

static void write_timeline(struct arena *arena, GString *out, const struct bench_result *result) {
    struct plot plots[] = {{"Placements a second", "seconds", {"done", "errors of any request"}},
                           {"Latency of placing in ms", "seconds", {"p50", "p99"}}};
    EACH (stage, result->stages)
        EACH (sample, (*stage)->samples)
            add_points(arena, plots, (double)plots[0].points.count + 1, (double)sample->placed, (double)sample->errors,
                       sample->p50_ms, sample->p99_ms);
    plot_write(out, &plots[0]);
    plot_write(out, &plots[1]);
}

const char *report_html(struct arena *arena, const struct bench_result *result) {
    GString *out = g_string_append(arena_string(arena), report_head_html);
    write_summary(out, report_summarize(arena, result));
    if (result->plan->is_ramp)
        write_ramp(arena, out, result);
    write_timeline(arena, out, result);
    return g_string_append(out, "</html>\n")->str;
}
