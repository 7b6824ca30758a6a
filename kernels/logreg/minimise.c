#include "kernels/logreg/minimise.h"

#include "kernels/lbfgs.h"
#include "kernels/logreg/curvature.h"
#include "kernels/logreg/objective.h"

#include <math.h>

enum { MOST_ITERATIONS = 5000, MOST_IDLE_ITERATIONS = 4, MOST_TRIES = 30, FIRST_SAMPLE = 2048 };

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
    gint64 start;
    Point point, trial;
    double *direction;

    SwtLogregSums *sums;
    void *data;
    double rounding; /* of a loss from `sums` */

    SwtLogregCurvature curvatures[SWT_LOGREG_MAX_CLASSES]; /* by output */
    size_t sample_rows;
    SwtLbfgs memory; /* of the steps since the curvature was taken */
} Search;

SwtLogregProgress swt_logreg_host_sums(void *data, const double *weights, double *gradient)
{
    const SwtLogregTraining *training = data;
    SwtLogregScore score = swt_logreg_score_and_gradient(weights, &training->table, training->order,
                                                         training->rows, training->class_weights, gradient);
    return (SwtLogregProgress){score.log_loss, .mse = score.mse};
}

static void evaluate(const Search *search, Point *point)
{
    point->losses = search->sums(search->data, point->weights, point->gradient);
    point->losses.log_loss += swt_logreg_penalise(search->training, point->weights, point->gradient);
    point->losses.ms = (g_get_monotonic_time() - search->start) / 1e3;
}

/* Adding the same to all classes changes no probability, and the penalty is least where their sum is 0. */
static void centre_classes(const SwtLogregTable *table, double *vector)
{
    size_t width = table->features + 1;
    for (size_t column = 0; column < width && table->classes > 2; column++) {
        double mean = 0;
        for (size_t output = 0; output < table->classes; output++)
            mean += vector[output * width + column] / table->classes;
        for (size_t output = 0; output < table->classes; output++)
            vector[output * width + column] -= mean;
    }
}

static void solve(const void *data, double *vector)
{
    const Search *search = data;
    const SwtLogregTable *table = &search->training->table;
    centre_classes(table, vector);
    for (size_t output = 0; output < swt_logreg_outputs(table->classes); output++)
        swt_logreg_curvature_solve(&search->curvatures[output], vector + output * (table->features + 1));
    centre_classes(table, vector);
}

/* Puts `trial` where most of the slope has gone. It goes by slopes, which rounding spoils much later than
 * losses. */
static bool search_line(Search *search, double first_slope)
{
    Point *trial = &search->trial;
    double low = 0, high = INFINITY, low_slope = first_slope, high_slope = 0, length = 1;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        swt_vector_add(search->size, trial->weights, search->point.weights, length, search->direction);
        evaluate(search, trial);
        double slope = swt_vector_dot(search->size, search->direction, trial->gradient);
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
    swt_vector_add(search->size, point.weights, search->trial.weights, -1, point.weights);
    swt_vector_add(search->size, point.gradient, search->trial.gradient, -1, point.gradient);
    swt_lbfgs_remember(&search->memory, point.weights, point.gradient);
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
        if (is_stale || search->memory.age >= 2 + search->size / 16 + search->history->len / 4) {
            swt_logreg_curvature_take(search->curvatures, search->training, point->weights,
                                      search->sample_rows, search->rounding);
            search->memory.age = 0;
        }
        swt_lbfgs_direction(&search->memory, point->gradient, solve, search, search->direction);
        double slope = swt_vector_dot(search->size, search->direction, point->gradient),
               loss = point->losses.log_loss;
        bool is_promising = -slope > LEAST_PROMISE,
             has_whole_sample = search->sample_rows >= search->training->rows;
        is_stale = !is_promising || !search_line(search, slope);
        if (is_stale && search->memory.age == 0 && (!is_promising || has_whole_sample))
            break;
        if (search->memory.age == 0 && !has_whole_sample)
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
    evaluate(search, &search->point);
}

bool swt_logreg_minimise(const SwtLogregTraining *training, SwtLogregSums *sums, void *data, double *weights,
                         GArray *history)
{
    size_t size = swt_logreg_weight_count(&training->table);
    g_autofree double *vectors = g_new0(double, 5 * size);
    Search search = {
        .training = training,
        .size = size,
        .history = g_array_set_size(history, 0),
        .start = g_get_monotonic_time(),
        .point = {vectors, vectors + size},
        .trial = {vectors + 2 * size, vectors + 3 * size},
        .direction = vectors + 4 * size,
        .memory = swt_lbfgs_new(size, SWT_LBFGS_MOST_PAIRS),
        .sample_rows = MAX(FIRST_SAMPLE, 16 * (training->table.features + 1)),
    };
    use_sums(&search, sums, data, training->is_double);
    converge(&search, MOST_ITERATIONS / 2);
    use_sums(&search, swt_logreg_host_sums, (void *)training, true);
    g_array_append_val(g_array_set_size(history, MAX(history->len, 1) - 1), search.point.losses);
    bool has_converged = converge(&search, MOST_ITERATIONS);
    memcpy(weights, search.point.weights, size * sizeof *weights);
    for (size_t output = 0; output < SWT_LOGREG_MAX_CLASSES; output++)
        swt_logreg_curvature_clear(&search.curvatures[output]);
    swt_lbfgs_clear(&search.memory);
    return has_converged;
}
