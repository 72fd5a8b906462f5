/* The stack's NATS server. */
#pragma once

#include "common/messaging/envelope.h"
#include "tests/support/shop.h"

/* An envelope from the sender "scenario", to be filled with envelope_add. */
struct envelope_writer new_envelope(void);
/* Returns once JetStream has stored the message. */
void broker_carries(struct shop *shop, const char *queue, const GString *message);
/* Waits for the next receipt for an envelope that was sent that way. */
void expect_receipt(const struct envelope_writer *envelope);
/* Sends an envelope with one call, and waits for the answer. */
const Answer *broker_answers(struct shop *shop, const char *address, const GString *message);
/* How many of a queue's messages are unacknowledged and were delivered more than once. */
int64_t broker_redeliveries(struct shop *shop, const char *queue);

/* Empties a queue, and gives it a consumer that serves no pull and whose messages come to the scenario instead. */
void consumer_falls_mute(struct shop *shop, const char *queue);
/* Waits for the next message that the mute consumer takes. */
void mute_consumer_takes_message(bool acknowledges);
void consumer_is_deleted(struct shop *shop, const char *queue);

/* The order's events in the public stream, oldest first, with the members that the HTTP feed has. */
json_t *streamed_events(struct shop *shop, const char *order_id);

/* Kills the server with everything that it had stored. `up` then starts an empty one. */
void broker_loses_its_disk(struct shop *shop);
/* Restarts the server without a queue's messages, but with its consumer's position, as a power cut may leave it. */
void broker_loses_messages(struct shop *shop, const char *queue);
