#include "kernels/logreg/curvature.h"

#include "base/parallel.h"
#include "kernels/lbfgs.h"

#include <math.h>

enum { MOST_CORRELATED_FEATURES = 400, MOST_SLICES = 16, SLICE_PRODUCTS = 1 << 20, BLOCK_ROWS = 16 };

typedef double Pair __attribute__((vector_size(2 * sizeof(double))));
typedef Pair Block[BLOCK_ROWS / 2]; /* one feature of some rows */

/* The matrix's row for a feature starts at this column, and is indexed by columns. */
static size_t first_column(const SwtLogregCurvature *curvature, size_t feature)
{
    return curvature->is_diagonal ? feature : 0;
}

static size_t row_start(const SwtLogregCurvature *curvature, size_t feature)
{
    return curvature->is_diagonal ? 0 : feature * (feature + 1) / 2;
}

static size_t matrix_size(const SwtLogregCurvature *curvature)
{
    return row_start(curvature, curvature->features - 1) + curvature->features;
}

typedef struct {
    SwtLogregCurvature *curvature;
    const SwtLogregTraining *training;
    size_t rows;
    double ridge;
    const double *shares; /* of each row in the curvature */
    double *matrices;     /* by slice */
} Sample;

static size_t row_of(const Sample *sample, size_t index)
{
    return sample->training->order[index * sample->training->rows / sample->rows];
}

static const double *values_of(const Sample *sample, size_t index)
{
    const SwtLogregTable *table = &sample->training->table;
    return table->values + row_of(sample, index) * table->features;
}

/* For each output, then for each row of the sample. */
static double *find_shares(const Sample *sample, const double *weights)
{
    const double least_variance = 4e-18; /* so that no share is 0 */
    const SwtLogregTraining *training = sample->training;
    size_t outputs = swt_logreg_outputs(training->table.classes), rows = sample->rows;
    double *shares = g_new(double, outputs *rows), probabilities[SWT_LOGREG_MAX_CLASSES];
    for (size_t index = 0; index < rows; index++) {
        swt_logreg_predict(weights, &training->table, values_of(sample, index), 0, probabilities);
        double weight = training->class_weights[training->table.labels[row_of(sample, index)]] / rows;
        for (size_t output = 0; output < outputs; output++)
            shares[output * rows + index] =
                weight * fmax(probabilities[output] * (1 - probabilities[output]), least_variance);
    }
    return shares;
}

static void take_centres(SwtLogregCurvature *curvature, const Sample *sample)
{
    size_t features = curvature->features;
    const double *origin = values_of(sample, 0); /* a constant feature's centre is then exact */
    for (size_t index = 0; index < sample->rows; index++) {
        const double *values = values_of(sample, index);
        double share = sample->shares[index];
        curvature->bias += share;
        for (size_t feature = 0; feature < features; feature++)
            curvature->centres[feature] += share * (values[feature] - origin[feature]);
    }
    for (size_t feature = 0; feature < features; feature++)
        curvature->centres[feature] = origin[feature] + curvature->centres[feature] / curvature->bias;
}

static void add_products(SwtSlice slice, void *data)
{
    const Sample *sample = data;
    const SwtLogregCurvature *curvature = sample->curvature;
    double *matrix = sample->matrices + slice.index * matrix_size(curvature);
    g_autofree Block *centred = g_new0(Block, curvature->features);
    for (size_t first = slice.begin; first < slice.end; first += BLOCK_ROWS) {
        Block shares = {0}, weighted;
        for (size_t place = 0; place < MIN(BLOCK_ROWS, slice.end - first); place++) {
            const double *values = values_of(sample, first + place);
            shares[place / 2][place % 2] = sample->shares[first + place];
            for (size_t feature = 0; feature < curvature->features; feature++)
                centred[feature][place / 2][place % 2] = values[feature] - curvature->centres[feature];
        }
        for (size_t feature = 0; feature < curvature->features; feature++) {
            double *row = matrix + row_start(curvature, feature);
#pragma GCC unroll 8
            for (size_t pair = 0; pair < BLOCK_ROWS / 2; pair++)
                weighted[pair] = shares[pair] * centred[feature][pair];
            for (size_t column = first_column(curvature, feature); column <= feature; column++) {
                Pair sum = weighted[0] * centred[column][0];
#pragma GCC unroll 8
                for (size_t pair = 1; pair < BLOCK_ROWS / 2; pair++)
                    sum += weighted[pair] * centred[column][pair];
                row[column] += sum[0] + sum[1];
            }
        }
    }
}

