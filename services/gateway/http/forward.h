/* The usual end of a route: one call to a service, if the input is accepted. If staff gave a reason, that is first
 * stored in their audit entry, so that no action is carried out without it. */
#pragma once

#include "services/gateway/http/input.h"
#include "services/gateway/http/respond.h"

/* `database` is NULL unless the message is for an order database. */
void forward_to(struct input *input, const struct order_database *database, const void *message,
                answer_handler *on_answer);
/* For another service, whose answer is the response. */
#define forward(input, message) forward_to(input, NULL, message, respond_with_answer)
