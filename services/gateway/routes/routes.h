/* Each route's first function. Those on both ports act for the buyer if there is one, and otherwise for staff. */
#pragma once

#include "services/gateway/http/exchange.h"

/* placing.c */
exchange_handler place_order, poll_order_request;
/* reading.c */
exchange_handler get_order, get_history, get_hold, list_own_orders;
/* searching.c */
exchange_handler search_orders;
/* changing.c */
exchange_handler cancel_order, complete_order, prepare_order, ship_order, correct_order;
exchange_handler ask_refund, deny_refund, issue_refund, recheck_order, redrive_order;
/* paying.c */
exchange_handler list_providers, start_payment;
/* skus.c */
exchange_handler list_skus, get_sku, put_sku, adjust_stock, list_ledger;
/* sku_imports.c */
exchange_handler import_skus;
/* live.c */
exchange_handler get_live;
/* events.c */
exchange_handler list_events;
/* dead_letters.c */
exchange_handler list_dead_letters, replay_letter, discard_letter;
/* operating.c */
exchange_handler list_exceptions, resolve_exception, erase_buyer, list_audit, get_deployment;
