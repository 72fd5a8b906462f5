#pragma once

#include "common/service/service.h"

/* Opens both ports and starts the thread that serves them. */
MUST_CHECK bool loop_start(struct service *service, struct error *err);
