#include "kernels/spgemm/matrix.h"

#include "base/array.h"

SwtSparseMatrix *swt_matrix_new(uint32_t rows, uint32_t width, size_t entries)
{
    g_autoptr(SwtSparseMatrix) matrix = g_new(SwtSparseMatrix, 1);
    *matrix = (SwtSparseMatrix){rows, width, g_try_new0(uint32_t, (size_t)rows + 2),
                                swt_resize_array(NULL, entries + 1, sizeof(uint32_t)),
                                swt_resize_array(NULL, entries + 1, sizeof(double))};
    return matrix->offsets && matrix->columns && matrix->values ? g_steal_pointer(&matrix) : NULL;
}

void swt_matrix_free(SwtSparseMatrix *matrix)
{
    g_free(matrix->offsets);
    g_free(matrix->columns);
    g_free(matrix->values);
    g_free(matrix);
}

/* A matrix is filled by a counting sort. Row r is counted in offsets[r + 2]; this makes offsets[r + 1] its
 * start, which `append` moves on to its end. */
static void start_rows(SwtSparseMatrix *matrix)
{
    for (uint32_t row = 0; row < matrix->rows; row++)
        matrix->offsets[row + 2] += matrix->offsets[row + 1];
}

static inline void append(SwtSparseMatrix *matrix, uint32_t row, uint32_t column, double value)
{
    uint32_t place = matrix->offsets[row + 1]++;
    matrix->columns[place] = column;
    matrix->values[place] = value;
}

SwtSparseMatrix *swt_matrix_transpose(const SwtSparseMatrix *matrix)
{
    SwtSparseMatrix *result = swt_matrix_new(matrix->width, matrix->rows, swt_matrix_entries(matrix));
    if (!result)
        return NULL;
    for (uint32_t entry = 0; entry < swt_matrix_entries(matrix); entry++)
        result->offsets[matrix->columns[entry] + 2]++;
    start_rows(result);
    for (uint32_t row = 0; row < matrix->rows; row++)
        for (uint32_t entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; entry++)
            append(result, matrix->columns[entry], row, matrix->values[entry]);
    return result;
}

static bool rows_ascend(const SwtSparseMatrix *matrix)
{
    for (uint32_t row = 0; row < matrix->rows; row++)
        for (uint32_t entry = matrix->offsets[row] + 1; entry < matrix->offsets[row + 1]; entry++)
            if (matrix->columns[entry - 1] >= matrix->columns[entry])
                return false;
    return true;
}

static void add_repeats(SwtSparseMatrix *matrix)
{
    uint32_t kept = 0, entry = 0;
    for (uint32_t row = 0; row < matrix->rows; row++) {
        for (uint32_t first = kept; entry < matrix->offsets[row + 1]; entry++) {
            if (kept > first && matrix->columns[kept - 1] == matrix->columns[entry]) {
                matrix->values[kept - 1] += matrix->values[entry];
            } else {
                matrix->columns[kept] = matrix->columns[entry];
                matrix->values[kept++] = matrix->values[entry];
            }
        }
        matrix->offsets[row + 1] = kept;
    }
}

static void count_list(SwtSparseMatrix *matrix, SwtEntryList list, int mirror)
{
    for (size_t index = 0; index < list.count; index++) {
        SwtMatrixEntry entry = list.entries[index];
        matrix->offsets[entry.row + 2]++;
        if (mirror && entry.row != entry.column)
            matrix->offsets[entry.column + 2]++;
    }
}

static void append_list(SwtSparseMatrix *matrix, SwtEntryList list, int mirror)
{
    for (size_t index = 0; index < list.count; index++) {
        SwtMatrixEntry entry = list.entries[index];
        append(matrix, entry.row, entry.column, entry.value);
        if (mirror && entry.row != entry.column)
            append(matrix, entry.column, entry.row, mirror * entry.value);
    }
}

SwtSparseMatrix *swt_matrix_from_entries(uint32_t rows, uint32_t width, const SwtEntryList *lists,
                                         size_t list_count, int mirror)
{
    size_t count = 0;
    for (size_t list = 0; list < list_count; list++)
        count += lists[list].count;
    SwtSparseMatrix *matrix = swt_matrix_new(rows, width, mirror ? 2 * count : count);
    if (!matrix)
        return NULL;
    for (size_t list = 0; list < list_count; list++)
        count_list(matrix, lists[list], mirror);
    start_rows(matrix);
    for (size_t list = 0; list < list_count; list++)
        append_list(matrix, lists[list], mirror);
    if (rows_ascend(matrix))
        return matrix;
    /* Transposing sorts. */
    g_autoptr(SwtSparseMatrix) transposed = swt_matrix_transpose(matrix);
    swt_matrix_free(matrix);
    if (!transposed)
        return NULL;
    add_repeats(transposed);
    return swt_matrix_transpose(transposed);
}

int swt_compare_columns(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}
