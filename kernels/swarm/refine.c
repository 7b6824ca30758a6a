#include "kernels/swarm/refine.h"

#include "kernels/lbfgs.h"

#include <float.h>
#include <math.h>

enum { FRESH_STARTS = 3, PAIRS = 20, MOST_TRIES = 40 };

/* Wolfe's conditions: a step gains this share of what the slope promised, and leaves at most that of the
 * slope. */
#define LEAST_GAIN 1e-4
#define MOST_SLOPE 0.9

typedef struct {
    double *x, *slope, value;
} Point;

typedef struct {
    const SwtSwarmReference *reference;
    size_t size;
    uint64_t evaluations;
    Point point, next;
    double *trial, *direction, *step, *change;
    double scale; /* the inverse curvature, with lengths as shares of each variable's range */
    SwtLbfgs memory;
} Refinement;

static double range_of(const Refinement *refinement, size_t i)
{
    return refinement->reference->task->upper[i] - refinement->reference->task->lower[i];
}

static double squared_slope(const Refinement *refinement, const double *slope)
{
    double sum = 0;
    for (size_t i = 0; i < refinement->size; i++)
        sum += slope[i] * slope[i] * range_of(refinement, i) * range_of(refinement, i);
    return sum;
}

static void solve(const void *data, double *vector)
{
    const Refinement *refinement = data;
    for (size_t i = 0; i < refinement->size; i++)
        vector[i] *= refinement->scale * range_of(refinement, i) * range_of(refinement, i);
}

/* Whether the slope presses a variable against its bound. */
static bool is_held(const Refinement *refinement, size_t i)
{
    const SwtSwarmTask *task = refinement->reference->task;
    const Point *point = &refinement->point;
    return point->slope[i] > 0 ? point->x[i] <= task->lower[i] : point->x[i] >= task->upper[i];
}

static void choose_direction(Refinement *refinement)
{
    double *free_slope = refinement->change;
    for (size_t i = 0; i < refinement->size; i++)
        free_slope[i] = is_held(refinement, i) ? 0 : refinement->point.slope[i];
    if (refinement->memory.age == 0)
        refinement->scale = SWT_SWARM_FIRST_STEP / sqrt(squared_slope(refinement, free_slope));
    swt_lbfgs_direction(&refinement->memory, free_slope, solve, refinement, refinement->direction);
    for (size_t i = 0; i < refinement->size; i++)
        if (is_held(refinement, i) || !isfinite(refinement->direction[i]))
            refinement->direction[i] = 0;
}

/* Sets `trial` and `step`. False where the step is lost in the rounding of the ranges. */
static bool place_trial(const Refinement *refinement, double length)
{
    const SwtSwarmTask *task = refinement->reference->task;
    bool moves = false;
    for (size_t i = 0; i < refinement->size; i++) {
        double x = refinement->point.x[i] + length * refinement->direction[i];
        refinement->trial[i] = CLAMP(x, task->lower[i], task->upper[i]);
        refinement->step[i] = refinement->trial[i] - refinement->point.x[i];
        moves |= fabs(refinement->step[i]) > DBL_EPSILON * range_of(refinement, i);
    }
    return moves;
}

/* Puts `next` on the direction, bent at the bounds. False where it finds nothing lower. */
static bool search_line(Refinement *refinement)
{
    Point *point = &refinement->point, *next = &refinement->next;
    size_t size = refinement->size;
    double length = 1;
    next->value = point->value;
    for (int tries = 0; tries < MOST_TRIES && place_trial(refinement, length); tries++) {
        double value = swt_swarm_value(refinement->reference, refinement->trial),
               promise = swt_vector_dot(size, point->slope, refinement->step);
        refinement->evaluations++;
        if (!(value < next->value && value <= point->value + LEAST_GAIN * promise)) {
            if (length > 1)
                break;
            length /= 3;
            continue;
        }
        next->value = value;
        memcpy(next->x, refinement->trial, size * sizeof *next->x);
        refinement->evaluations += swt_swarm_slope(refinement->reference, next->x, next->slope);
        if (length < 1 || !(swt_vector_dot(size, next->slope, refinement->step) < MOST_SLOPE * promise))
            break;
        length *= 3;
    }
    return next->value < point->value;
}

/* A variable that stays at its bound tells nothing of the curvature among the others. */
static void take_step(Refinement *refinement)
{
    Point before = refinement->point, after = refinement->next;
    for (size_t i = 0; i < refinement->size; i++) {
        refinement->step[i] = after.x[i] - before.x[i];
        refinement->change[i] = refinement->step[i] == 0 ? 0 : after.slope[i] - before.slope[i];
    }
    double product = swt_vector_dot(refinement->size, refinement->step, refinement->change);
    if (product > 0) {
        swt_lbfgs_remember(&refinement->memory, refinement->step, refinement->change);
        refinement->scale = product / squared_slope(refinement, refinement->change);
    }
    refinement->point = after;
    refinement->next = before;
}

/* From `point`, whose value is set. The result gets the point if it is better. */
static void descend(Refinement *refinement, SwtSwarmResult *result)
{
    const Point *point = &refinement->point;
    if (!isfinite(point->value))
        return;
    refinement->memory.age = 0;
    refinement->evaluations += swt_swarm_slope(refinement->reference, point->x, point->slope);
    for (size_t steps = 0; steps < refinement->reference->task->refinement; steps++) {
        choose_direction(refinement);
        if (search_line(refinement))
            take_step(refinement);
        else if (refinement->memory.age > 0)
            refinement->memory.age = 0;
        else
            break;
    }
    if (point->value < result->value) {
        result->value = point->value;
        memcpy(result->position, point->x, refinement->size * sizeof *point->x);
    }
}

void swt_swarm_refine(const SwtSwarmReference *reference, SwtSwarmResult *result)
{
    size_t size = reference->task->dimensions;
    if (!reference->task->refinement || !isfinite(result->value))
        return;
    gint64 start = g_get_monotonic_time();
    g_autofree double *rows = g_new0(double, 8 * size);
    Refinement refinement = {
        .reference = reference,
        .size = size,
        .point = {memcpy(rows, result->position, size * sizeof *rows), rows + size, result->value},
        .next = {rows + 2 * size, rows + 3 * size},
        .trial = rows + 4 * size,
        .direction = rows + 5 * size,
        .step = rows + 6 * size,
        .change = rows + 7 * size,
        .memory = swt_lbfgs_new(size, PAIRS),
    };
    descend(&refinement, result);
    for (uint32_t index = 0; index < FRESH_STARTS; index++) {
        SwtSwarmParticle scattered = {.position = refinement.point.x, .best = refinement.trial};
        swt_swarm_advance(reference, 0, index, NULL, &scattered);
        refinement.point.value = scattered.value;
        descend(&refinement, result);
    }
    swt_lbfgs_clear(&refinement.memory);
    result->evaluations += FRESH_STARTS + refinement.evaluations;
    result->refinement_ms = (g_get_monotonic_time() - start) / 1e3;
}
