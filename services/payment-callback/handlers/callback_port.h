/* The thread that serves POST /callbacks/{provider}. Callbacks that arrive together share a transaction, and none is
 * acknowledged before that has committed. */
#pragma once

#include "common/service/service.h"

extern const struct setting callback_port_settings[];

MUST_CHECK bool callback_port_start(struct service *service, struct error *err);
