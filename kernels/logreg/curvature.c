#include "kernels/logreg/curvature.h"

#include "base/parallel.h"

#include <math.h>

enum { MOST_CORRELATED_FEATURES = 400, MOST_SLICES = 64, SLICE_PRODUCTS = 1 << 20 };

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
    const SwtLogregCurvature *curvature;
    const SwtLogregTraining *training;
    size_t rows;
    double *shares;   /* of each row in the curvature */
    double *matrices; /* by slice */
} Sample;

static const double *values_of(const Sample *sample, size_t index)
{
    const SwtLogregTraining *training = sample->training;
    return training->table.values +
           training->order[index * training->rows / sample->rows] * training->table.features;
}

static void take_centres(SwtLogregCurvature *curvature, const Sample *sample, const double *weights)
{
    enum { MOST_LOG_ODDS = 40 }; /* so that no share is 0 */
    size_t features = curvature->features;
    const double *origin = values_of(sample, 0); /* a constant feature's centre is then exact */
    for (size_t index = 0; index < sample->rows; index++) {
        const double *values = values_of(sample, index);
        double small = exp(-fmin(fabs(swt_logreg_log_odds(weights, values, features)), MOST_LOG_ODDS));
        double share = sample->shares[index] = small / ((1 + small) * (1 + small) * sample->rows);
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
    g_autofree double *centred = g_new(double, curvature->features);
    for (size_t index = slice.begin; index < slice.end; index++) {
        const double *values = values_of(sample, index);
        for (size_t feature = 0; feature < curvature->features; feature++) {
            centred[feature] = values[feature] - curvature->centres[feature];
            double *row = matrix + row_start(curvature, feature),
                   weighted = sample->shares[index] * centred[feature];
            for (size_t column = first_column(curvature, feature); column <= feature; column++)
                row[column] += weighted * centred[column];
        }
    }
}

/* A feature that is constant in the sample counts as if one row differed. */
static void factorise(SwtLogregCurvature *curvature, double ridge, size_t all_rows)
{
    for (size_t feature = 0; feature < curvature->features; feature++) {
        double *row = curvature->factor + row_start(curvature, feature);
        double diagonal = row[feature] > 0 ? row[feature] : 0.25 / all_rows, rest = diagonal;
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

void swt_logreg_curvature_take(SwtLogregCurvature *curvature, const SwtLogregTraining *training,
                               const double *weights, size_t rows, double ridge)
{
    size_t features = training->table.features;
    swt_logreg_curvature_clear(curvature);
    *curvature = (SwtLogregCurvature){features, features > MOST_CORRELATED_FEATURES,
                                      .centres = g_new0(double, features)};
    rows = MIN(rows, training->rows);
    size_t size = matrix_size(curvature), grain = 1 + MAX(SLICE_PRODUCTS / size, rows / MOST_SLICES),
           slices = swt_slice_count(rows, grain);
    g_autofree double *shares = g_new(double, rows);
    curvature->factor = g_new0(double, slices *size);
    Sample sample = {curvature, training, rows, shares, curvature->factor};
    take_centres(curvature, &sample, weights);
    swt_parallel(rows, grain, add_products, &sample);
    for (size_t index = size; index < slices * size; index++)
        curvature->factor[index % size] += curvature->factor[index];
    factorise(curvature, ridge, training->rows);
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
