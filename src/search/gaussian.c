/* The algebra handles one point in each lane of a vector, so that every inner loop is a vector operation
 * without a reduction. Unlike a BLAS, it starts no threads that would disturb the timing of a CPU. Unlike
 * src/predict's, it does not round differently on processors with FMA, which would change a seed's proposals.
 */
#include "search/gaussian.h"

#include <math.h>

enum {
    LANES = __BIGGEST_ALIGNMENT__ >= 16 ? __BIGGEST_ALIGNMENT__ / sizeof(float) : 4,
    MAX_POINTS = SWT_GAUSSIAN_MAX_POINTS
};

G_STATIC_ASSERT(MAX_POINTS % LANES == 0);

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float))));
typedef gint32 LaneBits __attribute__((vector_size(LANES * sizeof(float))));

#define SIGNAL 1.0F
#define NOISE 0.02F
#define LEAST_NOISE 1e-3F
/* The standard deviations of the unknowns' logarithms before any data. */
#define SPREAD 1.0F
#define DISTANCE_SPREAD 1.5F
#define SHORTEST_STEP 0.03F
#define LONGEST_STEP 0.6F

/* A positive number that is fitted by resilient propagation on its logarithm. */
typedef struct {
    float value, expected, spread;
    float gradient, last_gradient, step;
} Unknown;

struct SwtGaussian {
    size_t feature_count;
    size_t distance_count;
    size_t *order; /* the features, those of distance first; all other arrays are in this order */
    float *slopes;
    Unknown *unknowns; /* a weight for each feature, the signal, the noise */
    float *weights;
    size_t count, output_count, sloped_output;
    float *points;
    float *factor; /* Cholesky's, lower, row by row */
    /* The inverse covariance matrix times each output's residuals, then zeros up to a whole block. */
    float coefficients[SWT_GAUSSIAN_MAX_OUTPUTS][MAX_POINTS];
};

static Unknown unknown(float expected, float spread)
{
    return (Unknown){.value = expected, .expected = expected, .spread = spread, .step = LONGEST_STEP / 2};
}

SwtGaussian *swt_gaussian_new(const SwtFeature *features, size_t feature_count)
{
    SwtGaussian *gaussian = g_new0(SwtGaussian, 1);
    gaussian->feature_count = feature_count;
    gaussian->order = g_new(size_t, feature_count);
    gaussian->slopes = g_new(float, feature_count);
    gaussian->weights = g_new(float, feature_count);
    gaussian->unknowns = g_new(Unknown, feature_count + 2);
    gaussian->points = g_new(float, MAX_POINTS *feature_count + 1);
    gaussian->factor = g_new(float, MAX_POINTS *(MAX_POINTS + 1) / 2);
    for (size_t f = 0; f < feature_count; f++)
        gaussian->distance_count += !features[f].trend;
    for (size_t f = 0, distances = 0, trends = gaussian->distance_count; f < feature_count; f++) {
        size_t place = features[f].trend ? trends++ : distances++;
        gaussian->order[place] = f;
        gaussian->slopes[place] = features[f].slope;
        gaussian->unknowns[place] = unknown(features[f].weight, features[f].trend ? SPREAD : DISTANCE_SPREAD);
    }
    gaussian->unknowns[feature_count] = unknown(SIGNAL, SPREAD);
    gaussian->unknowns[feature_count + 1] = unknown(NOISE, SPREAD);
    return gaussian;
}

void swt_gaussian_free(SwtGaussian *gaussian)
{
    g_free(gaussian->order);
    g_free(gaussian->slopes);
    g_free(gaussian->weights);
    g_free(gaussian->unknowns);
    g_free(gaussian->points);
    g_free(gaussian->factor);
    g_free(gaussian);
}

static float signal_of(const SwtGaussian *gaussian)
{
    return gaussian->unknowns[gaussian->feature_count].value;
}

static float noise_of(const SwtGaussian *gaussian)
{
    return gaussian->unknowns[gaussian->feature_count + 1].value;
}

static float *factor_row(const SwtGaussian *gaussian, size_t row)
{
    return gaussian->factor + row * (row + 1) / 2;
}

