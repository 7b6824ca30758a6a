/* Forecasts on made-up launches whose times follow a known rule. */
#include "capture/forecast/examples.h"
#include "capture/forecast/validation.h"

#include <math.h>

enum { LAUNCHES = 24 };

#define GOOD_FLAG "-cl-nv-maxrregcount=64"

typedef struct {
    bool is_contiguous_along_y, is_flat, gains_by_flag;
    size_t global[2];
} Kernel;

static double time_of(const Kernel *kernel, const SwtTried *tried)
{
    double run = (double)tried->local[kernel->is_contiguous_along_y];
    double flag = !*tried->options                                             ? 1
                  : kernel->gains_by_flag && strstr(tried->options, GOOD_FLAG) ? 0.7
                                                                               : 1.2;
    return (kernel->is_flat ? 1 : 1 + 16 / run) * flag;
}

static void add_results(SwtStoredLaunch *launch, const Kernel *kernel)
{
    static const char *const flags[] = {"", GOOD_FLAG, "-cl-nv-maxrregcount=32"};
    for (size_t width = 1; width <= 128; width++)
        for (size_t height = 1; width * height <= 128 && kernel->global[0] % width == 0; height++)
            for (size_t flag = 0; flag < G_N_ELEMENTS(flags) && kernel->global[1] % height == 0; flag++) {
                SwtTried tried = {.local = {width, height},
                                  .options = g_strdup(flags[flag]),
                                  .flags = flag ? SWT_FLAGS_SAFE : SWT_FLAGS_NONE};
                tried.time_ms = time_of(kernel, &tried);
                g_array_append_val(launch->tried, tried);
            }
    launch->original = (const SwtTried *)launch->tried->data;
    while (launch->original->local[0] != 4 || launch->original->local[1] != 4)
        launch->original++;
}

static SwtStoredLaunch *launch_new(const Kernel *kernel, unsigned program)
{
    SwtStoredLaunch *launch = g_new(SwtStoredLaunch, 1);
    *launch = (SwtStoredLaunch){.program = "ab",
                                .is_proven = true,
                                .dimensions = 2,
                                .global = {kernel->global[0], kernel->global[1]},
                                .tried = swt_tried_array_new(),
                                .path = g_strdup_printf("/captures/%u/01-kernel/1.json", program),
                                .features = g_new0(SwtFeatures, 1)};
    double *values = launch->features->values;
    values[SWT_FEATURE_executed_global_loads] = 1;
    values[SWT_FEATURE_executed_x_step_bytes] = kernel->is_contiguous_along_y ? 64 : 4;
    values[SWT_FEATURE_executed_y_step_bytes] = kernel->is_contiguous_along_y ? 4 : 64;
    values[SWT_FEATURE_executed_instructions] = kernel->is_flat ? 1000 : 10;
    values[SWT_FEATURE_registers] = kernel->gains_by_flag ? 100 : 16;
    add_results(launch, kernel);
    return launch;
}

static void launch_free(gpointer data)
{
    SwtStoredLaunch *launch = data;
    g_array_unref(launch->tried);
    g_free(launch->path);
    g_free(launch->features);
    g_free(launch);
}

/* Each of the eight kinds of kernel, in programs of two launches. */
static GPtrArray *launches_new(void)
{
    GPtrArray *launches = g_ptr_array_new_with_free_func(launch_free);
    for (unsigned index = 0; index < LAUNCHES; index++) {
        Kernel kernel = {index & 1, index & 2, index & 4, {128 << index / 8, 512 >> index / 8}};
        g_ptr_array_add(launches, launch_new(&kernel, index / 2));
    }
    return launches;
}

static void test_patterns_fit(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        size_t sizes[3] = {0};
        for (int axis = 0; axis <= round % 3; axis++)
            sizes[axis] = (size_t)exp2(g_rand_double_range(random, 0, 14));
        SwtShape global = swt_shape_of(sizes), patterns[SWT_PATTERN_COUNT];
        swt_patterns_fit(global, patterns);
        for (size_t pattern = 0; pattern < SWT_PATTERN_COUNT; pattern++) {
            const double *sides = patterns[pattern].sides;
            for (size_t axis = 0; axis < 3; axis++)
                g_assert_true(sides[axis] > -1e-9 && sides[axis] < global.sides[axis] + 1e-9);
            g_assert_cmpfloat_with_epsilon(
                sides[0] + sides[1] + sides[2],
                fmin(floor(sqrt((double)pattern)), log2((double)swt_shape_items(sizes))), 1e-9);
        }
    }
}

