#include "services/gateway/routes/routes.h"

#include "openapi_yaml.h"
#include "services/gateway/demo/routes.h"
#include "services/gateway/http/origins.h"
#include "services/gateway/settings/settings.h"

static void get_openapi(struct request *request) {
    request_end(request, 200, "application/yaml", HTTP_TEXT(openapi_yaml));
}

// clang-format off
static const struct route public_routes[] = {
    {{"POST", "/v1/orders"},                      place_order,        BUYER, .on_problem = count_refusal,
                                                                       .limits_own_rate = true},
    {{"GET",  "/v1/order-requests/{ticket}"},     poll_order_request, BUYER},
    {{"GET",  "/v1/orders"},                      list_own_orders,    BUYER},
    {{"GET",  "/v1/orders/{id}"},                 get_order,          BUYER},
    {{"PATCH", "/v1/orders/{id}"},                correct_order,      BUYER},
    {{"GET",  "/v1/orders/{id}/history"},         get_history,        BUYER},
    {{"POST", "/v1/orders/{id}/payments"},        start_payment,      BUYER, .on_problem = count_failed_start},
    {{"POST", "/v1/orders/{id}/cancel"},          cancel_order,       BUYER},
    {{"POST", "/v1/orders/{id}/complete"},        complete_order,     BUYER},
    {{"POST", "/v1/orders/{id}/refund-requests"}, ask_refund,         BUYER},
    {{"GET",  "/v1/skus"},                        list_skus,          OPEN},
    {{"GET",  "/v1/skus/{sku}"},                  get_sku,            OPEN},
    {{"GET",  "/v1/sales/{sale}"},                get_sale,           OPEN},
    {{"GET",  "/v1/sales/{sale}/entry"},          get_entry,          BUYER},
    {{"PUT",  "/v1/sales/{sale}/entry"},          put_entry,          BUYER},
    {{"DELETE", "/v1/sales/{sale}/entry"},        withdraw_entry,     BUYER},
    {{"GET",  "/v1/providers"},                   list_providers,     OPEN},
    {{"GET",  "/openapi.yaml"},                   get_openapi,        OPEN},
    {{0}},
};

