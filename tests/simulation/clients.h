/* Buyers and staff. They check what they are told against the records. */
#pragma once

#include "tests/simulation/records.h"

#define JWT_SECRET "the-simulated-shop-signs-with-this-secret"
#define QUOTE_SECRET "and-it-signs-its-quotes-with-this-one"
#define STAFF_TOKEN "staff"
#define PLACE_DEADLINE SECONDS(10)

/* buyers.c */
const char *token_of(const char *buyer);
void buyer_places_an_order(void);
void buyer_orders(const char *buyer, const char *sku, int64_t units);
/* Repeats an old key, or polls an old Location. */
void buyer_comes_back(void);
void buyer_acts_on(const struct order_record *record);
/* P2 and P3, and that a correction came in time. */
void check_order_against_requests(const struct order_record *record, const Order *before);

/* staff.c */
struct client_request *staff_send(const char *method, const char *path, const char *body);
void staff_stock_the_shop(void);
void staff_adjust_stock(const char *sku, int64_t delta);
/* It may not exist. */
const char *any_sku(void);
void staff_change_a_sku(void);
/* The member `lines` of a request, and a comma. */
const char *some_units(const Order *order, bool may_state_origin);
bool staff_have_abandoned_a_refund(uint64_t order_id);
void staff_act_on(const struct order_record *record);
/* Denies requests for refunds, sends bounced money again, and ships what is left. */
void staff_finish_orders(void);
/* The request with that number has just taken effect. */
void check_write_is_in_time(const char *subject, int64_t request_number);
void check_price_change(const struct sku_record *sku, int64_t old_price, int64_t new_price);

/* readers.c */
void buyer_reads(const struct order_record *record);
void visitor_reads_skus(void);
/* It then follows the feed for ever. */
void feed_reader_begin(void);

/* drop.c */
void drop_begin(void);
void somebody_acts_in_the_drop(void);

/* webhooks.c */
void webhooks_begin(void);
/* False if the URL is not a webhook's. */
bool webhook_receives(const char *url, const char *body);
void staff_replay_failed_deliveries(void);
const struct event_record *find_undelivered_event(int64_t committed_before);
