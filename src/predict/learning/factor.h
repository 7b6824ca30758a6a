/* Private to predict/learning: Cholesky's factor of a symmetric, positive definite matrix, and solving with
 * it.
 *
 * Matrices are cut into panels of SWT_LANES columns, each of which lies row after row and fits the first
 * cache. Heights, and the positions of first rows and columns, are multiples of SWT_LANES. */
#pragma once

#include "predict/learning/numbers.h"

typedef struct {
    SwtLanes *cells;
    size_t height;
} SwtPanels;

static inline SwtLanes *swt_panel(SwtPanels matrix, size_t column)
{
    return matrix.cells + column / SWT_LANES * matrix.height;
}

/* Sets SWT_LANES rows of `product` to the transpose of `left` times `right`, over the rows from `first` to
 * `end`. */
void swt_panel_product(SwtLanes *product, SwtLanes *left, SwtLanes *right, size_t first, size_t end);

/* Adds to each of `sums` the squares in its column, times `factor`. */
void swt_panel_add_squares(float *sums, SwtLanes *panel, size_t height, float factor);

/* Turns a matrix into U, of which it is the transpose times U. Each panel is read down to the end of the
 * square on the diagonal. */
void swt_factor_decompose(SwtPanels matrix);

/* Solves the transpose of U for a panel that is 0 above row `first`. */
void swt_factor_whiten(SwtPanels factor, SwtLanes *panel, size_t first);

/* Solve the transpose of U, and U, for a vector. */
void swt_factor_forward(SwtPanels factor, float *vector);
void swt_factor_backward(SwtPanels factor, float *vector);
