/* Times the spgemm workload and a peer side by side, in double precision, and checks that they agree.
 *
 *   make bench/spgemm-cusparse bench/spgemm-graphblas
 *   bench/spgemm-cusparse --config method=tiled A.mtx.xz fem:28 uniform:400000:8
 *
 * A square matrix is multiplied by itself, and any other by its transpose, which neither side is timed
 * making. */
#include "backend/workload/runner.h"
#include "bench/spgemm_generate.h"
#include "bench/spgemm_peer.h"
#include "kernels/spgemm/job.h"
#include "kernels/spgemm/market.h"
#include "problem/space/config.h"

#include <math.h>
#include <time.h>

enum { LEAST_RUNS = 3, MOST_RUNS = 21 };

static struct {
    GStrv configs;
    gboolean is_prepared, profiles, compares_sizes, transposes, only_reads;
    int device;
    double span_ms;
} options = {.device = -1, .span_ms = 100};

static Operands operands;

G_GNUC_NORETURN static void stop(const char *place, const char *cause)
{
    fprintf(stderr, "%s: %s\n", place, cause);
    exit(1);
}

double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

double median_ms(double (*run)(void *state), void *state)
{
    if (isinf(run(state)))
        return INFINITY;
    SwtTrial trial = swt_trial_empty();
    for (double end_ms = now_ms() + options.span_ms;
         trial.sample_count < LEAST_RUNS || (trial.sample_count < MOST_RUNS && now_ms() < end_ms);)
        swt_trial_add_sample(&trial, run(state));
    double ms = trial.metrics[SWT_METRIC_TIME];
    swt_trial_clear(&trial);
    return ms;
}

static void *load_operands(SwtHost *host, G_GNUC_UNUSED const char *const *inputs)
{
    return swt_spgemm_new(host, operands.a, operands.b);
}

static double run_ours(void *runner)
{
    g_autoptr(GError) error = NULL;
    double ms;
    if (swt_runner_run(runner, &ms, &error))
        return ms;
    fprintf(stderr, "%s\n", error->message);
    return INFINITY;
}

static void launch_timed(SwtHost *host, cl_kernel kernel, SwtRange range, const SwtKernelArgument *arguments)
{
    char name[64] = "";
    cl_event event;
    cl_ulong start = 0, end = 0;
    size_t items = (range.global[0] + range.local[0] - 1) / range.local[0] * range.local[0];
    for (cl_uint index = 0; arguments[index].size; index++)
        clSetKernelArg(kernel, index, arguments[index].size, arguments[index].value);
    if (!items || clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &items, range.local, 0, NULL, &event))
        return;
    clWaitForEvents(1, &event);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    printf(" %s %.0f", name, 1e-3 * (double)(end - start));
}

static void print_profile(SwtRunner *runner)
{
    SwtHost *host = swt_runner_host(runner), plain_host = *host;
    host->launch = launch_timed;
    printf("      us:");
    run_ours(runner);
    putchar('\n');
    host->launch = plain_host.launch;
}

static bool agrees(SwtRunner *runner, const PeerResult *peer)
{
    SwtSpgemm *job = swt_runner_state(runner);
    if (swt_spgemm_entries(job) != peer->entries || !peer->product)
        return swt_spgemm_entries(job) == peer->entries;
    g_autoptr(SwtSparseMatrix) ours = swt_spgemm_download(swt_runner_host(runner), job);
    const SwtSparseMatrix *theirs = peer->product;
    if (!ours || memcmp(ours->offsets, theirs->offsets, (ours->rows + 1) * sizeof(uint32_t)) != 0 ||
        memcmp(ours->columns, theirs->columns, peer->entries * sizeof(uint32_t)) != 0)
        return false;
    for (uint32_t row = 0; row < ours->rows; row++) {
        double scale = 0, difference = 0;
        for (uint32_t entry = ours->offsets[row]; entry < ours->offsets[row + 1]; entry++) {
            scale += fabs(theirs->values[entry]);
            difference += fabs(ours->values[entry] - theirs->values[entry]);
        }
        if (!(difference <= 1e-9 * scale))
            return false;
    }
    return true;
}

/* Prints a line, and returns the time; infinite where the configuration does not apply. */
static double time_config(SwtRunner *runner, const SwtPlan *plan, const char *text, const PeerResult *peer)
{
    g_autoptr(GError) error = NULL;
    SwtSpace *space = swt_plan_space(plan);
    g_autofree SwtChoice *config = swt_config_copy(space, swt_plan_default(plan));
    if (text && !swt_config_parse(space, text, config, &error))
        stop(text, error->message);
    if (swt_space_broken_condition(space, config))
        return INFINITY;
    if (!swt_runner_configure(runner, config, &error))
        stop(text ?: "default", error->message);
    double ms = median_ms(run_ours, runner);
    if (isinf(ms))
        return ms;
    printf("  %9.3f ms %6.2fx %7.1f MB  %s%s\n", ms, peer->ms / ms,
           1e-6 * (double)swt_runner_peak_bytes(runner),
           text ?: "default: ", text ? "" : swt_plan_value(plan, config, "method")->text);
    if (isfinite(peer->ms) && !agrees(runner, peer))
        stop(text ?: "default", "the products differ");
    if (options.profiles)
        print_profile(runner);
    return ms;
}

typedef struct {
    const char *name;
    Operands operands;
} Input;

static SwtSparseMatrix *read_matrix(const char *path)
{
    g_autoptr(GError) error = NULL;
    SwtSparseMatrix *matrix = swt_market_read(path, &error);
    if (!matrix)
        stop(path, error->message);
    return matrix;
}

