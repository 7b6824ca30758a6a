#include "kernels/swarm/swarm.h"

#include "kernels/swarm/device.h"
#include "kernels/swarm/refine.h"
#include "kernels/swarm/space.h"

#include <float.h>
#include <glib.h>
#include <math.h>

enum { SAMPLED_PARTICLES = 64 };

typedef struct {
    SwtSwarmTask task;
    SwtSwarmDevice device;
    SwtSwarmResult result;
    bool has_result;
} State;

static void *load(SwtHost *host, const char *const *inputs)
{
    State *state = g_new0(State, 1);
    SwtSwarmTask *task = &state->task;
    if (inputs[0] && inputs[1])
        host->fail(host, SWT_FAULT_INPUT, "swarm takes one input: a function's name or a .cl file");
    else
        swt_swarm_task_load(task, host, inputs[0] ?: "rastrigin");
    state->result.position = g_new0(double, task->dimensions);
    host->feature(host, "particles", task->particles);
    host->feature(host, "dimension_count", task->dimensions);
    host->feature(host, "generations", task->generations);
    host->feature(host, "function_number",
                  task->function ? task->function - swt_swarm_functions : SWT_SWARM_FUNCTION_COUNT);
    host->feature(host, "is_own_function", !task->function);
    host->feature(host, "row_bands", swt_swarm_row_bands(task));
    host->feature(host, "has_gradient", task->has_gradient);
    host->feature(host, "is_gsoa", task->method == SWT_SWARM_GSOA);
    host->feature(host, "value_bytes", task->is_double ? sizeof(double) : sizeof(float));
    return state;
}

static void upload(SwtHost *host, void *data)
{
    State *state = data;
    if (state->task.method == SWT_SWARM_SSO)
        host->fail(host, SWT_FAULT_INPUT,
                   "the method sso is serial, and runs on no device; psso is its parallel form");
    swt_swarm_device_open(&state->device, host, &state->task);
}

static void reset(SwtHost *host, void *data)
{
    (void)host;
    State *state = data;
    state->has_result = false;
    swt_swarm_device_reset(&state->device);
}

static void run(SwtHost *host, void *data)
{
    (void)host;
    State *state = data;
    swt_swarm_device_advance(&state->device, state->task.generations + 1);
}

const SwtSwarmTask *swt_swarm_task(const void *state)
{
    return &((const State *)state)->task;
}

const SwtSwarmResult *swt_swarm_fetch(void *data)
{
    State *state = data;
    const SwtSwarmTask *task = &state->task;
    SwtSwarmResult *result = &state->result;
    if (state->has_result)
        return result;
    swt_swarm_device_result(&state->device, result);
    for (size_t i = 0; i < task->dimensions; i++) /* a bound may round outwards in single precision */
        result->position[i] = CLAMP(result->position[i], task->lower[i], task->upper[i]);
    if (task->function && isfinite(result->value)) /* else the search was blind */
        result->value = task->function->value(result->position, task->dimensions);
    state->has_result = true;
    return result;
}

const SwtSwarmResult *swt_swarm_finish(void *data)
{
    State *state = data;
    SwtSwarmReference reference = swt_swarm_device_reference(&state->device);
    swt_swarm_fetch(state);
    swt_swarm_refine(&reference, &state->result);
    return &state->result;
}

/* The relative error of the value that a particle holds for its best point. */
static double value_error(const SwtSwarmReference *reference, const SwtSwarmParticle *particle)
{
    double expected = swt_swarm_value(reference, particle->best), size = 1 + fabs(expected);
    for (size_t i = 0; i < reference->task->dimensions; i++)
        size += fabs(particle->best[i]); /* terms of about this size may cancel */
    bool has_overflowed =
        !reference->task->is_double && particle->best_value == INFINITY && expected > FLT_MAX / 2;
    return expected == particle->best_value || has_overflowed ? 0
                                                              : fabs(particle->best_value - expected) / size;
}

