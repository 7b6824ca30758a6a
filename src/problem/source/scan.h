/* Steps through OpenCL C as it was written, for code that has only libc. None passes the text's NUL. */
#pragma once

#include <stdbool.h>

enum { SWT_WORD_SIZE = 256 };

/* The next character, past any backslashes that join lines. */
const char *swt_scan_step(const char *c);

bool swt_scan_ends_line(const char *c);

/* Passes blanks and comments, but no end of a line. */
const char *swt_scan_blanks(const char *c);

/* Passes a name or a number, if one starts here. `word` gets its start, or "". */
const char *swt_scan_word(const char *c, char word[SWT_WORD_SIZE]);

/* Likewise, but else passes a literal in quotes or one character. `c` must not be at the end of a line. */
const char *swt_scan_token(const char *c, char word[SWT_WORD_SIZE]);
