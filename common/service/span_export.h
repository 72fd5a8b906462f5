/* Sends spans to a collector. No request ever waits for it. */
#pragma once

#include "common/base/task.h"

struct task span_export_task(void);
/* Sends the last ones, when no other thread is left. */
void spans_flush(void);
