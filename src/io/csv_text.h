/* Texts in CSV files that spreadsheets may open. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Appends a CSV cell. A text that a spreadsheet would run as a formula gets an apostrophe in front. */
void swt_csv_append(GString *line, const char *cell, bool is_text);

/* The text of a cell without the apostrophe that swt_csv_append may have added. */
const char *swt_csv_text(const char *cell);
