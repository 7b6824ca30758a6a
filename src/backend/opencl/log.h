/* Compilers' messages. */
#pragma once

/* NVIDIA's compiler ignores #line and reports "<kernel>:LINE:". This gives the user's files and lines
 * instead. */
char *swt_log_relocate(const char *log, const char *source);
