/* The body of an OTLP/HTTP export. */
#pragma once

#include "common/tracing/spans.h"

typedef LIST(struct span *) span_list;

/* In the protocol, and for the resource, that `tracing` names. */
bytes otlp_encode(struct arena *arena, span_list spans);
