/* Sends spans to a collector. No request ever waits for it. */
#pragma once

/* The function of the exporter's thread, which returns once the process is stopping. */
void *spans_export(void *unused);
/* Sends the last ones, when no other thread is left. */
void spans_flush(void);
