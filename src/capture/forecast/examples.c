#include "capture/forecast/examples.h"

#include "capture/forecast/traits.h"

#include <math.h>

enum { LEAST_SHAPES = 4 };

#define LEAST_LIKENESS 1e-3 /* a pattern with less of it among the shapes that were tried stays unknown */

SwtLaunchExamples swt_launch_examples_new(size_t first_trait, size_t trait_count)
{
    return (SwtLaunchExamples){first_trait,
                               trait_count,
                               g_ptr_array_new_with_free_func(g_free),
                               g_array_new(false, false, sizeof(double)),
                               g_array_new(false, false, sizeof(uint32_t)),
                               g_array_new(false, false, sizeof(SwtObservation))};
}

void swt_launch_examples_clear(SwtLaunchExamples *known)
{
    g_ptr_array_unref(known->programs);
    g_array_unref(known->traits);
    g_array_unref(known->groups);
    g_array_unref(known->observations);
}

char *swt_launch_program(const SwtStoredLaunch *launch)
{
    if (g_str_equal(launch->program, SWT_TRAINING_PROGRAM) || !launch->path)
        return g_strdup(launch->kernel);
    g_autofree char *kernel_folder = g_path_get_dirname(launch->path);
    return g_path_get_dirname(kernel_folder);
}

/* The place of `text`, which is added if it is new. */
static guint intern(GPtrArray *texts, const char *text)
{
    guint place = texts->len;
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &place))
        g_ptr_array_add(texts, g_strdup(text));
    return place;
}

static void add_launch(SwtLaunchExamples *known, const SwtStoredLaunch *launch)
{
    double traits[SWT_TRAIT_COUNT];
    swt_traits_of(launch, traits);
    g_array_append_vals(known->traits, traits + known->first_trait, known->trait_count);
    g_autofree char *program = swt_launch_program(launch);
    g_array_append_vals(known->groups, &(uint32_t){intern(known->programs, program)}, 1);
}

/* Of the launch that was added last. */
static void observe(SwtLaunchExamples *known, size_t candidate, double time)
{
    g_array_append_vals(known->observations, &(SwtObservation){known->groups->len - 1, candidate, time}, 1);
}

static bool has_time(const SwtTried *tried)
{
    return tried->status == SWT_STATUS_OK && tried->time_ms > 0;
}

/* Other work on the machine only ever adds time, so the low end repeats better than the median. */
static double steady_time(const SwtTried *tried)
{
    return tried->low_ms > 0 ? tried->low_ms : tried->time_ms;
}

static guint hash_shape(gconstpointer tried)
{
    const size_t *local = ((const SwtTried *)tried)->local;
    return (guint)((local[2] * 4099 + local[1]) * 4099 + local[0]);
}

static gboolean have_one_shape(gconstpointer left, gconstpointer right)
{
    return memcmp(((const SwtTried *)left)->local, ((const SwtTried *)right)->local, 3 * sizeof(size_t)) == 0;
}

/* A set with a result for each shape: the one without flags, where that was tried. */
static GHashTable *results_by_shape(const SwtStoredLaunch *launch)
{
    GHashTable *results = g_hash_table_new(hash_shape, have_one_shape);
    for (guint index = 0; index < launch->tried->len; index++) {
        SwtTried *tried = &g_array_index(launch->tried, SwtTried, index);
        if (has_time(tried) && (!*tried->options || !g_hash_table_contains(results, tried)))
            g_hash_table_add(results, tried);
    }
    return results;
}

