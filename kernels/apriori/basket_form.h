/* Tells how a file with a basket on each line was saved, and refuses those in which cells would be taken for
 * items that are none. */
#pragma once

#include "base/lines.h"
#include "base/record.h"
#include "kernels/apriori/baskets.h"

typedef struct {
    char separator;    /* ' ' for any white space */
    size_t first_cell; /* 1 behind a column of row labels */
    bool is_table;     /* all rows are as wide, so the short ones are padded */
    GStrv columns;     /* the header of a one-hot table, or NULL */
} SwtBasketForm;

/* Judges by the first rows, and drops the lines above the baskets from `text`. The caller frees `columns`. */
bool swt_basket_form_find(SwtBasketForm *form, SwtText *text, const SwtBasketFormat *format, GError **error);

/* Whether the line starts with #, % or //, and then a space or more of the same. */
bool swt_basket_is_comment(const char *line);

/* Reads the line at `text` as swt_record_read does. Runs of white space are one separator, if that is ' '. */
const char *swt_basket_row_read(SwtCsvRecord *record, const char *text, GError **error);

/* 1 or 0 for a cell of a one-hot table, and -1 for any other. */
int swt_basket_flag(const char *cell);
