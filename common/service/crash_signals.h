/* Gives a thread that has crashed a few seconds to say so, before the process dies as it would have. */
#pragma once

/* `report` need not be safe in a signal handler: if it hangs or crashes too, only the report is lost. */
void crash_signals_catch(void (*report)(void));

/* Lets the calling thread report an overflow of its stack too. Free the result once it is removed. */
void *crash_signals_add_stack(void);
void crash_signals_remove_stack(void);