/* A feature that is constant in the sample counts as if one row differed. */
static void factorise(SwtLogregCurvature *curvature, double ridge, const SwtLogregTraining *training)
{
    for (size_t feature = 0; feature < curvature->features; feature++) {
        double *row = curvature->factor + row_start(curvature, feature);
        double diagonal =
                   (row[feature] > 0 ? row[feature] : 0.25 / training->rows) + training->penalties[feature],
               rest = diagonal;
        for (size_t column = first_column(curvature, feature); column < feature; column++) {
            const double *earlier = curvature->factor + row_start(curvature, column);
            for (size_t inner = 0; inner < column; inner++)
                row[column] -= row[inner] * earlier[inner];
            row[column] /= earlier[column];
            rest -= row[column] * row[column];
        }
        row[feature] = sqrt(fmax(rest, 0) + ridge * diagonal);
    }
}

/* `data` is the sample of the first output. */
static void take_one(SwtSlice output, void *data)
{
    Sample sample = *(Sample *)data;
    SwtLogregCurvature *curvature = sample.curvature += output.index;
    sample.shares += output.index * sample.rows;
    size_t features = sample.training->table.features;
    swt_logreg_curvature_clear(curvature);
    *curvature = (SwtLogregCurvature){features, features > MOST_CORRELATED_FEATURES,
                                      .centres = g_new0(double, features)};
    size_t size = matrix_size(curvature), grain = 1 + MAX(SLICE_PRODUCTS / size, sample.rows / MOST_SLICES),
           slices = swt_slice_count(sample.rows, grain);
    sample.matrices = g_new0(double, slices *size);
    take_centres(curvature, &sample);
    swt_parallel(sample.rows, grain, add_products, &sample);
    for (size_t slice = 1; slice < slices; slice++)
        swt_vector_add(size, sample.matrices, sample.matrices, 1, sample.matrices + slice * size);
    curvature->factor = g_renew(double, sample.matrices, size);
    factorise(curvature, sample.ridge, sample.training);
}

void swt_logreg_curvature_take(SwtLogregCurvature *curvatures, const SwtLogregTraining *training,
                               const double *weights, size_t rows, double ridge)
{
    Sample sample = {curvatures, training, MIN(rows, training->rows), .ridge = ridge};
    g_autofree double *shares = find_shares(&sample, weights);
    sample.shares = shares;
    swt_parallel(swt_logreg_outputs(training->table.classes), 1, take_one, &sample);
}

void swt_logreg_curvature_clear(SwtLogregCurvature *curvature)
{
    g_free(curvature->centres);
    g_free(curvature->factor);
}

void swt_logreg_curvature_solve(const SwtLogregCurvature *curvature, double *vector)
{
    size_t features = curvature->features;
    for (size_t feature = 0; feature < features; feature++) {
        const double *row = curvature->factor + row_start(curvature, feature);
        vector[feature] -= curvature->centres[feature] * vector[features];
        for (size_t column = first_column(curvature, feature); column < feature; column++)
            vector[feature] -= row[column] * vector[column];
        vector[feature] /= row[feature];
    }
    vector[features] /= curvature->bias;
    for (size_t feature = features; feature-- > 0;) {
        const double *row = curvature->factor + row_start(curvature, feature);
        vector[feature] /= row[feature];
        for (size_t column = first_column(curvature, feature); column < feature; column++)
            vector[column] -= row[column] * vector[feature];
        vector[features] -= curvature->centres[feature] * vector[feature];
    }
}
