#include "tests/spgemm/random_matrix.h"

static uint32_t below(GRand *random, uint32_t limit)
{
    return g_rand_int_range(random, 0, (gint32)limit);
}

SwtSparseMatrix *random_matrix(GRand *random, uint32_t rows, uint32_t width, uint32_t longest_row)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(SwtMatrixEntry));
    uint32_t usual = 1 + below(random, MIN(longest_row, 24)), run = 1 + below(random, 2) * below(random, 12);
    uint32_t narrow = 1 + below(random, 200), band = below(random, 2) ? width : MIN(width, narrow);
    for (uint32_t row = 0; row < rows && width; row++) {
        bool is_long = row == rows / 2 || below(random, 40) == 0;
        uint32_t length = is_long ? longest_row : below(random, usual + 1), column = 0;
        uint32_t first = is_long ? 0 : (uint64_t)(row / run * run) * (width - band) / rows;
        for (uint32_t index = 0; index < length; index++) {
            column = index % run ? (column + 1) % width : first + below(random, is_long ? width : band);
            SwtMatrixEntry entry = {row, column, below(random, 10) ? g_rand_double_range(random, -2, 2) : 0};
            g_array_append_val(entries, entry);
        }
    }
    return swt_matrix_from_entries(rows, width,
                                   &(SwtEntryList){(SwtMatrixEntry *)entries->data, entries->len}, 1, 0);
}
