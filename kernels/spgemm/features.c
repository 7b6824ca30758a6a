#include "kernels/spgemm/features.h"

#include <math.h>

enum { TILE_WIDTH = 16, SAMPLED_PARTS = 127, MOST_SAMPLED_PRODUCTS = 1 << 16 };

static double ratio(double top, double bottom)
{
    return bottom > 0 ? top / bottom : 0;
}

typedef struct {
    double count, sum, squares, most;
} Spread;

static void add_sample(Spread *spread, double value)
{
    *spread = (Spread){spread->count + 1, spread->sum + value, spread->squares + value * value,
                       MAX(spread->most, value)};
}

/* The standard deviation over the mean. */
static double variation(const Spread *spread)
{
    return sqrt(MAX(ratio(spread->squares * spread->count, spread->sum * spread->sum) - 1, 0));
}

static Spread row_lengths(const SwtSparseMatrix *matrix)
{
    Spread lengths = {0};
    for (uint32_t row = 0; row < matrix->rows; row++)
        add_sample(&lengths, swt_matrix_row_length(matrix, row));
    return lengths;
}

static double row_products(const SwtSparseMatrix *a, const SwtSparseMatrix *b, uint32_t row)
{
    uint64_t products = 0;
    for (uint32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++)
        products += swt_matrix_row_length(b, a->columns[entry]);
    return (double)products;
}

static double count_tiles(const SwtSparseMatrix *matrix)
{
    g_autofree uint32_t *last_rows = g_new0(uint32_t, matrix->width / TILE_WIDTH + 1);
    size_t count = 0;
    for (uint32_t row = 0; row < matrix->rows; row++) {
        for (uint32_t entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; entry++) {
            uint32_t *last = &last_rows[matrix->columns[entry] / TILE_WIDTH];
            count += *last != row / TILE_WIDTH + 1;
            *last = row / TILE_WIDTH + 1;
        }
    }
    return (double)count;
}

/* A's rows are cut into equal parts, and this finds the row with most products in each. */
static Spread all_row_products(const SwtSparseMatrix *a, const SwtSparseMatrix *b, uint32_t *heaviest)
{
    Spread spread = {0};
    for (uint64_t part = 0, row = 0, parts = MIN(a->rows, SAMPLED_PARTS); part < parts; part++) {
        double most = -1;
        for (uint64_t end = (part + 1) * a->rows / parts; row < end; row++) {
            double products = row_products(a, b, row);
            add_sample(&spread, products);
            heaviest[part] = products > most ? row : heaviest[part];
            most = MAX(most, products);
        }
    }
    return spread;
}

typedef struct {
    double entries, span;
} ProductRow;

/* `marks` has a number for each column, none of them `mark`. */
static ProductRow product_row(const SwtSparseMatrix *a, const SwtSparseMatrix *b, uint32_t row,
                              uint8_t *marks, uint8_t mark)
{
    uint32_t entries = 0, first = UINT32_MAX, last = 0;
    for (uint32_t left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
        for (uint32_t right = b->offsets[a->columns[left]]; right < b->offsets[a->columns[left] + 1];
             right++) {
            uint32_t column = b->columns[right];
            entries += marks[column] != mark;
            marks[column] = mark;
            first = MIN(first, column);
            last = MAX(last, column);
        }
    }
    return (ProductRow){entries, entries ? last - first + 1 : 0};
}

/* Of C. The row in the middle of each part gives the means. The heaviest may be C's longest; an eighth is
 * added for those that are longer with fewer products. */
static void declare_sampled(SwtHost *host, const SwtSparseMatrix *a, const SwtSparseMatrix *b,
                            const uint32_t *heaviest)
{
    g_autofree uint8_t *marks = g_malloc0((size_t)b->width + 1);
    uint64_t parts = MIN(a->rows, SAMPLED_PARTS);
    double sampled = 0, entries = 0, span = 0, longest = 0;
    for (uint64_t part = 0; part < parts; part++) {
        uint32_t middle = (2 * part + 1) * a->rows / (2 * parts);
        ProductRow usual = product_row(a, b, middle, marks, 2 * part + 1);
        sampled += row_products(a, b, middle);
        entries += usual.entries;
        span += usual.span;
        double products = row_products(a, b, heaviest[part]);
        double most =
            products > MOST_SAMPLED_PRODUCTS
                ? products
                : fmax(usual.entries, product_row(a, b, heaviest[part], marks, 2 * part + 2).entries);
        longest = fmax(longest, fmin(ceil(most * 9 / 8), products));
    }
    host->feature(host, "products_per_entry", ratio(sampled, entries));
    host->feature(host, "mean_row_span", ratio(span, (double)parts));
    host->feature(host, "longest_row_estimate", MIN(longest, b->width));
}

static bool is_finite(const SwtSparseMatrix *matrix)
{
    for (uint32_t entry = 0; entry < swt_matrix_entries(matrix); entry++)
        if (!isfinite(matrix->values[entry]))
            return false;
    return true;
}

void swt_spgemm_declare_features(SwtHost *host, const SwtSparseMatrix *a, const SwtSparseMatrix *b)
{
    uint32_t heaviest[SAMPLED_PARTS] = {0};
    Spread a_lengths = row_lengths(a), b_lengths = row_lengths(b),
           products = all_row_products(a, b, heaviest);
    double a_tiles = count_tiles(a), b_tiles = a == b ? a_tiles : count_tiles(b);
    host->feature(host, "rows", a->rows);
    host->feature(host, "inner", a->width);
    host->feature(host, "columns", b->width);
    host->feature(host, "a_entries", a_lengths.sum);
    host->feature(host, "a_mean_row", ratio(a_lengths.sum, a->rows));
    host->feature(host, "a_longest_row", a_lengths.most);
    host->feature(host, "a_row_variation", variation(&a_lengths));
    host->feature(host, "a_entries_per_tile", ratio(a_lengths.sum, a_tiles));
    host->feature(host, "a_tile_density",
                  ratio(a_tiles, ceil((double)a->rows / TILE_WIDTH) * ceil((double)a->width / TILE_WIDTH)));
    host->feature(host, "b_entries", b_lengths.sum);
    host->feature(host, "b_mean_row", ratio(b_lengths.sum, b->rows));
    host->feature(host, "b_longest_row", b_lengths.most);
    host->feature(host, "b_entries_per_tile", ratio(b_lengths.sum, b_tiles));
    host->feature(host, "products", products.sum);
    host->feature(host, "mean_row_products", ratio(products.sum, a->rows));
    host->feature(host, "most_row_products", products.most);
    host->feature(host, "row_products_variation", variation(&products));
    declare_sampled(host, a, b, heaviest);
    host->feature(host, "all_finite", is_finite(a) && is_finite(b));
}
