/* Sparse matrices on the host. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SWT_MATRIX_MAX_SIDE 500000000
#define SWT_MATRIX_MAX_ENTRIES INT32_MAX

/* Compressed rows, whose columns ascend without repeats. */
typedef struct {
    uint32_t rows, width;
    uint32_t *offsets; /* rows + 1 */
    uint32_t *columns;
    double *values;
} SwtSparseMatrix;

typedef struct {
    uint32_t row, column;
    double value;
} SwtMatrixEntry;

typedef struct {
    SwtMatrixEntry *entries;
    size_t count;
} SwtEntryList;

/* Each function that makes a matrix returns NULL when memory runs out. */

/* The offsets are zeros, and the rest is undefined. */
SwtSparseMatrix *swt_matrix_new(uint32_t rows, uint32_t width, size_t entries);
void swt_matrix_free(SwtSparseMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SwtSparseMatrix, swt_matrix_free)

/* From lists of entries in any order; repeated ones are added. Unless `mirror` is 0, each entry off the
 * diagonal also stands across it, times `mirror`. */
SwtSparseMatrix *swt_matrix_from_entries(uint32_t rows, uint32_t width, const SwtEntryList *lists,
                                         size_t list_count, int mirror);

SwtSparseMatrix *swt_matrix_transpose(const SwtSparseMatrix *matrix);

/* For qsort and bsearch. */
int swt_compare_columns(const void *left, const void *right);

static inline uint32_t swt_matrix_entries(const SwtSparseMatrix *matrix)
{
    return matrix->offsets[matrix->rows];
}

static inline uint32_t swt_matrix_row_length(const SwtSparseMatrix *matrix, uint32_t row)
{
    return matrix->offsets[row + 1] - matrix->offsets[row];
}
