#include "bench/spgemm_generate.h"

#include "kernels/spgemm/reference.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    GRand *random;
    GArray *entries;
    int numbers[3];
} Draft;

static int draw(Draft *draft, int count)
{
    return g_rand_int_range(draft->random, 0, count);
}

static void add(Draft *draft, int row, int column)
{
    g_array_append_vals(draft->entries, &(SwtMatrixEntry){row, column, g_rand_double(draft->random)}, 1);
}

/* Makes a matrix of the entries, and forgets them. */
static SwtSparseMatrix *finish(Draft *draft, int rows, int width, bool is_mirrored)
{
    SwtEntryList list = {(SwtMatrixEntry *)draft->entries->data, draft->entries->len};
    SwtSparseMatrix *matrix = swt_matrix_from_entries(rows, width, &list, 1, is_mirrored);
    g_array_set_size(draft->entries, 0);
    return matrix;
}

/* Numbers the vertices at random within each `window` of them. */
static Operands finish_graph(Draft *draft, int vertices, int window, bool is_mirrored)
{
    g_autofree uint32_t *names = g_new0(uint32_t, vertices);
    for (int vertex = 0; vertex < vertices; vertex++) {
        int other = vertex - draw(draft, vertex % window + 1);
        names[vertex] = names[other];
        names[other] = vertex;
    }
    for (guint index = 0; index < draft->entries->len; index++) {
        SwtMatrixEntry *entry = &g_array_index(draft->entries, SwtMatrixEntry, index);
        *entry = (SwtMatrixEntry){names[entry->row], names[entry->column], entry->value};
    }
    return (Operands){finish(draft, vertices, vertices, is_mirrored), NULL};
}

/* A cube whose points each meet 7, 15 (cubes cut into tetrahedra) or 27. Returns its rows. */
static int add_grid(Draft *draft, int side, int points, int unknowns)
{
    for (int row = 0; row < side * side * side * unknowns; row++) {
        for (int step = 0, point = row / unknowns; step < 27; step++) {
            int dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1,
                reach = abs(dx) + abs(dy) + abs(dz);
            int x = point % side + dx, y = point / side % side + dy, z = point / side / side + dz;
            if ((points == 7 && reach > 1) || (points == 15 && reach != abs(dx + dy + dz)) ||
                MIN(x, MIN(y, z)) < 0 || MAX(x, MAX(y, z)) >= side)
                continue;
            for (int unknown = 0; unknown < unknowns; unknown++)
                add(draft, row, ((z * side + y) * side + x) * unknowns + unknown);
        }
    }
    return side * side * side * unknowns;
}

static Operands grid(Draft *draft)
{
    return finish_graph(draft, add_grid(draft, draft->numbers[0], draft->numbers[1], 1), draft->numbers[2],
                        false);
}

static Operands fem(Draft *draft)
{
    return finish_graph(draft, add_grid(draft, draft->numbers[0], 27, 3), 1, false);
}

static Operands triangles(Draft *draft)
{
    int side = draft->numbers[0];
    for (int point = 0; point < side * side; point++) {
        bool has_right = point % side + 1 < side, has_below = point / side + 1 < side;
        int leans = draw(draft, 2);
        add(draft, point, point);
        if (has_right)
            add(draft, point, point + 1);
        if (has_below)
            add(draft, point, point + side);
        if (has_right && has_below)
            add(draft, point + leans, point + side + !leans);
    }
    return finish_graph(draft, side * side, draft->numbers[1], true);
}

