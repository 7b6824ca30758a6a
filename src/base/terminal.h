/* Names and messages come from users' files, and must not drive the terminal that shows them. */
#pragma once

#include <stdio.h>

/* From now on, whatever is printed to `stdout` and `stderr` has spaces for its control characters, apart from
 * line ends and tabs. Both lose their file descriptors: use STDOUT_FILENO and STDERR_FILENO. */
void swt_terminal_protect(void);

/* The stream for data that programs read, such as JSON and CSV, which must stay whole: `stream`, or for
 * `stdout` that is no terminal the same without the filter. */
FILE *swt_data_stream(FILE *stream);