static const struct route admin_routes[] = {
    {{"GET",   "/admin/v1/skus"},                             list_skus,          STAFF, "read"},
    {{"GET",   "/admin/v1/skus/{sku}"},                       get_sku,            STAFF, "read"},
    {{"PUT",   "/admin/v1/skus/{sku}"},                       put_sku,            STAFF, "catalog"},
    {{"POST",  "/admin/v1/skus/{sku}/stock"},                 adjust_stock,       STAFF, "catalog"},
    {{"GET",   "/admin/v1/skus/{sku}/ledger"},                list_ledger,        STAFF, "read"},
    {{"POST",  "/admin/v1/sku-imports"},                      import_skus,        STAFF, "catalog"},
    {{"GET",   "/admin/v1/sales"},                            list_sales,         STAFF, "read"},
    {{"GET",   "/admin/v1/sales/{sale}"},                     get_sale,           STAFF, "read"},
    {{"PUT",   "/admin/v1/sales/{sale}"},                     put_sale,           STAFF, "catalog"},
    {{"DELETE", "/admin/v1/sales/{sale}"},                    delete_sale,        STAFF, "catalog"},
    {{"GET",   "/admin/v1/sales/{sale}/entries"},             list_entries,       STAFF, "read"},
    {{"DELETE", "/admin/v1/sales/{sale}/entries/{buyer}"},    withdraw_entry,     STAFF, "catalog"},
    {{"POST",  "/admin/v1/orders"},                           place_order,        STAFF, "place",
                                                                            .on_problem = count_refusal},
    {{"GET",   "/admin/v1/order-requests/{ticket}"},          poll_order_request, STAFF, "place"},
    {{"GET",   "/admin/v1/orders"},                           search_orders,      STAFF, "read"},
    {{"GET",   "/admin/v1/orders/{id}"},                      get_order,          STAFF, "read"},
    {{"PATCH", "/admin/v1/orders/{id}"},                      correct_order,      STAFF, "fulfil"},
    {{"GET",   "/admin/v1/orders/{id}/history"},              get_history,        STAFF, "read"},
    {{"GET",   "/admin/v1/orders/{id}/hold"},                 get_hold,           STAFF, "read"},
    {{"GET",   "/admin/v1/orders/{id}/audit"},                list_audit,         STAFF, "read"},
    {{"POST",  "/admin/v1/orders/{id}/prepare"},              prepare_order,      STAFF, "fulfil"},
    {{"POST",  "/admin/v1/orders/{id}/ship"},                 ship_order,         STAFF, "fulfil"},
    {{"POST",  "/admin/v1/orders/{id}/cancel"},               cancel_order,       STAFF, "operate", "place"},
    {{"POST",  "/admin/v1/orders/{id}/recheck"},              recheck_order,      STAFF, "operate"},
    {{"POST",  "/admin/v1/orders/{id}/redrive"},              redrive_order,      STAFF, "operate"},
    {{"POST",  "/admin/v1/orders/{id}/refunds"},              issue_refund,       STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/refunds/preview"},      preview_refund,     STAFF, "refund", .only_reads = true},
    {{"POST",  "/admin/v1/orders/{id}/refunds/{refund}/retry"},   instruct_refund, STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/refunds/{refund}/abandon"}, instruct_refund, STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/refunds/{refund}/confirm"}, instruct_refund, STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/payments"},             book_payment,       STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/extend"},               extend_order,       STAFF, "operate"},
    {{"POST",  "/admin/v1/orders/{id}/restocks"},             restock_order,      STAFF, "refund"},
    {{"POST",  "/admin/v1/orders/{id}/refund-requests/deny"}, deny_refund,        STAFF, "refund"},
    {{"GET",   "/admin/v1/events"},                           list_events,        STAFF, "read"},
    {{"GET",   "/admin/v1/exceptions"},                       list_exceptions,    STAFF, "read"},
    {{"POST",  "/admin/v1/exceptions/{id}/resolve"},          resolve_exception,  STAFF, "operate"},
    {{"GET",   "/admin/v1/dead-letters"},                     list_dead_letters,  STAFF, "operate"},
    {{"POST",  "/admin/v1/dead-letters/{id}/replay"},         replay_dead_letter,      STAFF, "operate"},
    {{"POST",  "/admin/v1/dead-letters/{id}/discard"},        discard_dead_letter,     STAFF, "operate"},
    {{"POST",  "/admin/v1/buyers/{buyer}/erase"},             erase_buyer,        STAFF, "operate"},
    {{"GET",   "/admin/v1/deployment"},                       get_deployment,     STAFF, "read"},
    {{"GET",   "/admin/v1/live"},                             get_live,           STAFF, "read", .works_in_outage = true},
    {{"GET",   "/admin/v1/webhooks"},                         get_webhooks,       STAFF, "operate"},
    {{"POST",  "/admin/v1/webhooks"},                         create_webhook,     STAFF, "operate"},
    {{"GET",   "/admin/v1/webhooks/{id}"},                    get_webhooks,       STAFF, "operate"},
    {{"PATCH", "/admin/v1/webhooks/{id}"},                    change_webhook,     STAFF, "operate"},
    {{"DELETE", "/admin/v1/webhooks/{id}"},                   delete_webhook,     STAFF, "operate"},
    {{"POST",  "/admin/v1/webhooks/{id}/rotate"},             rotate_webhook,     STAFF, "operate"},
    {{"POST",  "/admin/v1/webhooks/{id}/test"},               test_webhook,       STAFF, "operate"},
    {{"GET",   "/admin/v1/webhooks/{id}/deliveries"},         list_deliveries,    STAFF, "operate"},
    {{"POST",  "/admin/v1/webhooks/{id}/replay"},             replay_deliveries,  STAFF, "operate"},
    {{"GET",   "/admin/v1/tokens"},                           list_tokens,        STAFF, "operate"},
    {{"POST",  "/admin/v1/tokens"},                           create_token,       STAFF, "operate"},
    {{"DELETE", "/admin/v1/tokens/{name}"},                   revoke_token,       STAFF, "operate"},
    {{"GET",   "/admin/v1/reports/sales"},                    report_sales_to_staff, STAFF, "read"},
    {{"PUT",   "/admin/v1/skus/{sku}/stock"},                 count_stock,        STAFF, "catalog"},
    {{"GET",   "/admin/v1/sku-files/{file}"},                 read_sku_file,      STAFF, "catalog"},
    {{"PUT",   "/admin/v1/sku-files/{file}/{part}"},          put_file_part,      STAFF, "catalog", .only_reads = true},
    {{"GET",   "/admin/v1/audit"},                            list_audit,         STAFF, "operate"},
    {{"GET",   "/openapi.yaml"},                              get_openapi,        OPEN},
    {{0}},
};
// clang-format on

void serve_public_port(struct http_request *http, void *gateway) {
    if (service_answers_readiness(((struct gateway *)gateway)->service, http))
        return;
    const bool is_preflight = strcmp(http->method, "OPTIONS") == 0;
    origins_add_headers(http, is_preflight);
    if (is_preflight)
        http_respond(http, 204, NULL, HTTP_TEXT(""));
    else
        dispatch(gateway, http, public_routes, gateway_settings.demo ? demo_routes : NULL);
}

void serve_admin_port(struct http_request *http, void *gateway) {
    dispatch(gateway, http, admin_routes, console_routes);
}

bool wants_public_body(struct http_request *http, G_GNUC_UNUSED void *gateway) {
    return !lacks_token(http, public_routes);
}

bool wants_admin_body(struct http_request *http, G_GNUC_UNUSED void *gateway) {
    return !lacks_token(http, admin_routes);
}
