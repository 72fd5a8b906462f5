/* Draws ?text=, a payment's pay_url, as an SVG image. */
#include "services/gateway/demo/routes.h"

#include <qrencode.h>

enum { QUIET_ZONE = 4 }; /* the white border that scanners need, in modules */

static void release_code(void *code) {
    QRcode_free(code);
}

static void write_svg(GString *out, const QRcode *code) {
    const int side = code->width + 2 * QUIET_ZONE;
    g_string_append_printf(out,
                           "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' shape-rendering='crispEdges'>"
                           "<rect width='100%%' height='100%%' fill='#fff'/><path d='",
                           side, side);
    for (int y = 0; y < code->width; y++)
        for (int x = 0; x < code->width; x++)
            if (code->data[y * code->width + x] & 1)
                g_string_append_printf(out, "M%d %dh1v1h-1z", x + QUIET_ZONE, y + QUIET_ZONE);
    g_string_append(out, "'/></svg>\n");
}

void demo_draw_qr_code(struct request *request) {
    struct input *input = input_none(request);
    const char *text = input_query(input, "text");
    const QRcode *code = strlen(text) <= MAX_URL_LENGTH
                             ? arena_defer(request->arena, release_code, QRcode_encodeString8bit(text, 0, QR_ECLEVEL_M))
                             : NULL;
    if (!code)
        input_complain(input, "text", "must have 1 to %d bytes", MAX_URL_LENGTH);
    if (!input_is_accepted(input) || !code)
        return;
    GString *svg = arena_string(request->arena);
    write_svg(svg, code);
    request_end(request, 200, "image/svg+xml", BYTES(svg->str, svg->len));
}
