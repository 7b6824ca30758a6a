/* A workload of two kernels with host code between them: it scales a vector to unit length.
 *
 *     cc -shared -fPIC -O2 normalise.c -o normalise.so -lm
 *     swarmtune tune ./normalise.so --set length=4000000
 */
#include <swarmtune/workload.h>

#include <math.h>
#include <stdlib.h>

enum { GROUPS = 256 };

static const char sum_source[] =
    "__kernel void sum_squares(__global float *sums, __global const float *x, uint n) {\n"
    "    __local float partial[SUM_GROUP];\n"
    "    float sum = 0;\n"
    "    for (uint i = get_global_id(0); i < n; i += get_global_size(0))\n"
    "        sum += x[i] * x[i];\n"
    "    partial[get_local_id(0)] = sum;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (get_local_id(0) > 0)\n"
    "        return;\n"
    "    for (uint i = 1; i < SUM_GROUP; i++)\n"
    "        sum += partial[i];\n"
    "    sums[get_group_id(0)] = sum;\n"
    "}\n";

static const char scale_source[] =
    "__kernel void scale(__global float *y, __global const float *x, uint n, float factor) {\n"
    "    uint first = get_global_id(0) * PER_ITEM;\n"
    "    for (uint i = first; i < first + PER_ITEM && i < n; i++)\n"
    "        y[i] = factor * x[i];\n"
    "}\n";

typedef struct {
    cl_uint length;
    float *input, *output;
    cl_mem x, y;
} State;

static void *load(SwtHost *host, const char *const *inputs)
{
    (void)inputs;
    const char *setting = host->setting(host, "length");
    long length = setting ? strtol(setting, NULL, 10) : 1000000;
    State *state = calloc(1, sizeof *state);
    if (state && length > 0 && length <= 1 << 28) {
        state->length = (cl_uint)length;
        state->input = calloc(length, sizeof(float));
        state->output = calloc(length, sizeof(float));
    }
    if (!state || !state->input || !state->output) {
        host->fail(host, SWT_FAULT_INPUT, "normalise: cannot make a vector of length %ld", length);
        return state;
    }
    for (long index = 0; index < length; index++)
        state->input[index] = (float)(1 + index % 7);
    host->feature(host, "length", (double)length);
    return state;
}

static void upload(SwtHost *host, void *data)
{
    State *state = data;
    state->x = host->acquire(host, state->length * sizeof(float));
    state->y = host->acquire(host, state->length * sizeof(float));
    host->write(host, state->x, 0, state->length * sizeof(float), state->input);
}

/* Fills the output with NaN, so that an earlier run's result cannot pass. */
static void reset(SwtHost *host, void *data)
{
    const State *state = data;
    host->fill(host, state->y, 0, state->length * sizeof(float), 0xFF);
}

static void run(SwtHost *host, void *data)
{
    const State *state = data;
    size_t group = host->integer(host, "SUM_GROUP"), per_item = host->integer(host, "PER_ITEM");
    float sums[GROUPS];
    cl_mem partial = host->acquire(host, sizeof sums);
    host->launch(host, host->kernel(host, "sum", "sum_squares"), (SwtRange){1, {GROUPS * group}, {group}},
                 SWT_ARGUMENTS(SWT_ARGUMENT(partial), SWT_ARGUMENT(state->x), SWT_ARGUMENT(state->length)));
    host->read(host, partial, 0, sizeof sums, sums);
    host->release(host, partial);

    double total = 0;
    for (size_t index = 0; index < GROUPS; index++)
        total += sums[index];
    float factor = (float)(1 / sqrt(total));
    SwtRange range = {1, {(state->length + per_item - 1) / per_item}, {host->integer(host, "SCALE_GROUP")}};
    host->launch(host, host->kernel(host, "scale", "scale"), range,
                 SWT_ARGUMENTS(SWT_ARGUMENT(state->y), SWT_ARGUMENT(state->x), SWT_ARGUMENT(state->length),
                               SWT_ARGUMENT(factor)));
}

static double verify(SwtHost *host, void *data)
{
    const State *state = data;
    host->read(host, state->y, 0, state->length * sizeof(float), state->output);
    double total = 0, worst = 0;
    for (cl_uint index = 0; index < state->length; index++)
        total += (double)state->input[index] * state->input[index];
    for (cl_uint index = 0; index < state->length && !host->failed; index++) {
        double expected = state->input[index] / sqrt(total),
               error = fabs(state->output[index] / expected - 1);
        if (!(error < 1e-4))
            host->fail(host, SWT_FAULT_RESULT, "y[%u] is %g, but should be %g", index, state->output[index],
                       expected);
        worst = fmax(worst, error);
    }
    return worst;
}

static void unload(void *data)
{
    State *state = data;
    free(state->input);
    free(state->output);
    free(state);
}

const SwtWorkload swt_workload = {
    .version = SWT_WORKLOAD_VERSION,
    .name = "normalise",
    .settings = (const char *const[]){"length", NULL},
    .parameters =
        (const SwtWorkloadParameter[]){
            {"SUM_GROUP", "[16, 64, 256]", .default_value = "64", .sets_group_size = true},
            {"SCALE_GROUP", "[64, 256]", .default_value = "64", .sets_group_size = true},
            {"PER_ITEM", "[1, 4, 16]", .default_value = "16 if device_is_processor else 1"},
            {0},
        },
    .conditions = (const char *const[]){"PER_ITEM <= max(length, 16)", NULL},
    .programs =
        (const SwtWorkloadProgram[]){
            {"sum", (const char *const[]){sum_source, NULL}, .reads = "SUM_GROUP"},
            {"scale", (const char *const[]){scale_source, NULL}, .options = "-cl-mad-enable",
             .reads = "PER_ITEM"},
            {0},
        },
    .load = load,
    .upload = upload,
    .reset = reset,
    .run = run,
    .verify = verify,
    .unload = unload,
};