/* A pattern's speed is the mean of those of the shapes near it, which also evens out their noise. */
void swt_launch_examples_add_shapes(SwtLaunchExamples *known, const SwtStoredLaunch *launch)
{
    g_autoptr(GHashTable) results = results_by_shape(launch);
    if (g_hash_table_size(results) < LEAST_SHAPES || !has_time(launch->original))
        return;
    add_launch(known, launch);
    SwtShape patterns[SWT_PATTERN_COUNT];
    swt_patterns_fit(swt_shape_of(launch->global), patterns);
    double speeds[SWT_PATTERN_COUNT] = {0}, weights[SWT_PATTERN_COUNT] = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, results);
    for (const SwtTried *tried = NULL; g_hash_table_iter_next(&each, (gpointer *)&tried, NULL);) {
        if (swt_shape_items(tried->local) == 0) {
            observe(known, SWT_DRIVERS_CHOICE, steady_time(tried));
            continue;
        }
        SwtShape shape = swt_shape_of(tried->local);
        for (size_t pattern = 0; pattern < SWT_PATTERN_COUNT; pattern++) {
            double likeness = swt_shape_likeness(shape, patterns[pattern]);
            speeds[pattern] += likeness / steady_time(tried);
            weights[pattern] += likeness;
        }
    }
    for (size_t pattern = 0; pattern < SWT_PATTERN_COUNT; pattern++)
        if (weights[pattern] >= LEAST_LIKENESS)
            observe(known, pattern, weights[pattern] / speeds[pattern]);
}

/* A flag's time is relative to that of the same shape without it. The predictor takes the median of those. */
void swt_launch_examples_add_flags(SwtLaunchExamples *known, const SwtStoredLaunch *launch,
                                   GPtrArray *options)
{
    g_autoptr(GHashTable) results = results_by_shape(launch);
    bool is_added = false;
    for (guint index = 0; index < launch->tried->len && has_time(launch->original); index++) {
        const SwtTried *tried = &g_array_index(launch->tried, SwtTried, index);
        const SwtTried *plain = g_hash_table_lookup(results, tried);
        if (!has_time(tried) || !*tried->options || strchr(tried->options, ' ') || *plain->options)
            continue;
        if (!is_added) {
            add_launch(known, launch);
            observe(known, 0, 1);
        }
        is_added = true;
        observe(known, intern(options, tried->options), steady_time(tried) / steady_time(plain));
    }
}

static SwtPredictor *learn(const SwtLaunchExamples *known, SwtExamples examples)
{
    examples.input_count = known->groups->len;
    examples.feature_count = known->trait_count;
    examples.observation_count = known->observations->len;
    examples.features = (const double *)known->traits->data;
    examples.groups = (const uint32_t *)known->groups->data;
    examples.observations = (const SwtObservation *)known->observations->data;
    examples.default_config = SIZE_MAX;
    SwtPredictor *predictor = examples.input_count ? swt_predictor_train(&examples) : NULL;
    if (!predictor && examples.input_count)
        g_error("out of memory in training");
    return predictor;
}

SwtPredictor *swt_launch_examples_learn_shapes(const SwtLaunchExamples *known)
{
    enum { SETTINGS = 4 }; /* the sides on a launch of any size, and whether the driver chooses */
    SwtShape patterns[SWT_PATTERN_COUNT];
    swt_patterns_fit((SwtShape){{SWT_PATTERN_DOUBLINGS, SWT_PATTERN_DOUBLINGS, SWT_PATTERN_DOUBLINGS}},
                     patterns);
    double settings[SWT_DRIVERS_CHOICE + 1][SETTINGS] = {[SWT_DRIVERS_CHOICE] = {256, 1, 1, 1}};
    for (size_t pattern = 0; pattern < SWT_PATTERN_COUNT; pattern++)
        for (size_t axis = 0; axis < 3; axis++)
            settings[pattern][axis] = exp2(patterns[pattern].sides[axis]);
    return learn(known, (SwtExamples){.config_count = SWT_DRIVERS_CHOICE + 1,
                                      .parameter_count = SETTINGS,
                                      .settings = *settings,
                                      .is_category = (const bool[SETTINGS]){[SETTINGS - 1] = true}});
}

SwtPredictor *swt_launch_examples_learn_flags(const SwtLaunchExamples *known, size_t option_count)
{
    g_autofree double *codes = g_new(double, option_count);
    for (size_t option = 0; option < option_count; option++)
        codes[option] = (double)option;
    return learn(known, (SwtExamples){.config_count = option_count,
                                      .parameter_count = 1,
                                      .settings = codes,
                                      .is_category = (const bool[]){true}});
}