static void test_learns_the_rule(void)
{
    g_autoptr(GPtrArray) launches = launches_new();
    g_autoptr(SwtForecaster) forecaster = swt_forecaster_new(launches, SWT_TRAITS_BOTH);
    for (unsigned kind = 0; kind < 8; kind++) {
        Kernel kernel = {kind & 1, kind & 2, kind & 4, {360, 200}};
        SwtStoredLaunch *launch = launch_new(&kernel, 0);
        SwtForecast forecast = swt_forecast(forecaster, launch, launch->tried);
        g_assert_cmpstr(forecast.choice->options, ==, kernel.gains_by_flag ? GOOD_FLAG : "");
        if (!kernel.is_flat)
            g_assert_cmpuint(forecast.choice->local[kernel.is_contiguous_along_y], >=, 50);
        g_assert_true(forecast.confidence > 0.7 && forecast.confidence <= 1);
        launch_free(launch);
    }
}

static void test_keeps_its_own_without_a_gain(void)
{
    g_autoptr(GPtrArray) launches = launches_new(), known = g_ptr_array_new();
    const SwtStoredLaunch *launch = launches->pdata[0];
    for (guint count = 0; count < 3; count++) {
        g_autoptr(SwtForecaster) forecaster = swt_forecaster_new(known, SWT_TRAITS_BOTH);
        SwtForecast forecast = swt_forecast(forecaster, launch, launch->tried);
        g_assert_true(forecast.choice == launch->original);
        g_assert_cmpint(forecast.confidence > 0, ==, count > 0);
        g_ptr_array_add(known, launches->pdata[2 + 8 * count]); /* one on which all shapes are alike */
    }
}

static void test_groups_fit_the_registers(void)
{
    g_autoptr(GPtrArray) launches = launches_new();
    g_autoptr(SwtForecaster) forecaster = swt_forecaster_new(launches, SWT_TRAITS_STATIC);
    const SwtStoredLaunch *launch = launches->pdata[0];
    g_assert_cmpuint(swt_shape_items(swt_forecast(forecaster, launch, launch->tried).choice->local), >, 32);
    launch->features->values[SWT_FEATURE_registers] = 2041; /* a warp takes them all */
    const SwtTried *choice = swt_forecast(forecaster, launch, launch->tried).choice;
    g_assert_true(swt_shape_items(choice->local) <= 32 || *choice->options);
    launch->features->values[SWT_FEATURE_registers] = NAN;
    launch->features->values[SWT_FEATURE_kernel_group_size_limit] = 16;
    g_assert_cmpuint(swt_shape_items(swt_forecast(forecaster, launch, launch->tried).choice->local), ==, 16);
}

static void test_validation_holds_programs_out(void)
{
    g_autoptr(GPtrArray) launches = launches_new();
    g_autoptr(GArray) verdicts =
        swt_forecasts_validate(launches, &(SwtValidationOptions){.folds = 5, .flags = SWT_FLAGS_SAFE});
    g_assert_cmpuint(verdicts->len, ==, LAUNCHES);
    double shares[SWT_WAY_COUNT] = {0};
    for (const SwtHeldOutLaunch *each = (SwtHeldOutLaunch *)verdicts->data;
         each < (SwtHeldOutLaunch *)verdicts->data + LAUNCHES; each++)
        for (size_t way = 0; way < SWT_WAY_COUNT; way++)
            shares[way] += each->times_ms[SWT_WAY_BEST] / each->times_ms[way] / LAUNCHES;
    g_assert_cmpfloat(shares[SWT_WAY_PREDICTION], >, 0.95);
    g_assert_cmpfloat(MAX(shares[SWT_EXPERT_FIXED], shares[SWT_WAY_OWN]), <, 0.85);

    g_ptr_array_set_size(launches, 2); /* one program, which leaves nothing to learn from */
    g_autoptr(GArray) alone = swt_forecasts_validate(launches, &(SwtValidationOptions){.folds = SIZE_MAX});
    const double *times_ms = g_array_index(alone, SwtHeldOutLaunch, 1).times_ms;
    g_assert_cmpfloat(times_ms[SWT_WAY_PREDICTION], ==, times_ms[SWT_WAY_OWN]);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/forecast/patterns-fit", test_patterns_fit);
    g_test_add_func("/forecast/learns-the-rule", test_learns_the_rule);
    g_test_add_func("/forecast/keeps-its-own-without-a-gain", test_keeps_its_own_without_a_gain);
    g_test_add_func("/forecast/groups-fit-the-registers", test_groups_fit_the_registers);
    g_test_add_func("/forecast/validation-holds-programs-out", test_validation_holds_programs_out);
    return g_test_run();
}
