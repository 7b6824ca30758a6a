/* Shell completion, from the commands' own options. The scripts in shells/ ask for it. */
#pragma once

#include "cli/command.h"

/* Prints, a line each, what the last of the NULL-terminated `words` may become. They follow the program's
 * name, and there is at least one. */
void swt_completion_print(const SwtCommand *const *commands, char **words);
