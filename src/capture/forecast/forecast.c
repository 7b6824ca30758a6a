#include "capture/forecast/forecast.h"

#include "capture/forecast/examples.h"
#include "capture/forecast/traits.h"

#include <math.h>

/* What a new shape, and each flag, must be expected to gain. */
#define SHAPE_MARGIN 1.02
#define FLAG_MARGIN 1.03

/* `restrict` only frees the compiler, and what it gains lies in details that no trait shows. It is expected
 * to gain at least this, and the check decides. */
#define RESTRICT_GAIN 1.05

/* Kernels are too few and too unlike for held-out ones to choose a better blend. */
#define EXPERTS (1U << SWT_EXPERT_NEAREST_5 | 1U << SWT_EXPERT_SOFTMAX | 1U << SWT_EXPERT_FOREST)

#define REGISTER_CAP "-cl-nv-maxrregcount="

enum { GROUP_REGISTERS = 65536, WARP_ITEMS = 32, REGISTER_STEP = 8 }; /* on NVIDIA's GPUs */

struct SwtForecaster {
    SwtPredictor *shapes, *flags; /* each may be NULL */
    GPtrArray *options;
    size_t first_trait, launch_count;
};

/* What a predictor expects of each candidate; 0 for those that it does not know. */
typedef struct {
    double speeds[SWT_MOST_CANDIDATES], confidences[SWT_MOST_CANDIDATES];
} Outlook;

typedef struct {
    double speed, confidence;
} Expectation;

GPtrArray *swt_forecast_launches(SwtDatabase *database, const char *device, GError **error)
{
    GPtrArray *launches = swt_stored_launches_read(database, true, error);
    for (guint index = launches ? launches->len : 0; index-- > 0;)
        if (!g_str_equal(((SwtStoredLaunch *)launches->pdata[index])->device, device))
            g_ptr_array_remove_index(launches, index);
    return launches;
}

SwtForecaster *swt_forecaster_new(const GPtrArray *launches, SwtTraitsKind kind)
{
    size_t first = kind == SWT_TRAITS_DYNAMIC ? SWT_STATIC_TRAITS : 0;
    size_t count = (kind == SWT_TRAITS_STATIC ? SWT_STATIC_TRAITS : SWT_TRAIT_COUNT) - first;
    g_auto(SwtLaunchExamples) shapes = swt_launch_examples_new(first, count),
                              flags = swt_launch_examples_new(first, count);
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(options, g_strdup(""));
    for (guint index = 0; index < launches->len; index++) {
        swt_launch_examples_add_shapes(&shapes, launches->pdata[index]);
        swt_launch_examples_add_flags(&flags, launches->pdata[index], options);
    }
    SwtForecaster forecaster = {swt_launch_examples_learn_shapes(&shapes),
                                swt_launch_examples_learn_flags(&flags, options->len), options, first,
                                MAX(shapes.groups->len, flags.groups->len)};
    swt_forecaster_choose_experts(&forecaster, EXPERTS);
    return g_memdup2(&forecaster, sizeof forecaster);
}

void swt_forecaster_free(SwtForecaster *forecaster)
{
    swt_predictor_free(forecaster->shapes);
    swt_predictor_free(forecaster->flags);
    g_ptr_array_unref(forecaster->options);
    g_free(forecaster);
}

size_t swt_forecaster_launch_count(const SwtForecaster *forecaster)
{
    return forecaster->launch_count;
}

void swt_forecaster_choose_experts(SwtForecaster *forecaster, unsigned experts)
{
    if (forecaster->shapes)
        swt_predictor_choose_experts(forecaster->shapes, experts);
    if (forecaster->flags)
        swt_predictor_choose_experts(forecaster->flags, experts);
}

static Outlook consult(const SwtPredictor *predictor, const double *traits)
{
    Outlook outlook = {0};
    SwtRanking ranking;
    if (!predictor || !swt_predictor_rank(predictor, traits, &ranking))
        return outlook;
    for (const SwtGuess *guess = ranking.guesses; guess < ranking.guesses + ranking.count; guess++) {
        size_t config = swt_predictor_config(predictor, guess->candidate);
        if (config >= SWT_MOST_CANDIDATES)
            continue;
        outlook.speeds[config] = fmax(guess->score, DBL_MIN);
        outlook.confidences[config] = guess->confidence;
    }
    return outlook;
}

