/* `orderly --complete WORD...`, which the shells' completions in packaging/ call. */
#pragma once

#include <stdbool.h>

/* Prints what the last word may become, one `word TAB description` a line. False if it is a path, which the shell
 * completes better. */
bool completion_print(char **words, int count);
