/* What staff manage in the gateway's own schema, on a lane apart from the one that authorizes them. */
#pragma once

#include "common/domain/events.h"
#include "common/messaging/batch.h"
#include "common/postgres/keys.h"
#include "common/service/service.h"

extern const struct handler_table back_office_handlers;

/* webhook_calls.c */
enum { MAX_WEBHOOKS = 16 };
void answer_webhook_call(struct batch *batch, const struct work *work);
/* Makes the next delivery of each line due, for rows with a webhook_id and a line. Returns how many rows there are. */
size_t webhooks_advance_lines(struct db *db, struct db_rows *rows);

/* webhook_feed.c. Copies events from the feed into deliveries, and gives up on old ones. */
MUST_CHECK bool webhook_feed_start(struct service *service, struct error *err);

/* webhook_jobs.c. Makes the deliveries. */
extern const struct setting webhook_settings[];
MUST_CHECK bool webhooks_configure(struct error *err);
bool webhook_url_may_be_allowed(const char *url);
/* Makes the job runner the service's context. */
void webhook_jobs_start(struct service *service);

/* sku_files.c */
void put_part_of_file(struct batch *batch, const struct work *work);
void read_skus_of_file(struct batch *batch, const struct work *work);

/* The parts of a list with commas. */
text_list split_list(struct arena *arena, const char *text);
const char *join_list(struct arena *arena, const char *const *texts, size_t count);