static Expectation expect_of_shape(const Outlook *outlook, const SwtShape *patterns, const size_t local[3])
{
    if (swt_shape_items(local) == 0)
        return (Expectation){outlook->speeds[SWT_DRIVERS_CHOICE], outlook->confidences[SWT_DRIVERS_CHOICE]};
    SwtShape shape = swt_shape_of(local);
    double speed = 0, confidence = 0, weight = DBL_MIN;
    for (size_t pattern = 0; pattern < SWT_PATTERN_COUNT; pattern++) {
        double likeness = outlook->speeds[pattern] > 0 ? swt_shape_likeness(shape, patterns[pattern]) : 0;
        speed += likeness * outlook->speeds[pattern];
        confidence += likeness * outlook->confidences[pattern];
        weight += likeness;
    }
    return (Expectation){speed / weight, confidence / weight};
}

/* Their speed-up, and in `margin` the least that would justify them. Flags that were never tried gain
 * nothing.
 */
static double expect_of_flags(const SwtForecaster *forecaster, const Outlook *outlook, const char *options,
                              double *margin)
{
    double speedup = 1;
    g_auto(GStrv) flags = g_strsplit(options, " ", -1);
    for (char **flag = flags; *flag; flag++) {
        guint place = 0;
        double gain = 1;
        if (g_ptr_array_find_with_equal_func(forecaster->options, *flag, g_str_equal, &place) &&
            place < SWT_MOST_CANDIDATES && outlook->speeds[0] > 0)
            gain = outlook->speeds[place] / outlook->speeds[0];
        speedup *= g_str_equal(*flag, SWT_RESTRICT_OPTION) ? fmax(gain, RESTRICT_GAIN) : gain;
        *margin *= FLAG_MARGIN;
    }
    return speedup;
}

/* NVIDIA's driver understates a kernel's largest group, but its compiler tells the registers, which set it. A
 * cap lets the compiler take that many. */
static bool can_launch(const SwtStoredLaunch *launch, const SwtTried *choice)
{
    const double *values = launch->features->values;
    double items = (double)swt_shape_items(choice->local), registers = values[SWT_FEATURE_registers];
    if (isnan(registers))
        return !(items > values[SWT_FEATURE_kernel_group_size_limit]);
    const char *cap = strstr(choice->options, REGISTER_CAP);
    registers = cap ? g_ascii_strtod(cap + strlen(REGISTER_CAP), NULL) : registers;
    return ceil(items / WARP_ITEMS) * WARP_ITEMS * ceil(registers / REGISTER_STEP) * REGISTER_STEP <=
           GROUP_REGISTERS;
}

SwtForecast swt_forecast(const SwtForecaster *forecaster, const SwtStoredLaunch *launch,
                         const GArray *choices)
{
    double traits[SWT_TRAIT_COUNT];
    swt_traits_of(launch, traits);
    Outlook shapes = consult(forecaster->shapes, traits + forecaster->first_trait);
    Outlook flags = consult(forecaster->flags, traits + forecaster->first_trait);
    SwtShape patterns[SWT_PATTERN_COUNT];
    swt_patterns_fit(swt_shape_of(launch->global), patterns);

    const size_t *own_local = launch->original->local, *last_local = own_local;
    Expectation own = expect_of_shape(&shapes, patterns, own_local), last = own;
    SwtForecast best = {launch->original, 1, own.confidence};
    double best_merit = 1;
    bool has_shapes = false;
    for (guint index = 0; index < choices->len; index++) {
        const SwtTried *choice = &g_array_index(choices, SwtTried, index);
        if (!can_launch(launch, choice))
            continue;
        bool is_reshaped = memcmp(choice->local, own_local, sizeof choice->local) != 0;
        if (memcmp(choice->local, last_local, sizeof choice->local) != 0)
            last = expect_of_shape(&shapes, patterns, choice->local);
        last_local = choice->local;
        has_shapes |= is_reshaped;
        double margin = is_reshaped ? SHAPE_MARGIN : 1;
        double speedup = (is_reshaped && own.speed > 0 ? last.speed / own.speed : 1) *
                         expect_of_flags(forecaster, &flags, choice->options, &margin);
        if (speedup / margin <= best_merit)
            continue;
        best_merit = speedup / margin;
        best = (SwtForecast){choice, speedup, last.confidence};
    }
    if (!has_shapes)
        best.confidence = fmin(flags.confidences[0] * best.speedup, 1);
    return best;
}
