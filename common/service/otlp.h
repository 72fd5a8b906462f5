/* The body of an OTLP/HTTP export. */
#pragma once

#include "common/telemetry/spans.h"

/* In the protocol, and for the resource, that `tracing` names. */
bytes otlp_encode(struct arena *arena, span_list spans);
