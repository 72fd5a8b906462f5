/* Ends a process whose main thread is stuck, so that it is started again. Before 3.8, cnats spins with its lock held if
 * a broker greets it and then falls silent. */
#pragma once

void watchdog_start(void);
void watchdog_feed(void);
void watchdog_stop(void);
