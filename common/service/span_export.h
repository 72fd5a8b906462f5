/* Sends spans to a collector. No request ever waits for it. */
#pragma once

#include "common/base/task.h"
#include "common/telemetry/spans.h"

struct task span_export_task(void);
/* Sends the last ones, when no other thread is left. */
void spans_flush(void);

/* otlp.c. The body of an OTLP/HTTP export. */
/* In the protocol, and for the resource, that `tracing` names. */
bytes otlp_encode(struct arena *arena, span_list spans);