static float sum_lanes(Lanes lanes)
{
    float sum = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* Loads up to LANES rows into the lanes. Spare lanes repeat the last row. */
static void load_block(const SwtGaussian *gaussian, const float *rows, size_t count, Lanes *block)
{
    for (size_t lane = 0; lane < LANES; lane++)
        for (size_t f = 0; f < gaussian->feature_count; f++)
            block[f][lane] = rows[MIN(lane, count - 1) * gaussian->feature_count + gaussian->order[f]];
}

/* Twice the distance. */
static inline Lanes distance(Lanes left, float right)
{
    Lanes gap = (Lanes)((LaneBits)(left - right) & G_MAXINT32);
    return gap * (gap + 1);
}

/* The fourth root of the correlation of a block with a point. */
static inline Lanes closeness(const SwtGaussian *gaussian, const Lanes *block, const float *point)
{
    Lanes sum = {0};
    for (size_t f = 0; f < gaussian->distance_count; f++)
        sum += gaussian->weights[f] * distance(block[f], point[f]);
    return 8 / (8 + sum);
}

/* The covariances of a block with the first `count` points. */
static void covariances(const SwtGaussian *gaussian, const Lanes *block, size_t count, Lanes *result)
{
    for (size_t i = 0; i < count; i++) {
        const float *point = gaussian->points + i * gaussian->feature_count;
        Lanes root = closeness(gaussian, block, point);
        Lanes sum = signal_of(gaussian) * (root * root) * (root * root) + 1;
        for (size_t f = gaussian->distance_count; f < gaussian->feature_count; f++)
            sum += gaussian->weights[f] * point[f] * block[f];
        result[i] = sum;
    }
}

static inline Lanes dot(const float *numbers, const Lanes *lanes, size_t count)
{
    Lanes first = {0}, second = {0}, third = {0}, fourth = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        first += numbers[i] * lanes[i];
        second += numbers[i + 1] * lanes[i + 1];
        third += numbers[i + 2] * lanes[i + 2];
        fourth += numbers[i + 3] * lanes[i + 3];
    }
    for (; i < count; i++)
        first += numbers[i] * lanes[i];
    return (first + second) + (third + fourth);
}

