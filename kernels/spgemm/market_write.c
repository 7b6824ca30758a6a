#include "kernels/spgemm/market.h"

#include "base/parallel.h"

#include <float.h>

enum { SLICE_ENTRIES = 1 << 12, LINE_BYTES = 64 };

typedef struct {
    const SwtSparseMatrix *matrix;
    int digits;
} Writer;

static uint32_t row_of_entry(const SwtSparseMatrix *matrix, size_t entry)
{
    uint32_t row = 0;
    for (uint32_t count = matrix->rows; count > 1; count -= count / 2)
        row += matrix->offsets[row + count / 2] <= entry ? count / 2 : 0;
    return row;
}

static void format_entries(SwtSlice slice, GString *text, void *data)
{
    const Writer *writer = data;
    const SwtSparseMatrix *matrix = writer->matrix;
    uint32_t row = row_of_entry(matrix, slice.begin);
    for (size_t entry = slice.begin; entry < slice.end; entry++) {
        while (matrix->offsets[row + 1] <= entry)
            row++;
        char line[LINE_BYTES];
        g_string_append_len(text, line,
                            snprintf(line, sizeof line, "%u %u %.*g\n", row + 1, matrix->columns[entry] + 1,
                                     writer->digits, matrix->values[entry]));
    }
}

void swt_market_write(const SwtSparseMatrix *matrix, bool is_single, FILE *stream)
{
    fprintf(stream, "%%%%MatrixMarket matrix coordinate real general\n%u %u %u\n", matrix->rows,
            matrix->width, swt_matrix_entries(matrix));
    swt_parallel_write(stream, swt_matrix_entries(matrix), SLICE_ENTRIES, format_entries,
                       &(Writer){matrix, is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG});
}
