#include "kernels/swarm/device.h"

#include "kernels/queue.h"
#include "kernels/reals.h"
#include "kernels/swarm/space.h"

#include <float.h>
#include <math.h>

/* A launch ends after about this much work for each group, well before a display's watchdog would stop it. */
enum {
    VARIABLES_PER_LAUNCH = 1 << 25,
    VARIABLES_PER_GENERATION = 4096,
    GSOA_POSITION_ROW = 2,
    FIRST_POST = 16
};

/* The same as SwarmSettings in common.cl. */
typedef struct {
    cl_uint particle_count, seed_low, seed_high, thresholds[3], generation, generation_count;
} Settings;

/* The same as SwarmParticle, which has four reals. */
typedef struct {
    cl_ulong evaluations;
    cl_uint best_row, stalls;
    char reals[4 * sizeof(double)];
} Record;
enum { VALUE, BEST_VALUE, STEP };

static size_t record_bytes(const SwtSwarmDevice *device)
{
    return offsetof(Record, reals) + 4 * device->value_bytes;
}

static size_t board_bytes(const SwtSwarmDevice *device)
{
    return (FIRST_POST + 2 * device->groups) * sizeof(cl_ulong);
}

static size_t row_bytes(const SwtSwarmDevice *device)
{
    return device->stride * device->value_bytes;
}

static void write_row(const SwtSwarmDevice *device, cl_mem buffer, size_t row, const double *values)
{
    g_autofree void *reals = g_malloc0(row_bytes(device));
    for (size_t index = 0; index < device->task->dimensions; index++)
        swt_real_put(reals, device->value_bytes, index, values[index]);
    device->host->write(device->host, buffer, row * row_bytes(device), row_bytes(device), reals);
}

static void read_row(const SwtSwarmDevice *device, cl_mem buffer, size_t row, size_t count, double *values)
{
    g_autofree void *reals = g_malloc_n(count, device->value_bytes);
    device->host->read(device->host, buffer, row * row_bytes(device), count * device->value_bytes, reals);
    for (size_t index = 0; index < count; index++)
        values[index] = swt_real_get(reals, device->value_bytes, index);
}

static void upload_bounds(SwtSwarmDevice *device)
{
    const SwtSwarmTask *task = device->task;
    g_autofree double *inverse_range = g_new(double, task->dimensions);
    for (size_t index = 0; index < task->dimensions; index++) {
        double range = task->upper[index] - task->lower[index];
        inverse_range[index] = range >= (task->is_double ? DBL_MIN : FLT_MIN) ? 1 / range : 0;
    }
    device->bounds = device->host->acquire(device->host, 3 * row_bytes(device));
    write_row(device, device->bounds, 0, task->lower);
    write_row(device, device->bounds, 1, task->upper);
    write_row(device, device->bounds, 2, inverse_range);
}

void swt_swarm_device_open(SwtSwarmDevice *device, SwtHost *host, const SwtSwarmTask *task)
{
    *device = (SwtSwarmDevice){
        .host = host,
        .task = task,
        .value_bytes = swt_real_bytes(host, task->is_double),
        .stride = (task->dimensions + 15) / 16 * 16,
        .particle_rows = task->method == SWT_SWARM_GSOA ? 5 : 2,
    };
    size_t bytes = task->particles * device->particle_rows * row_bytes(device);
    if (bytes > host->max_buffer_bytes)
        host->fail(host, SWT_FAULT_INPUT,
                   "%zu particles of %zu variables need %zu MiB, and the device's largest buffer has %zu MiB",
                   task->particles, task->dimensions, bytes >> 20, host->max_buffer_bytes >> 20);
    device->rows = host->acquire(host, bytes);
    device->particles = host->acquire(host, task->particles * record_bytes(device));
    device->probed = host->acquire(host, 3 * row_bytes(device));
    upload_bounds(device);
}

void swt_swarm_device_clear(SwtSwarmDevice *device)
{
    g_clear_pointer(&device->own_generations, clReleaseKernel);
    g_clear_pointer(&device->own_probe, clReleaseKernel);
    g_clear_pointer(&device->own_program, clReleaseProgram);
}

static void build_own(SwtSwarmDevice *device)
{
    swt_swarm_device_clear(device);
    device->own_program = swt_swarm_build_own(device->host, device->task);
    if (!device->own_program)
        return;
    device->own_generations = clCreateKernel(device->own_program, "run_generations", NULL);
    device->own_probe = clCreateKernel(device->own_program, "probe_point", NULL);
}

static void launch(SwtSwarmDevice *device, size_t generations)
{
    SwtHost *host = device->host;
    const SwtSwarmTask *task = device->task;
    cl_kernel kernel =
        task->source ? device->own_generations : host->kernel(host, "swarm", "run_generations");
    Settings settings = {.particle_count = task->particles,
                         .seed_low = task->seed,
                         .seed_high = task->seed >> 32,
                         .generation = device->generation,
                         .generation_count = generations};
    memcpy(settings.thresholds, task->thresholds, sizeof settings.thresholds);
    cl_mem nominated = device->candidates[device->launches % 2];
    cl_mem nominating = device->candidates[++device->launches % 2];
    if (device->is_chained)
        host->fill(host, device->board, 0, board_bytes(device), 0);
    host->launch(host, kernel, (SwtRange){1, {device->groups * device->group_size}, {device->group_size}},
                 SWT_ARGUMENTS(SWT_ARGUMENT(device->rows), SWT_ARGUMENT(device->particles),
                               SWT_ARGUMENT(device->bounds), SWT_ARGUMENT(nominated),
                               SWT_ARGUMENT(nominating), SWT_ARGUMENT(device->board),
                               SWT_ARGUMENT(settings)));
    device->generation += generations;
    swt_bound_queue(host, device->launches);
}