/* The points are numbered cell by cell, and a cell is as wide as their reach. */
static Operands cloud(Draft *draft)
{
    int count = draft->numbers[0], side = MAX(cbrt(count * 4 * G_PI / 3 / draft->numbers[1]), 1);
    int cells = side * side * side;
    g_autofree int *starts = g_new0(int, cells + 1);
    g_autofree double *places = g_new(double, 3 * (size_t)count);
    for (int point = 0; point < count; point++)
        starts[1 + draw(draft, cells)]++;
    for (int cell = 0; cell < cells; cell++) {
        starts[cell + 1] += starts[cell];
        const int corner[] = {cell % side, cell / side % side, cell / side / side};
        for (int index = 3 * starts[cell]; index < 3 * starts[cell + 1]; index++)
            places[index] = corner[index % 3] + g_rand_double(draft->random);
    }
    add_grid(draft, side, 27, 1);
    g_autoptr(GArray) pairs = draft->entries;
    draft->entries = g_array_new(false, false, sizeof(SwtMatrixEntry));
    for (guint index = 0; index < pairs->len; index++) {
        SwtMatrixEntry pair = g_array_index(pairs, SwtMatrixEntry, index);
        for (int point = starts[pair.row]; point < starts[pair.row + 1]; point++) {
            for (int other = starts[pair.column]; other < starts[pair.column + 1]; other++) {
                const double *from = places + 3L * point, *to = places + 3L * other;
                if (pow(from[0] - to[0], 2) + pow(from[1] - to[1], 2) + pow(from[2] - to[2], 2) < 1)
                    add(draft, point, other);
            }
        }
    }
    return finish_graph(draft, count, 1, false);
}

static SwtSparseMatrix *multiply(const SwtSparseMatrix *a, const SwtSparseMatrix *b)
{
    SwtReferenceProduct reference = {0};
    g_assert_true(swt_reference_multiply(&reference, a, b));
    g_free(reference.magnitudes);
    return reference.product;
}

/* Smoothed aggregation: P is A times the aggregates of 3 x 3 x 3 points. */
static Operands prolong(Draft *draft)
{
    int side = draft->numbers[0], coarse = (side + 2) / 3, rows = add_grid(draft, side, draft->numbers[1], 1);
    SwtSparseMatrix *a = finish(draft, rows, rows, false);
    for (int row = 0; row < rows; row++)
        add(draft, row, (row / side / side / 3 * coarse + row / side % side / 3) * coarse + row % side / 3);
    g_autoptr(SwtSparseMatrix) aggregates = finish(draft, rows, coarse * coarse * coarse, false);
    return (Operands){a, multiply(a, aggregates)};
}

static Operands coarsen(Draft *draft)
{
    Operands first = prolong(draft);
    g_autoptr(SwtSparseMatrix) a = first.a, p = first.b;
    return (Operands){swt_matrix_transpose(p), multiply(a, p)};
}

static Operands uniform(Draft *draft)
{
    int rows = draft->numbers[0];
    for (int row = 0; row < rows; row++)
        for (int entry = 0; entry < draft->numbers[1]; entry++)
            add(draft, row, draw(draft, rows));
    return finish_graph(draft, rows, 1, false);
}

static Operands scatter(Draft *draft)
{
    int rows = draft->numbers[0], width = draft->numbers[1];
    for (int entry = 0; entry < draft->numbers[2]; entry++) {
        int row = draw(draft, rows);
        add(draft, row, draw(draft, width));
    }
    return (Operands){finish(draft, rows, width, false), NULL};
}

static Operands band(Draft *draft)
{
    int rows = draft->numbers[0], width = draft->numbers[1], count = draft->numbers[2];
    for (int row = 0; row < rows; row++) {
        for (int entry = 0; entry < count; entry++) {
            int column = row - width / 2 + (count < width ? draw(draft, width) : entry);
            if (column >= 0 && column < rows)
                add(draft, row, column);
        }
    }
    return finish_graph(draft, rows, 1, false);
}