/* Forward substitution for the rows from `first` up to `end`. */
static void solve_lower(const SwtGaussian *gaussian, size_t first, size_t end, Lanes *vector)
{
    for (size_t i = first; i < end; i++) {
        const float *row = factor_row(gaussian, i);
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
}

/* Back substitution with the factor's transpose. */
static void solve_upper(const SwtGaussian *gaussian, Lanes *vector)
{
    for (size_t i = gaussian->count; i-- > 0;) {
        const float *row = factor_row(gaussian, i);
        Lanes solved = vector[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            vector[j] -= row[j] * solved;
    }
}

static void factorise(SwtGaussian *gaussian, const float *rows, Lanes *block)
{
    Lanes vector[MAX_POINTS];
    float noise = noise_of(gaussian);
    for (size_t first = 0; first < gaussian->count; first += LANES) {
        size_t end = MIN(first + LANES, gaussian->count);
        load_block(gaussian, rows + first * gaussian->feature_count, end - first, block);
        covariances(gaussian, block, end, vector);
        solve_lower(gaussian, 0, first, vector);
        for (size_t i = first; i < end; i++) {
            float *row = factor_row(gaussian, i);
            double rest = vector[i][i - first];
            for (size_t j = 0; j < i; j++) {
                row[j] = vector[j][i - first];
                rest -= row[j] * row[j];
            }
            row[i] = sqrt(MAX(rest, 0) + noise);
            solve_lower(gaussian, i, i + 1, vector);
        }
    }
}

static void find_coefficients(SwtGaussian *gaussian, const SwtSamples *samples, size_t output)
{
    float *coefficients = memset(gaussian->coefficients[output], 0, sizeof gaussian->coefficients[output]);
    for (size_t i = 0; i < samples->measured_count; i++) {
        const float *row = factor_row(gaussian, i);
        float residual = samples->targets[output][i];
        if (output == samples->sloped_output)
            for (size_t f = gaussian->distance_count; f < gaussian->feature_count; f++)
                residual -= gaussian->slopes[f] * gaussian->points[i * gaussian->feature_count + f];
        for (size_t j = 0; j < i; j++)
            residual -= row[j] * coefficients[j];
        coefficients[i] = residual / row[i];
    }
    for (size_t i = samples->measured_count; i-- > 0;) {
        const float *row = factor_row(gaussian, i);
        float solved = coefficients[i] /= row[i];
        for (size_t j = 0; j < i; j++)
            coefficients[j] -= row[j] * solved;
    }
}

static void condition(SwtGaussian *gaussian, const SwtSamples *samples, size_t count, Lanes *block)
{
    for (size_t f = 0; f < gaussian->feature_count; f++)
        gaussian->weights[f] = gaussian->unknowns[f].value;
    gaussian->count = count;
    factorise(gaussian, samples->points, block);
    for (size_t output = 0; output < samples->output_count; output++)
        find_coefficients(gaussian, samples, output);
}

/* The block's columns of the likelihood's derivative by the covariance matrix K: half the sum over the
 * outputs of c c' - K^-1, where c are the coefficients. Spare lanes are 0. */
static void sensitivities(const SwtGaussian *gaussian, size_t first, Lanes *vector)
{
    size_t count = gaussian->count;
    memset(vector, 0, count * sizeof(Lanes));
    for (size_t i = first; i < MIN(first + LANES, count); i++)
        vector[i][i - first] = -0.5F * gaussian->output_count;
    solve_lower(gaussian, first, count, vector);
    solve_upper(gaussian, vector);
    for (size_t output = 0; output < gaussian->output_count; output++) {
        const float *coefficients = gaussian->coefficients[output];
        Lanes own;
        memcpy(&own, coefficients + first, sizeof own);
        for (size_t i = 0; i < count; i++)
            vector[i] += 0.5F * coefficients[i] * own;
    }
}

/* The derivatives of the log posterior by the unknowns' logarithms. */
static void find_gradients(SwtGaussian *gaussian, const float *rows, Lanes *block)
{
    size_t features = gaussian->feature_count;
    g_autofree Lanes *sums = g_new0(Lanes, features + 2);
    Lanes vector[MAX_POINTS];
    for (size_t first = 0; first < gaussian->count; first += LANES) {
        load_block(gaussian, rows + first * features, gaussian->count - first, block);
        sensitivities(gaussian, first, vector);
        for (size_t i = 0; i < gaussian->count; i++) {
            const float *point = gaussian->points + i * features;
            Lanes root = closeness(gaussian, block, point);
            Lanes by_signal = vector[i] * (root * root) * (root * root);
            Lanes by_distance = -signal_of(gaussian) * by_signal * root / 2;
            for (size_t f = 0; f < gaussian->distance_count; f++)
                sums[f] += by_distance * distance(block[f], point[f]);
            for (size_t f = gaussian->distance_count; f < features; f++)
                sums[f] += vector[i] * block[f] * point[f];
            sums[features] += by_signal;
            if (i >= first && i < first + LANES)
                sums[features + 1][0] += vector[i][i - first];
        }
    }
    for (size_t u = 0; u < features + 2; u++) {
        Unknown *each = &gaussian->unknowns[u];
        each->gradient = each->value * sum_lanes(sums[u]) -
                         logf(each->value / each->expected) / (each->spread * each->spread);
    }
}

static void climb(Unknown *each)
{
    bool overshot = each->gradient * each->last_gradient < 0;
    each->step = CLAMP(each->step * (overshot ? 0.5F : 1.3F), SHORTEST_STEP, LONGEST_STEP);
    each->last_gradient = each->gradient;
    float stride = each->gradient * each->spread * each->spread; /* exact where the data say nothing */
    each->value *= expf(CLAMP(stride, -each->step, each->step));
}

void swt_gaussian_fit(SwtGaussian *gaussian, const SwtSamples *samples, int steps)
{
    g_assert(samples->count <= MAX_POINTS);
    size_t features = gaussian->feature_count;
    g_autofree Lanes *block = g_new0(Lanes, features + 1);
    gaussian->output_count = samples->output_count;
    gaussian->sloped_output = samples->sloped_output;
    for (size_t i = 0; i < samples->count; i++)
        for (size_t f = 0; f < features; f++)
            gaussian->points[i * features + f] = samples->points[i * features + gaussian->order[f]];
    for (int step = 0; step < steps; step++) {
        condition(gaussian, samples, samples->measured_count, block);
        find_gradients(gaussian, samples->points, block);
        for (size_t u = 0; u < features + 2; u++)
            climb(&gaussian->unknowns[u]);
        gaussian->unknowns[features + 1].value = MAX(noise_of(gaussian), LEAST_NOISE);
    }
    condition(gaussian, samples, samples->count, block);
}

/* `vector` holds the block's covariances with the points, and is used up. */
static Lanes variances(const SwtGaussian *gaussian, const Lanes *block, Lanes *vector)
{
    Lanes variance = (Lanes){0} + signal_of(gaussian) + 1;
    for (size_t f = gaussian->distance_count; f < gaussian->feature_count; f++)
        variance += gaussian->weights[f] * block[f] * block[f];
    solve_lower(gaussian, 0, gaussian->count, vector);
    for (size_t i = 0; i < gaussian->count; i++)
        variance -= vector[i] * vector[i];
    return variance;
}

void swt_gaussian_predict(const SwtGaussian *gaussian, const float *points, size_t count, bool deviations,
                          SwtPrediction *predictions)
{
    g_autofree Lanes *block = g_new0(Lanes, gaussian->feature_count + 1);
    Lanes vector[MAX_POINTS];
    for (size_t first = 0; first < count; first += LANES) {
        size_t used = MIN(LANES, count - first);
        load_block(gaussian, points + first * gaussian->feature_count, used, block);
        covariances(gaussian, block, gaussian->count, vector);
        for (size_t output = 0; output < gaussian->output_count; output++) {
            Lanes mean = dot(gaussian->coefficients[output], vector, gaussian->count);
            if (output == gaussian->sloped_output)
                for (size_t f = gaussian->distance_count; f < gaussian->feature_count; f++)
                    mean += gaussian->slopes[f] * block[f];
            for (size_t lane = 0; lane < used; lane++)
                predictions[first + lane].means[output] = mean[lane];
        }
        Lanes variance = deviations ? variances(gaussian, block, vector) : (Lanes){0};
        for (size_t lane = 0; lane < used; lane++)
            predictions[first + lane].deviation = deviations ? sqrtf(MAX(variance[lane], LEAST_NOISE)) : 0;
    }
}
