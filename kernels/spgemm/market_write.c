#include "kernels/spgemm/market.h"

#include <float.h>

void swt_market_write(const SwtMatrix *matrix, bool is_single, FILE *stream)
{
    fprintf(stream, "%%%%MatrixMarket matrix coordinate real general\n%u %u %u\n", matrix->rows,
            matrix->width, swt_matrix_entries(matrix));
    for (uint32_t row = 0; row < matrix->rows && !ferror(stream); row++)
        for (uint32_t entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; entry++)
            fprintf(stream, "%u %u %.*g\n", row + 1, matrix->columns[entry] + 1,
                    is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, matrix->values[entry]);
}