static Operands rmat(Draft *draft)
{
    int scale = MIN(draft->numbers[0], 26), rows = 1 << scale;
    double first = draft->numbers[2] / 100.0;
    double side = (1 - first) * 19 / 43; /* the other quadrants keep Graph500's proportions */
    for (long index = 0; index < (long)rows * draft->numbers[1]; index++) {
        int row = 0, column = 0;
        for (int bit = 0; bit < scale; bit++) {
            double chance = g_rand_int(draft->random) * 0x1p-32;
            int quadrant = (chance >= first) + (chance >= first + side) + (chance >= first + 2 * side);
            row = 2 * row + quadrant / 2;
            column = 2 * column + quadrant % 2;
        }
        add(draft, row, column);
    }
    return finish_graph(draft, rows, rows, false);
}

static Operands attach(Draft *draft)
{
    add(draft, 0, 0);
    for (int vertex = 1; vertex < draft->numbers[0]; vertex++) {
        for (int edge = 0; edge < draft->numbers[1]; edge++) {
            int end = draw(draft, 2 * (int)draft->entries->len);
            SwtMatrixEntry other = g_array_index(draft->entries, SwtMatrixEntry, end / 2);
            add(draft, vertex, (int)(end % 2 ? other.row : other.column));
        }
    }
    return finish_graph(draft, draft->numbers[0], 1, true);
}

static Operands ring(Draft *draft)
{
    int vertices = draft->numbers[0];
    for (int vertex = 0; vertex < vertices; vertex++)
        for (int step = 1; step <= draft->numbers[1]; step++)
            add(draft, vertex, draw(draft, 10) ? (vertex + step) % vertices : draw(draft, vertices));
    return finish_graph(draft, vertices, 1, true);
}

static const struct {
    const char *form, *meaning;
    Operands (*generate)(Draft *draft);
} kinds[] = {
    {"grid:SIDE:POINTS:WINDOW", "A stencil of 7, 15 or 27 points, shuffled within windows", grid},
    {"fem:SIDE", "27 points with 3 unknowns each", fem},
    {"triangles:SIDE:WINDOW", "Squares, each cut along a random diagonal", triangles},
    {"cloud:POINTS:DEGREE", "Random points in a cube, joined to those nearby", cloud},
    {"prolong:SIDE:POINTS", "Multigrid's A times P, for a stencil", prolong},
    {"coarsen:SIDE:POINTS", "Multigrid's R times AP", coarsen},
    {"uniform:ROWS:LENGTH", "Rows of random columns", uniform},
    {"scatter:ROWS:COLUMNS:ENTRIES", "Entries at random places", scatter},
    {"band:ROWS:WIDTH:LENGTH", "Rows of random columns near the diagonal, or of all", band},
    {"rmat:SCALE:DEGREE:SKEW", "A recursive graph; Graph500's skew is 57", rmat},
    {"attach:VERTICES:EDGES", "A graph that grows by preferential attachment", attach},
    {"ring:VERTICES:REACH", "A small world, with a tenth of its edges moved", ring},
};

char *describe_kinds(void)
{
    GString *text = g_string_new("An input is a Matrix Market file, two as A,B, or one of:\n");
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++)
        g_string_append_printf(text, "  %-30s%s\n", kinds[index].form, kinds[index].meaning);
    return g_string_free(text, false);
}

Operands generate_operands(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, ":", -1);
    for (size_t index = 0; index < G_N_ELEMENTS(kinds); index++) {
        g_auto(GStrv) form = g_strsplit(kinds[index].form, ":", -1);
        if (g_strv_length(form) != g_strv_length(parts) || !g_str_equal(form[0], parts[0]))
            continue;
        Draft draft = {0};
        for (int place = 1; parts[place]; place++) {
            guint64 number;
            if (!g_ascii_string_to_unsigned(parts[place], 10, 1, SWT_MATRIX_MAX_SIDE, &number, NULL))
                return (Operands){0};
            draft.numbers[place - 1] = (int)number;
        }
        draft.random = g_rand_new_with_seed(1);
        draft.entries = g_array_new(false, false, sizeof(SwtMatrixEntry));
        Operands operands = kinds[index].generate(&draft);
        g_rand_free(draft.random);
        g_array_unref(draft.entries);
        return operands;
    }
    return (Operands){0};
}