void swt_swarm_device_reset(SwtSwarmDevice *device)
{
    SwtHost *host = device->host;
    size_t vector = host->integer(host, "VECTOR"), group_size = host->integer(host, "GROUP_SIZE");
    bool is_chained = host->integer(host, "CHAINED");
    if (device->task->source && (!device->own_program || is_chained != device->is_chained ||
                                 vector != device->vector || group_size != device->group_size))
        build_own(device);
    device->is_chained = is_chained;
    device->vector = vector;
    device->group_size = group_size;
    device->groups = host->integer(host, "GROUPS");
    device->generation = device->launches = 0;
    host->release(host, device->board);
    device->board = host->acquire(host, board_bytes(device));
    for (size_t turn = 0; turn < 2; turn++) {
        host->release(host, device->candidates[turn]);
        device->candidates[turn] = host->acquire(host, device->groups * 2 * device->value_bytes);
    }
    host->fill(host, device->particles, 0, device->task->particles * record_bytes(device), 0xFF);
    host->fill(host, device->rows, 0, device->task->particles * device->particle_rows * row_bytes(device),
               0xFF);
    launch(device, 0); /* drivers finish compiling at the first launch */
}

static size_t generations_per_launch(const SwtSwarmDevice *device)
{
    const SwtSwarmTask *task = device->task;
    size_t evaluations = task->method != SWT_SWARM_GSOA ? 1
                         : task->has_gradient           ? 8
                                                        : 8 + 2 * task->dimensions;
    double work =
        (double)task->particles * task->dimensions * evaluations / device->groups + VARIABLES_PER_GENERATION;
    return device->groups > 1 && !device->is_chained ? 1 : 1 + (size_t)(VARIABLES_PER_LAUNCH / work);
}

void swt_swarm_device_advance(SwtSwarmDevice *device, size_t generations)
{
    for (size_t end = device->generation + generations; device->generation < end && !device->host->failed;)
        launch(device, MIN(generations_per_launch(device), end - device->generation));
}

void swt_swarm_device_read(const SwtSwarmDevice *device, size_t index, SwtSwarmParticle *particle)
{
    Record record;
    device->host->read(device->host, device->particles, index * record_bytes(device), record_bytes(device),
                       &record);
    particle->value = swt_real_get(record.reals, device->value_bytes, VALUE);
    particle->best_value = swt_real_get(record.reals, device->value_bytes, BEST_VALUE);
    particle->step = swt_real_get(record.reals, device->value_bytes, STEP);
    particle->stalls = record.stalls;
    particle->evaluations = record.evaluations;
    size_t first = index * device->particle_rows, best = record.best_row % 2,
           count = device->task->dimensions;
    size_t position = device->task->method == SWT_SWARM_GSOA ? GSOA_POSITION_ROW
                      : record.stalls                        ? 1 - best
                                                             : best;
    read_row(device, device->rows, first + best, count, particle->best);
    read_row(device, device->rows, first + position, count, particle->position);
}

static bool is_nominated(const SwtSwarmDevice *device, size_t row)
{
    size_t words = 2 * device->value_bytes / sizeof(cl_uint); /* of a SwarmCandidate, whose row is halfway */
    g_autofree cl_uint *candidates = g_new(cl_uint, device->groups * words);
    device->host->read(device->host, device->candidates[device->launches % 2], 0,
                       device->groups * words * sizeof *candidates, candidates);
    for (size_t group = 0; group < device->groups; group++)
        if (candidates[group * words + words / 2] == row)
            return true;
    return false;
}

void swt_swarm_device_result(const SwtSwarmDevice *device, SwtSwarmResult *result)
{
    SwtHost *host = device->host;
    const SwtSwarmTask *task = device->task;
    g_autofree char *records = g_malloc_n(task->particles, record_bytes(device));
    host->read(host, device->particles, 0, task->particles * record_bytes(device), records);
    size_t row = 0;
    result->evaluations = 0;
    for (size_t index = 0; index < task->particles; index++) {
        Record record;
        memcpy(&record, records + index * record_bytes(device), record_bytes(device));
        double value = swt_real_get(record.reals, device->value_bytes, BEST_VALUE);
        if (isnan(value))
            host->fail(host, SWT_FAULT_RESULT, "particle %zu has no value", index);
        if (index == 0 || value < result->value) {
            result->value = value;
            row = index * device->particle_rows + record.best_row % 2;
        }
        result->evaluations += record.evaluations;
    }
    if (!is_nominated(device, row))
        host->fail(host, SWT_FAULT_RESULT, "the best particle is not the leader");
    read_row(device, device->rows, row, task->dimensions, result->position);
}

static double probe(const SwtSwarmReference *reference, const double *x, double *slope)
{
    const SwtSwarmDevice *device = reference->context;
    SwtHost *host = device->host;
    cl_uint wants_slope = slope != NULL;
    write_row(device, device->probed, 0, x);
    host->fill(host, device->probed, row_bytes(device), row_bytes(device), 0);
    host->launch(
        host, device->own_probe, (SwtRange){1, {1}, {1}},
        SWT_ARGUMENTS(SWT_ARGUMENT(device->probed), SWT_ARGUMENT(device->bounds), SWT_ARGUMENT(wants_slope)));
    double value = 0;
    read_row(device, device->probed, slope ? 1 : 2, slope ? device->task->dimensions : 1, slope ?: &value);
    return value;
}

SwtSwarmReference swt_swarm_device_reference(SwtSwarmDevice *device)
{
    return (SwtSwarmReference){device->task, probe, device};
}
