/* Aligned tables for people. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct SwtTextTable SwtTextTable;

SwtTextTable *swt_text_table_new(void);
void swt_text_table_free(SwtTextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtTextTable, swt_text_table_free)

/* Appends a cell to the current row. Control characters become spaces, so text cannot drive the terminal. */
void swt_text_table_cell(SwtTextTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void swt_text_table_end_row(SwtTextTable *table);

/* Appends a cell for each text, and ends the row. */
void swt_text_table_row(SwtTextTable *table, ...) G_GNUC_NULL_TERMINATED;

/* Prints the rows that were ended. The first is the heading; columns of numbers are aligned right. */
void swt_text_table_print(const SwtTextTable *table, FILE *stream);

/* The same if no line is longer than `width`. Otherwise rows become columns, in as many blocks as they need.
 * All rows must have as many cells. */
void swt_text_table_print_within(const SwtTextTable *table, long width, FILE *stream);

typedef struct {
    char text[32];
} SwtTimeText;

/* A time in ms with at least four digits, and without its unit. */
SwtTimeText swt_time_text(double ms);
