/* Line charts as inline SVG. Both axes begin at zero. Labels are the program's own text, and are not escaped. */
#pragma once

#include "common/base/arena.h"

enum { PLOT_LINES = 2 };

struct plot_point {
    double x, y[PLOT_LINES]; /* a y that is NAN leaves a gap */
};

struct plot {
    const char *title, *x_label;
    const char *line_names[PLOT_LINES];
    double knee; /* an x to mark, or 0 */
    LIST(struct plot_point) points;
};

/* The page's style sheet gives the colours. */
void plot_write(GString *out, const struct plot *plot);
