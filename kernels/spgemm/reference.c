#include "kernels/spgemm/reference.h"

#include <float.h>
#include <math.h>

typedef struct {
    uint32_t row; /* the last that reached this column, plus 1 */
    double sum, magnitude;
} Column;

/* Adds up one row in `columns`, and lists those that it reaches. */
static uint32_t add_row(const SwtSparseMatrix *a, const SwtSparseMatrix *b, uint32_t row, Column *columns,
                        uint32_t *reached)
{
    uint32_t count = 0;
    for (uint32_t left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
        for (uint32_t right = b->offsets[a->columns[left]]; right < b->offsets[a->columns[left] + 1];
             right++) {
            Column *column = &columns[b->columns[right]];
            if (column->row != row + 1) {
                *column = (Column){.row = row + 1};
                reached[count++] = b->columns[right];
            }
            column->sum += a->values[left] * b->values[right];
            column->magnitude += fabs(a->values[left] * b->values[right]);
        }
    }
    return count;
}

static size_t count_entries(const SwtSparseMatrix *a, const SwtSparseMatrix *b)
{
    g_autofree Column *columns = g_try_new0(Column, (size_t)b->width + 1);
    g_autofree uint32_t *reached = g_try_new(uint32_t, (size_t)b->width + 1);
    size_t count = columns && reached ? 0 : SIZE_MAX;
    for (uint32_t row = 0; row < a->rows && count <= SWT_MATRIX_MAX_ENTRIES; row++)
        count += add_row(a, b, row, columns, reached);
    return count;
}

bool swt_reference_multiply(SwtReferenceProduct *reference, const SwtSparseMatrix *a,
                            const SwtSparseMatrix *b)
{
    size_t entries = count_entries(a, b);
    *reference = (SwtReferenceProduct){0};
    if (entries > SWT_MATRIX_MAX_ENTRIES)
        return false;
    g_autofree Column *columns = g_try_new0(Column, (size_t)b->width + 1);
    SwtSparseMatrix *c = reference->product = swt_matrix_new(a->rows, b->width, entries);
    reference->magnitudes = g_try_new(double, entries + 1);
    if (!columns || !c || !reference->magnitudes)
        return false;
    for (uint32_t row = 0; row < a->rows; row++) {
        uint32_t start = c->offsets[row], count = add_row(a, b, row, columns, c->columns + start);
        qsort(c->columns + start, count, sizeof *c->columns, swt_compare_columns);
        c->offsets[row + 1] = start + count;
        for (uint32_t entry = start; entry < start + count; entry++) {
            c->values[entry] = columns[c->columns[entry]].sum;
            reference->magnitudes[entry] = columns[c->columns[entry]].magnitude;
        }
    }
    return true;
}

void swt_reference_clear(SwtReferenceProduct *reference)
{
    g_clear_pointer(&reference->product, swt_matrix_free);
    g_clear_pointer(&reference->magnitudes, g_free);
}

char *swt_reference_compare(const SwtReferenceProduct *reference, const SwtSparseMatrix *a,
                            const SwtSparseMatrix *c, bool is_single, double *error)
{
    const SwtSparseMatrix *expected = reference->product;
    double epsilon = is_single ? FLT_EPSILON : DBL_EPSILON, least = is_single ? FLT_MIN : DBL_MIN;
    double most = is_single ? FLT_MAX : DBL_MAX;
    *error = 0;
    for (uint32_t row = 0; row < expected->rows; row++) {
        if (c->offsets[row] != expected->offsets[row] || c->offsets[row + 1] != expected->offsets[row + 1])
            return g_strdup_printf("row %u has %u entries, not %u", row + 1, swt_matrix_row_length(c, row),
                                   swt_matrix_row_length(expected, row));
        double roundings = 2.0 * swt_matrix_row_length(a, row) + 2;
        for (uint32_t entry = c->offsets[row]; entry < c->offsets[row + 1]; entry++) {
            double value = c->values[entry], wanted = expected->values[entry];
            double magnitude = reference->magnitudes[entry], difference = fabs(value - wanted);
            if (c->columns[entry] != expected->columns[entry])
                return g_strdup_printf("row %u has column %u in place of %u", row + 1, c->columns[entry] + 1,
                                       expected->columns[entry] + 1);
            /* Whether a sum overflows, and to what, depends on its order. */
            if (!isfinite(value) && !(magnitude < most / 2))
                continue;
            if (!(difference <= roundings * (epsilon * MIN(magnitude, most) + least)))
                return g_strdup_printf("row %u, column %u is %.17g, not %.17g", row + 1,
                                       c->columns[entry] + 1, value, wanted);
            *error = MAX(*error, difference / (magnitude + least / epsilon));
        }
    }
    return NULL;
}
