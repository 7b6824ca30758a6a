/* Texts in CSV files that spreadsheets may open. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends a CSV cell. A text that a spreadsheet would run as a formula gets an apostrophe in front. */
void swt_csv_append(GString *line, const char *cell, bool is_text);

/* The text of a cell without the apostrophe that swt_csv_append may have added. */
const char *swt_csv_text(const char *cell);

/* Whether the cell is empty or a word for no value, such as NaN or N/A. */
bool swt_csv_is_missing(const char *cell);

/* 1, 0, or -1 for a cell that is no word for yes or no. */
int swt_csv_truth(const char *cell);