static void make_operands(gpointer slot, G_GNUC_UNUSED gpointer nothing)
{
    Input *input = slot;
    g_auto(GStrv) paths = g_strsplit(input->name, ",", 2);
    Operands made = generate_operands(input->name);
    if (!made.a)
        made = (Operands){read_matrix(paths[0]), paths[1] ? read_matrix(paths[1]) : NULL};
    bool transposes = options.transposes || made.a->rows != made.a->width;
    input->operands = (Operands){made.a, made.b ?: transposes ? swt_matrix_transpose(made.a) : made.a};
}

static double time_reading(void *path)
{
    double start_ms = now_ms();
    g_autoptr(SwtSparseMatrix) matrix = swt_market_read(path, NULL);
    return matrix ? now_ms() - start_ms : INFINITY;
}

/* Gives how many times faster than the peer the default configuration is, and the best one. */
static void race(const char *name, const SwtDevice *device, SwtPrograms *programs, double gains[2])
{
    PeerResult peer = peer_multiply(operands.a, operands.b, !options.compares_sizes);
    SwtWorkload workload = swt_spgemm_workload;
    workload.load = load_operands;
    g_autoptr(GError) error = NULL;
    g_autoptr(SwtPlan) plan = NULL;
    g_autoptr(SwtRunner) runner = swt_runner_new(
        &workload, NULL, (const char *[]){options.is_prepared ? "prepared=yes" : NULL, NULL}, &error);
    plan = runner ? swt_plan_new(&workload, swt_runner_features(runner), &device->info, NULL, &error) : NULL;
    if (!plan || !swt_runner_attach(runner, device, programs, plan, &error))
        stop(name, error->message);
    printf("%s: %u rows, %ld products, %zu entries\n  %9.3f ms %15.1f MB  the peer's %s\n", name,
           operands.a->rows, (long)swt_plan_value(plan, NULL, "products")->integer, peer.entries, peer.ms,
           1e-6 * (double)peer.peak_bytes, peer.algorithm);
    gains[0] = gains[1] = peer.ms / time_config(runner, plan, NULL, &peer);
    for (char **text = options.configs; text && *text; text++)
        gains[1] = fmax(gains[1], peer.ms / time_config(runner, plan, *text, &peer));
    g_clear_pointer(&peer.product, swt_matrix_free);
}

static void open_device(SwtDevice *device)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) devices = swt_device_survey(NULL);
    guint index = MAX(options.device, 0);
    while (options.device < 0 && index + 1 < devices->len &&
           g_array_index(devices, SwtDeviceInfo, index).is_processor)
        index++;
    if (index >= devices->len ||
        !swt_device_open(device, &g_array_index(devices, SwtDeviceInfo, index), &error))
        stop("--device", error ? error->message : "there is none such");
}

int main(int count, char **words)
{
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.configs, "Also time this configuration",
         "A=1,B=2"},
        {"transpose", 0, 0, G_OPTION_ARG_NONE, &options.transposes,
         "Multiply square matrices by their transpose", NULL},
        {"prepared", 0, 0, G_OPTION_ARG_NONE, &options.is_prepared,
         "Do not time conversions to our formats and back", NULL},
        {"profile", 0, 0, G_OPTION_ARG_NONE, &options.profiles, "Time each launch as well", NULL},
        {"sizes-only", 0, 0, G_OPTION_ARG_NONE, &options.compares_sizes, "Compare only the products' sizes",
         NULL},
        {"read", 0, 0, G_OPTION_ARG_NONE, &options.only_reads, "Only time reading the first file", NULL},
        {"span", 0, 0, G_OPTION_ARG_DOUBLE, &options.span_ms, "Repeat each product for this long", "MS"},
        {"device", 0, 0, G_OPTION_ARG_INT, &options.device, "Default: the first GPU", "INDEX"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new("INPUT...");
    g_autofree char *kinds = describe_kinds();
    g_option_context_set_description(context, kinds);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &count, &words, &error) || count < 2)
        stop(words[0], error ? error->message : "name some matrices; see --help");
    if (options.only_reads)
        return printf("%g\n", median_ms(time_reading, words[1])) < 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    g_autofree Input *inputs = g_new0(Input, count);
    GThreadPool *makers = g_thread_pool_new(make_operands, NULL, (int)g_get_num_processors(), false, NULL);
    for (int index = 1; index < count; index++) {
        inputs[index].name = words[index];
        g_thread_pool_push(makers, &inputs[index], NULL);
    }
    const char *peer = peer_start();
    static SwtDevice device;
    open_device(&device);
    printf("%s against %s\n", device.info.name, peer);
    SwtPrograms *programs = swt_programs_new_lasting(&device);
    g_thread_pool_free(makers, false, true);
    double logarithms[2] = {0}, raced = 0, worst = INFINITY;
    for (int index = 1; index < count; index++) {
        double gains[2];
        operands = inputs[index].operands;
        race(words[index], &device, programs, gains);
        swt_programs_save(programs);
        worst = fmin(worst, gains[0]);
        raced += isfinite(gains[0]) != 0;
        for (int kind = 0; kind < 2 && isfinite(gains[0]); kind++)
            logarithms[kind] += log(gains[kind]);
    }
    printf("Geometric mean: %.2fx by default, %.2fx at best. Worst default: %.2fx\n",
           exp(logarithms[0] / raced), exp(logarithms[1] / raced), worst);
    return 0;
}
