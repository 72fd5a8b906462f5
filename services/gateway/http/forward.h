#pragma once

#include "services/gateway/http/input.h"

/* Makes the call if the input is accepted. If staff gave a reason, it first has that stored in their audit entry, so
 * that no action is carried out without it. */
void act_on(struct input *input, const char *address, const void *message, answer_handler *on_answer);
