/* Each route's first function. Those on both ports act for the buyer if there is one, and otherwise for staff. */
#pragma once

#include "services/gateway/http/dispatch.h"
#include "services/gateway/http/forward.h"

/* The two ports' handlers. Their context is the gateway. */
http_handler serve_public_port, serve_admin_port;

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
/* payments.c */
request_handler list_providers, start_payment;
/* skus.c */
request_handler list_skus, get_sku, put_sku, adjust_stock, list_ledger;
/* sku_imports.c */
request_handler import_skus;
/* live.c */
request_handler get_live;
/* events.c */
request_handler list_events;
/* dead_letters.c */
request_handler list_dead_letters, replay_dead_letter, discard_dead_letter;
/* operations.c */
request_handler list_exceptions, resolve_exception, erase_buyer, list_audit, get_deployment;
/* console.c: the console's files. They hold no data, so they need no token. */
extern const struct route console_routes[];
