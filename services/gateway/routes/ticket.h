/* The end of a 202's Location: a PollRequest in base64url without padding. Clients keep it across an upgrade, which
 * protobuf allows as long as fields are only added. */
#pragma once

#include "common/domain/messages.h"

char *ticket_format(struct arena *arena, const PollRequest *ticket);
/* NULL unless a gateway could have made it. */
PollRequest *ticket_parse(struct arena *arena, const char *text);
