#include "tools/development/load/plot.h"

#include <math.h>

enum { WIDTH = 720, HEIGHT = 280, LEFT = 76, RIGHT = 690, TOP = 28, BOTTOM = 224, ABOUT_TICKS = 5, MAX_DOTS = 120 };

struct axis {
    double spacing;
    int ticks;
    int from, to; /* pixels */
};

/* Ticks are 1, 2 or 5 times a power of ten apart. */
static struct axis axis_to(double max, int from, int to) {
    const double least = max / ABOUT_TICKS, power = pow(10, floor(log10(least)));
    const double spacing = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    return (struct axis){spacing, (int)ceil(max / spacing), from, to};
}

static double pixel(struct axis axis, double value) {
    return axis.from + (axis.to - axis.from) * value / (axis.spacing * axis.ticks);
}

static void write_label(GString *out, double x, double y, const char *anchor, double value) {
    g_string_append_printf(out, "<text x='%.1f' y='%.1f' text-anchor='%s'>%.10g</text>\n", x, y, anchor, value);
}

static void write_axes(GString *out, struct axis x, struct axis y) {
    for (int tick = 0; tick <= y.ticks; tick++) {
        const double height = pixel(y, tick * y.spacing);
        g_string_append_printf(out, "<path class='grid' d='M%d %.1fH%d'/>", LEFT, height, RIGHT);
        write_label(out, LEFT - 8, height, "end", tick * y.spacing);
    }
    for (int tick = 0; tick <= x.ticks; tick++)
        write_label(out, pixel(x, tick * x.spacing), BOTTOM + 20, "middle", tick * x.spacing);
}

static void write_line(GString *out, const struct plot *plot, int line, struct axis x, struct axis y) {
    g_string_append_printf(out, "<g class='line%d'><path d='", line);
    bool is_pen_down = false;
    EACH (point, plot->points) {
        if (!isnan(point->y[line]))
            g_string_append_printf(out, "%c%.1f %.1f", is_pen_down ? 'L' : 'M', pixel(x, point->x),
                                   pixel(y, point->y[line]));
        is_pen_down = !isnan(point->y[line]);
    }
    g_string_append(out, "'/>\n");
    EACH (point, plot->points)
        if (plot->points.count <= MAX_DOTS && !isnan(point->y[line]))
            g_string_append_printf(out, "<circle cx='%.1f' cy='%.1f' r='3'><title>%s: %.1f</title></circle>\n",
                                   pixel(x, point->x), pixel(y, point->y[line]), plot->line_names[line],
                                   point->y[line]);
    g_string_append(out, "</g>\n");
}

void plot_write(GString *out, const struct plot *plot) {
    double max_x = 1, max_y = 1;
    EACH (point, plot->points) {
        max_x = fmax(max_x, point->x);
        for (int line = 0; line < PLOT_LINES; line++)
            max_y = fmax(max_y, point->y[line]);
    }
    const struct axis x = axis_to(max_x, LEFT, RIGHT), y = axis_to(max_y, BOTTOM, TOP);

    g_string_append_printf(out, "<figure><figcaption><b>%s</b>", plot->title);
    for (int line = 0; line < PLOT_LINES; line++)
        g_string_append_printf(out, " <span class='line%d'>%s</span>", line, plot->line_names[line]);
    g_string_append_printf(out, "</figcaption>\n<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", WIDTH, HEIGHT,
                           plot->title);
    write_axes(out, x, y);
    if (plot->knee > 0)
        g_string_append_printf(
            out, "<path class='knee' d='M%.1f %dV%d'/><text x='%.1f' y='%d' text-anchor='middle'>knee</text>\n",
            pixel(x, plot->knee), TOP, BOTTOM, pixel(x, plot->knee), TOP - 12);
    for (int line = 0; line < PLOT_LINES; line++)
        write_line(out, plot, line, x, y);
    g_string_append_printf(out, "<text x='%d' y='%d' text-anchor='middle'>%s</text></svg></figure>\n",
                           (LEFT + RIGHT) / 2, HEIGHT - 8, plot->x_label);
}
