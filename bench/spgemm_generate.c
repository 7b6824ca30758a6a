#include "bench/spgemm_generate.h"

#include <stdlib.h>

static SwtSparseMatrix *stencil(GRand *random, int side, int reach, int unknowns)
{
    uint32_t rows = side * side * side * unknowns, entry = 0;
    SwtSparseMatrix *matrix = swt_matrix_new(rows, rows, (size_t)rows * 27 * unknowns);
    for (uint32_t row = 0; matrix && row < rows; row++) {
        int point = (int)row / unknowns;
        for (int step = 0; step < 27; step++) {
            int dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1;
            int x = point % side + dx, y = point / side % side + dy, z = point / side / side + dz;
            if (abs(dx) + abs(dy) + abs(dz) > reach || MIN(x, MIN(y, z)) < 0 || MAX(x, MAX(y, z)) >= side)
                continue;
            for (int unknown = 0; unknown < unknowns; unknown++) {
                matrix->columns[entry] = ((z * side + y) * side + x) * unknowns + unknown;
                matrix->values[entry++] = g_rand_double(random);
            }
        }
        matrix->offsets[row + 1] = entry;
    }
    return matrix;
}

static SwtSparseMatrix *rmat(GRand *random, unsigned scale, unsigned degree, double first)
{
    uint32_t rows = 1u << scale;
    size_t count = (size_t)rows * degree;
    double side = (1 - first) * 19 / 43; /* the other quadrants keep Graph500's proportions */
    g_autofree uint32_t *names = g_new0(uint32_t, rows);
    for (uint32_t vertex = 0; vertex < rows; vertex++) {
        uint32_t other = g_rand_int_range(random, 0, (gint32)vertex + 1);
        names[vertex] = names[other];
        names[other] = vertex;
    }
    g_autofree SwtMatrixEntry *entries = g_new(SwtMatrixEntry, count);
    for (size_t index = 0; index < count; index++) {
        uint32_t row = 0, column = 0;
        for (unsigned bit = 0; bit < scale; bit++) {
            double draw = g_rand_int(random) * 0x1p-32;
            int quadrant = (draw >= first) + (draw >= first + side) + (draw >= first + 2 * side);
            row = 2 * row + quadrant / 2;
            column = 2 * column + quadrant % 2;
        }
        entries[index] = (SwtMatrixEntry){names[row], names[column], g_rand_double(random)};
    }
    return swt_matrix_from_entries(rows, rows, &(SwtEntryList){entries, count}, 1, 0);
}

SwtSparseMatrix *generate_matrix(const char *name)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) parts = g_strsplit(name, ":", -1);
    guint count = g_strv_length(parts);
    guint64 numbers[3] = {0};
    for (guint index = 1; index < count; index++)
        if (index > 3 || !g_ascii_string_to_unsigned(parts[index], 10, 1, 400, &numbers[index - 1], NULL))
            return NULL;
    if (count == 2 && g_str_equal(parts[0], "stencil7"))
        return stencil(random, (int)numbers[0], 1, 1);
    if (count == 2 && g_str_equal(parts[0], "stencil27"))
        return stencil(random, (int)numbers[0], 3, 1);
    if (count == 2 && g_str_equal(parts[0], "fem") && numbers[0] <= 200)
        return stencil(random, (int)numbers[0], 3, 3);
    if (count == 4 && g_str_equal(parts[0], "rmat") && numbers[0] <= 22)
        return rmat(random, numbers[0], numbers[1], (double)numbers[2] / 100);
    return NULL;
}
