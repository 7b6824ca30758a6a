#include "kernels/logreg/minimise.h"

#include "kernels/logreg/curvature.h"

#include <math.h>

enum { MOST_ITERATIONS = 5000, MOST_IDLE_ITERATIONS = 4, MOST_TRIES = 30, MEMORY = 40, FIRST_SAMPLE = 2048 };

/* The gain that a step promises is far below the gain that is left where an outlier hides it. */
#define LEAST_PROMISE 1e-11

/* Classes that a plane separates have no least loss, but only the limit 0. */
#define LEAST_LOSS 1e-6

typedef struct {
    double *weights, *gradient;
    SwtLogregProgress losses;
} Point;

typedef struct {
    const SwtLogregTraining *training;
    size_t size; /* of every vector */
    GArray *history;
    Point point, trial;
    double *direction;

    SwtLogregSums *sums;
    void *data;
    double rounding; /* of a loss from `sums` */

    SwtLogregCurvature curvature;
    size_t sample_rows;
    size_t age;              /* steps since the curvature was taken */
    double *steps, *changes; /* of the weights and of the gradient, in the last MEMORY of those */
} Search;

SwtLogregProgress swt_logreg_host_sums(void *data, const double *weights, double *gradient)
{
    const SwtLogregTraining *training = data;
    SwtLogregScore score =
        swt_logreg_score_and_gradient(weights, &training->table, training->order, training->rows, gradient);
    return (SwtLogregProgress){score.log_loss, score.mse};
}

static double dot(const Search *search, const double *left, const double *right)
{
    double sum = 0;
    for (size_t index = 0; index < search->size; index++)
        sum += left[index] * right[index];
    return sum;
}

static void add(const Search *search, double *sum, const double *left, double factor, const double *right)
{
    for (size_t index = 0; index < search->size; index++)
        sum[index] = left[index] + factor * right[index];
}

static double *remembered(const Search *search, double *vectors, size_t age)
{
    return vectors + age % MEMORY * search->size;
}

/* The two loops of L-BFGS. Returns the loss's slope along the direction. */
static double choose_direction(const Search *search)
{
    double *direction = search->direction, factors[MEMORY], products[MEMORY];
    for (size_t index = 0; index < search->size; index++)
        direction[index] = -search->point.gradient[index];
    size_t count = MIN(search->age, MEMORY), oldest = search->age - count;
    for (size_t pair = count; pair-- > 0;) {
        const double *step = remembered(search, search->steps, oldest + pair),
                     *change = remembered(search, search->changes, oldest + pair);
        products[pair] = dot(search, step, change);
        factors[pair] = dot(search, step, direction) / products[pair];
        add(search, direction, direction, -factors[pair], change);
    }
    swt_logreg_curvature_solve(&search->curvature, direction);
    for (size_t pair = 0; pair < count; pair++) {
        double part = dot(search, remembered(search, search->changes, oldest + pair), direction);
        add(search, direction, direction, factors[pair] - part / products[pair],
            remembered(search, search->steps, oldest + pair));
    }
    return dot(search, direction, search->point.gradient);
}

/* Puts `trial` where most of the slope has gone. It goes by slopes, which rounding spoils much later than
 * losses. */
static bool search_line(Search *search, double first_slope)
{
    Point *trial = &search->trial;
    double low = 0, high = INFINITY, low_slope = first_slope, high_slope = 0, length = 1;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        add(search, trial->weights, search->point.weights, length, search->direction);
        trial->losses = search->sums(search->data, trial->weights, trial->gradient);
        double slope = dot(search, search->direction, trial->gradient);
        if (fabs(slope) <= -0.3 * first_slope &&
            trial->losses.log_loss <= search->point.losses.log_loss + search->rounding)
            return true;
        if (slope < 0)
            low = length, low_slope = slope;
        else
            high = length, high_slope = slope;
        /* Far from the minimum the slope levels off, so that a secant says little. */
        double share = fmin(fmax(low_slope / (low_slope - high_slope), 0.1), 0.9);
        length = isinf(high) ? low * (3 + tries)
                 : tries < 2 ? low + share * (high - low)
                 : low == 0  ? high / (tries * tries)
                             : sqrt(low * high);
    }
    return false;
}

static void take_step(Search *search)
{
    Point point = search->point;
    add(search, remembered(search, search->steps, search->age), search->trial.weights, -1, point.weights);
    add(search, remembered(search, search->changes, search->age++), search->trial.gradient, -1,
        point.gradient);
    search->point = search->trial;
    search->trial = point;
    g_array_append_val(search->history, search->point.losses);
}

/* The curvature is taken anew as often as its cost allows, and from more rows the longer the search takes.
 * Only a fresh one can end the search. */
static bool converge(Search *search, unsigned most_iterations)
{
    const Point *point = &search->point;
    bool is_stale = true;
    for (unsigned idle = 0; idle < MOST_IDLE_ITERATIONS && point->losses.log_loss > LEAST_LOSS;) {
        if (search->history->len >= most_iterations)
            return false;
        if (is_stale || search->age >= 2 + search->size / 16 + search->history->len / 4) {
            swt_logreg_curvature_take(&search->curvature, search->training, point->weights,
                                      search->sample_rows, search->rounding);
            search->age = 0;
        }
        double slope = choose_direction(search), loss = point->losses.log_loss;
        bool is_promising = -slope > LEAST_PROMISE,
             has_whole_sample = search->sample_rows >= search->training->rows;
        is_stale = !is_promising || !search_line(search, slope);
        if (is_stale && search->age == 0 && (!is_promising || has_whole_sample))
            break;
        if (search->age == 0 && !has_whole_sample)
            search->sample_rows += search->sample_rows / 2;
        if (is_stale)
            continue;
        take_step(search);
        idle = point->losses.log_loss < loss - search->rounding / 10 ? 0 : idle + 1;
    }
    return true;
}

static void use_sums(Search *search, SwtLogregSums *sums, void *data, bool is_double)
{
    search->sums = sums;
    search->data = data;
    search->rounding = is_double ? 1e-12 : 1e-6;
    search->point.losses = sums(data, search->point.weights, search->point.gradient);
}

bool swt_logreg_minimise(const SwtLogregTraining *training, SwtLogregSums *sums, void *data, double *weights,
                         GArray *history)
{
    size_t size = training->table.features + 1;
    g_autofree double *vectors = g_new0(double, (5 + 2 * MEMORY) * size);
    Search search = {
        .training = training,
        .size = size,
        .history = g_array_set_size(history, 0),
        .point = {vectors, vectors + size},
        .trial = {vectors + 2 * size, vectors + 3 * size},
        .direction = vectors + 4 * size,
        .steps = vectors + 5 * size,
        .changes = vectors + (5 + MEMORY) * size,
        .sample_rows = MAX(FIRST_SAMPLE, 16 * size),
    };
    use_sums(&search, sums, data, training->is_double);
    converge(&search, MOST_ITERATIONS / 2);
    use_sums(&search, swt_logreg_host_sums, (void *)training, true);
    g_array_append_val(g_array_set_size(history, MAX(history->len, 1) - 1), search.point.losses);
    bool has_converged = converge(&search, MOST_ITERATIONS);
    memcpy(weights, search.point.weights, size * sizeof *weights);
    swt_logreg_curvature_clear(&search.curvature);
    return has_converged;
}
