#include "predict/learning/factor.h"

#include <math.h>

#define LEAST_PIVOT 1e-3F /* stands in where rounding has left less */

void swt_panel_product(SwtLanes *product, SwtLanes *left, SwtLanes *right, size_t first, size_t end)
{
    memset(product, 0, SWT_LANES * sizeof *product);
    swt_add_product(*product, &(SwtMatrix){left[first], SWT_LANES, end - first, 1, SWT_LANES}, right[first],
                    SWT_LANES);
}

SWT_VECTORISED static void add_squares(float *restrict sums, SwtLanes *panel, size_t height, float factor)
{
    for (size_t row = 0; row < height; row++)
        SWT_EACH_LANE(lane)
            sums[lane] += factor * panel[row][lane] * panel[row][lane];
}

void swt_panel_add_squares(float *sums, SwtLanes *panel, size_t height, float factor)
{
    add_squares(sums, panel, height, factor);
}

/* Solves the SWT_LANES rows from `start` on. `own` is the factor's panel for them, which may be `panel`. */
SWT_VECTORISED static void solve_square(SwtLanes *own, SwtLanes *panel, size_t first, size_t start)
{
    SwtLanes solved[SWT_LANES];
    swt_panel_product(solved, own, panel, first, start);
    for (size_t row = start; row < start + SWT_LANES; row++) {
        SwtLanes rest;
        SWT_EACH_LANE(lane)
            rest[lane] = panel[row][lane] - solved[row - start][lane];
        for (size_t above = start; above < row; above++)
            SWT_EACH_LANE(lane)
                rest[lane] -= own[above][row - start] * panel[above][lane];
        if (own == panel && !(rest[row - start] > LEAST_PIVOT))
            rest[row - start] = LEAST_PIVOT;
        float inverse = 1 / (own == panel ? sqrtf(rest[row - start]) : own[row][row - start]);
        SWT_EACH_LANE(lane)
            panel[row][lane] = rest[lane] * inverse;
    }
}

void swt_factor_decompose(SwtPanels matrix)
{
    for (size_t column = 0; column < matrix.height; column += SWT_LANES)
        for (size_t start = 0; start <= column; start += SWT_LANES)
            solve_square(swt_panel(matrix, start), swt_panel(matrix, column), 0, start);
}

void swt_factor_whiten(SwtPanels factor, SwtLanes *panel, size_t first)
{
    for (size_t start = first; start < factor.height; start += SWT_LANES)
        solve_square(swt_panel(factor, start), panel, first, start);
}

void swt_factor_forward(SwtPanels factor, float *vector)
{
    for (size_t start = 0; start < factor.height; start += SWT_LANES) {
        SwtLanes *panel = swt_panel(factor, start), solved = {0};
        for (size_t row = 0; row < start + SWT_LANES; row++) {
            if (row >= start)
                vector[row] = (vector[row] - solved[row - start]) / panel[row][row - start];
            SWT_EACH_LANE(lane)
                solved[lane] += vector[row] * panel[row][lane];
        }
    }
}

void swt_factor_backward(SwtPanels factor, float *vector)
{
    for (size_t row = factor.height; row-- > 0;) {
        size_t start = row / SWT_LANES * SWT_LANES;
        SwtLanes *panel = swt_panel(factor, start);
        vector[row] /= panel[row][row - start];
        for (size_t above = start; above < row; above++)
            vector[above] -= panel[above][row - start] * vector[row];
        for (size_t above = 0; row == start && above < start; above++)
            vector[above] -= swt_dot(panel[above], vector + start);
    }
}
