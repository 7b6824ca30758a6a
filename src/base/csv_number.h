/* Numbers as spreadsheets write them: with a decimal point or comma, and with groups of digits. */
#pragma once

#include "base/error.h"

/* The decimal mark that a cell proves: 0 for "12", for "1,234" and for what is no number. */
char swt_number_proven_mark(const char *cell);

/* The cell as a finite number. `decimal_mark` is 0 where the file proves none. An error names no place. */
bool swt_number_read(const char *cell, char decimal_mark, double *number, GError **error);
