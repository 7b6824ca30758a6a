/* What the columns of other tools' results mean, in a table or in a list of JSON objects. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A column whose name starts with this is a parameter, named by the rest. */
#define SWT_PARAMETER_MARK "set:"

/* Whether a column holds what was measured or noted, by its name and its place among the NULL-terminated
 * `names`. */
bool swt_column_is_measured(const char *const *names, size_t column, bool has_fractions);

/* Whether the column is one that only Kernel Tuner writes, whose `time` is in ms. */
bool swt_column_is_kernel_tuners(const char *name);

/* Whether a number has more digits than people choose for a setting. */
bool swt_number_looks_measured(double number);

/* Whether tuners write that in place of a failure's time: -1, or a number such as 1e20 or INT_MAX. */
bool swt_time_marks_failure(double time_ms);

/* The same for a word, such as inf, timeout or RuntimeFailedConfig. */
bool swt_word_marks_failure(const char *word);

/* Whether it is a spreadsheet's error value, such as #DIV/0!. */
bool swt_cell_is_error(const char *cell);
