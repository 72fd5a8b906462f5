/* Each route's first function. Those on both ports act for the buyer if there is one, and otherwise for staff. */
#pragma once

#include "common/domain/messages.h"
#include "services/gateway/http/dispatch.h"
#include "services/gateway/http/forward.h"
#include "services/gateway/http/input.h"
#include "services/gateway/http/request.h"

/* The two ports' handlers. Their context is the gateway. */
http_handler serve_public_port, serve_admin_port;
bool wants_public_body(struct http_request *http, void *gateway);
bool wants_admin_body(struct http_request *http, void *gateway);

/* placement.c */
request_handler place_order, poll_order_request;
problem_handler count_refusal;
/* order_reads.c */
request_handler get_order, get_history, get_hold, list_own_orders;
/* order_search.c */
request_handler search_orders;
/* order_changes.c */
request_handler cancel_order, complete_order, prepare_order, ship_order, correct_order;
request_handler ask_refund, deny_refund, issue_refund, recheck_order, redrive_order;
request_handler preview_refund, restock_order, extend_order, instruct_refund;
/* payments.c */
request_handler list_providers, start_payment, book_payment;
problem_handler count_failed_start;
/* skus.c */
request_handler list_skus, get_sku, put_sku, adjust_stock, count_stock, list_ledger;
/* sales.c */
request_handler list_sales, get_sale, put_sale, delete_sale;
/* entries.c */
request_handler get_entry, put_entry, withdraw_entry, list_entries;
/* NULL if there is nothing to say of the buyer. `order` may be NULL. */
Shopper *shopper_of(const struct request *request, const PlaceOrder *order);
/* sku_imports.c */
request_handler import_skus, put_file_part, read_sku_file;
/* live.c */
request_handler get_live;
/* events.c */
request_handler list_events;
void check_event_types(struct input *input, text_list types);
/* Sends the call once it knows where the feed ends now. */
void call_with_end_of_feed(struct request *request, WebhookCall *call);
/* A bit for each order database that has been heard of. */
uint32_t known_databases(const struct request *request);
/* webhooks.c */
request_handler get_webhooks, create_webhook, change_webhook, delete_webhook, rotate_webhook, test_webhook,
    list_deliveries, replay_deliveries;
/* tokens.c */
request_handler list_tokens, create_token, revoke_token;
/* reports.c */
request_handler report_sales_to_staff;
/* dead_letters.c */
request_handler list_dead_letters, replay_dead_letter, discard_dead_letter;
/* operations.c */
request_handler list_exceptions, resolve_exception, erase_buyer, list_audit, get_deployment;
/* console.c: the console's files. They hold no data, so they need no token. */
extern const struct route console_routes[];

/* order_parts.c. What several routes about orders have in common. */
/* The member `lines`, with lines that name one SKU summed. */
typedef LIST(Units *) units_list;
units_list input_lines(struct input *input, enum need need);
/* The same for a refund, whose lines may say whether their units had shipped. */
units_list input_refund_lines(struct input *input);
/* A line's quantity, added to that of the same SKU's earlier lines. */
int64_t input_more_units(struct input *line, int64_t earlier);
Address *input_address(struct input *address);
const char *input_email(struct input *input);
/* The cursor and the limit, as a filter that lets every order through. */
ListOrders *input_order_page(struct input *input);

/* Tells two requests under one idempotency key apart. */
uint64_t fingerprint_of(struct arena *arena, const void *message);

/* Sends one of the changes of ChangeOrder for the order in the path, if the input is accepted. */
void change_order(struct input *input, const void *change, answer_handler *on_answer);

/* order_terms.c */
PlaceOrder *input_order(struct input *input);

/* order_watch.c */
/* Reads the order, and again whenever it changes, until `respond_if_ready` has responded and returns true.
 * It must do so when `is_last` is set, which is once the request has timed out. */
typedef bool order_watcher(struct request *request, const Order *order, bool is_last);
void watch_order(struct request *request, order_watcher *respond_if_ready);
/* A watch takes over the request's `state`. This is what the route had there. */
void *state_before_watch(const struct request *request);

/* sale_watch.c */

/* `copy` is NULL if no fresh one came in time. */
typedef void sale_handler(struct request *request, const struct sale_copy *copy);
void await_sale(struct request *request, struct sale_need need, int64_t timeout, sale_handler *go_on);
/* The same for the sale in the path. */
void await_named_sale(struct request *request, bool with_entries, sale_handler *go_on);
/* Whether there is a sale that the caller may see. If not, this has responded. */
bool respond_unless_sale(struct request *request, const struct sale_copy *copy);

/* gate.c. The sold-out gate: a request for a SKU that is missing, sold out, paused or not on sale is refused after
 * one batched read, with no write anywhere. The read lets a winner's repeat through to its order. */
/* Responds with the refusal, or calls `go_on`, at once or later. */
void pass_gate(struct request *request, PlaceOrder *message, void (*go_on)(struct request *, const PlaceOrder *));

/* ticket.c. The end of a 202's Location: a PollRequest in base64url without padding. Clients keep it across an upgrade,
 * which protobuf allows as long as fields are only added. */
char *ticket_format(struct arena *arena, const PollRequest *ticket);
/* NULL unless a gateway could have made it. */
PollRequest *ticket_parse(struct arena *arena, const char *text);

/* sku_terms.c */
/* Whether a SKU or a sale may be called so. */
bool is_catalog_name(const char *text);
/* The members of PUT /admin/v1/skus/{sku}. */
Sku *input_sku_terms(struct input *input, const char *sku);
