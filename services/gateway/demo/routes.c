#include "services/gateway/demo/routes.h"

#include "common/base/json_writer.h"
#include "demo_pages.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/http/pages.h"
#include "services/gateway/settings/settings.h"

static char *content_policy;

bool demo_start(struct error *err) {
    const char *sandbox = gateway_settings.demo_sandbox;
    if (!*buyer_tokens_key().secret)
        return error_set(err, "ORDERLY_DEMO needs ORDERLY_JWT_SECRET, to sign its buyers' tokens");
    if (*sandbox && !is_origin(sandbox))
        return error_set(err, "ORDERLY_DEMO_SANDBOX is \"%s\", which is not an origin such as http://127.0.0.1:8170",
                         sandbox);
    content_policy = g_strchomp(g_strconcat(PAGES_POLICY " ", sandbox, NULL)); /* it ends with connect-src */
    return true;
}

static void get_page(struct request *request) {
    pages_respond(request, demo_pages, request->parameter, content_policy);
}

static void describe_shop(struct request *request) {
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "sale_sku"), DEMO_SALE_SKU);
    json_write_int(json_write_key(out, "sale_units"), DEMO_SALE_UNITS);
    json_write_text(json_write_key(out, "console_url"),
                    arena_printf(request->arena, "http://%s/console/", gateway_settings.admin_listen));
    json_write_close(out, '}');
    respond_json(request, 200);
}

// clang-format off
const struct route demo_routes[] = {
    {{"GET",  "/demo/shop"},     describe_shop,     OPEN},
    {{"POST", "/demo/sign-ins"}, demo_sign_in,      OPEN},
    {{"POST", "/demo/sales"},    demo_start_sale,   BUYER},
    {{"POST", "/demo/quotes"},   demo_quote_basket, BUYER, .only_reads = true},
    {{"GET",  "/demo/qr-code"},  demo_draw_qr_code, OPEN},
    {{"GET",  "/"},              get_page,          OPEN},
    {{"GET",  "/{file}"},        get_page,          OPEN},
    {{0}},
};
// clang-format on
