#include "kernels/spgemm/features.h"

#include <math.h>

enum { TILE_WIDTH = 16, SAMPLED_ROWS = 128 };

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

/* The products for each entry of C, and the columns that a row of C spans, from evenly spaced rows. */
static void declare_sampled(SwtHost *host, const SwtSparseMatrix *a, const SwtSparseMatrix *b)
{
    g_autofree uint8_t *last_samples = g_malloc0((size_t)b->width + 1);
    uint32_t samples = MIN(a->rows, SAMPLED_ROWS);
    double products = 0, entries = 0, span = 0;
    for (uint32_t sample = 1; sample <= samples; sample++) {
        uint32_t row = (2 * (uint64_t)sample - 1) * a->rows / (2 * samples), first = UINT32_MAX, last = 0;
        products += row_products(a, b, row);
        for (uint32_t left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
            for (uint32_t right = b->offsets[a->columns[left]]; right < b->offsets[a->columns[left] + 1];
                 right++) {
                uint32_t column = b->columns[right];
                entries += last_samples[column] != sample;
                last_samples[column] = sample;
                first = MIN(first, column);
                last = MAX(last, column);
            }
        }
        span += first <= last ? last - first + 1 : 0;
    }
    host->feature(host, "products_per_entry", ratio(products, entries));
    host->feature(host, "mean_row_span", ratio(span, samples));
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
    Spread a_lengths = row_lengths(a), b_lengths = row_lengths(b), products = {0};
    for (uint32_t row = 0; row < a->rows; row++)
        add_sample(&products, row_products(a, b, row));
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
    declare_sampled(host, a, b);
    host->feature(host, "all_finite", is_finite(a) && is_finite(b));
}