static bool is_near(const SwtSwarmTask *task, const double *x, const double *expected, double tolerance)
{
    for (size_t i = 0; i < task->dimensions; i++)
        if (!(fabs(x[i] - expected[i]) <= tolerance * (fabs(task->lower[i]) + fabs(task->upper[i]))))
            return false;
    return true;
}

/* One rounding can send a whole run elsewhere, so runs cannot be compared. This checks the values of a sample
 * of particles, and then takes them one generation further, both on the device and by the reference. */
static double verify(SwtHost *host, void *data)
{
    State *state = data;
    const SwtSwarmTask *task = &state->task;
    SwtSwarmDevice *device = &state->device;
    swt_swarm_fetch(state);
    size_t count = MIN(task->particles, SAMPLED_PARTICLES), dimensions = task->dimensions;
    g_autofree double *rows = g_new(double, (2 * count + 3) * dimensions);
    SwtSwarmResult leader = {.position = rows};
    swt_swarm_device_result(device, &leader);
    if (task->method == SWT_SWARM_PSSO && leader.evaluations != task->particles * device->generation)
        host->fail(host, SWT_FAULT_RESULT, "not every particle went through every generation");

    SwtSwarmReference reference = swt_swarm_device_reference(device);
    SwtSwarmParticle expected[SAMPLED_PARTICLES],
        found = {.position = rows + dimensions, .best = rows + 2 * dimensions};
    bool is_settled[SAMPLED_PARTICLES]; /* no near tie can decide on a mutation */
    double error = 0, tolerance = task->is_double ? 1e-7 : 1e-3;
    for (size_t sample = 0; sample < count && !host->failed; sample++) {
        SwtSwarmParticle *particle = &expected[sample];
        *particle = (SwtSwarmParticle){.position = rows + (3 + 2 * sample) * dimensions,
                                       .best = rows + (4 + 2 * sample) * dimensions};
        size_t index = sample * (task->particles - 1) / MAX(count - 1, 1);
        swt_swarm_device_read(device, index, particle);
        double own_error = value_error(&reference, particle);
        if (!(own_error <= tolerance))
            host->fail(host, SWT_FAULT_RESULT, "the value of particle %zu is off by %.2g", index, own_error);
        error = MAX(error, own_error);
        is_settled[sample] = task->method == SWT_SWARM_PSSO || particle->stalls + 1 < SWT_SWARM_STALL_LIMIT;
        swt_swarm_advance(&reference, device->generation, index, leader.position, particle);
    }
    swt_swarm_device_advance(device, 1);
    size_t strays = 0;
    for (size_t sample = 0; sample < count && !host->failed; sample++) {
        swt_swarm_device_read(device, sample * (task->particles - 1) / MAX(count - 1, 1), &found);
        strays += is_settled[sample] && !is_near(task, found.position, expected[sample].position,
                                                 task->method == SWT_SWARM_PSSO ? tolerance / 100 : 1e-3);
    }
    if (strays > (task->method == SWT_SWARM_PSSO ? 0 : 1 + count / 8))
        host->fail(host, SWT_FAULT_RESULT, "%zu of %zu particles move otherwise than in the reference",
                   strays, count);
    return error;
}

static void unload(void *data)
{
    State *state = data;
    swt_swarm_device_clear(&state->device);
    swt_swarm_task_clear(&state->task);
    g_free(state->result.position);
    g_free(state);
}

const SwtWorkload swt_swarm_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "swarm",
    .settings = (const char *const[]){"dimensions", "method", "particles", "generations", "seed", "lower",
                                      "upper", "probabilities", "precision", "refinement", NULL},
    .parameters = swt_swarm_parameters,
    .conditions = swt_swarm_conditions,
    .programs = swt_swarm_programs,
    .load = load,
    .upload = upload,
    .reset = reset,
    .run = run,
    .verify = verify,
    .unload = unload,
};
