/* How a server's main function begins and ends. */
#pragma once

#include "common/base/settings.h"

/* Handles --help, --version and the two --*-markdown, refuses other arguments, and loads every list.
 * Exits unless the program is to run. */
void program_start(int argc, char **argv, const char *summary, const struct setting *const *lists);
/* Logs the error that stopped the program, if one did, and returns the exit status. */
int program_end(void);
