#include "tests/search/support.h"

#include <math.h>

const char *const test_strategies[5] = {"swarm", "pso", "sso", "random", "exhaustive"};

SwtSpace *test_space(size_t width, size_t value_count, size_t flag_count, const char *condition)
{
    const char *const texts[] = {"", "-a", "-b", "-c"};
    SwtValue flags[G_N_ELEMENTS(texts)];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        flags[i] = (SwtValue){.kind = SWT_VALUE_TEXT, .text = texts[i]};
    g_autofree SwtValue *numbers = g_new(SwtValue, value_count);
    for (size_t i = 0; i < value_count; i++)
        numbers[i] = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)i + 1};
    SwtParameter parameters[TEST_MAX_WIDTH];
    char names[TEST_MAX_WIDTH][8];
    for (size_t i = 0; i < width + flag_count; i++) {
        g_snprintf(names[i], sizeof names[i], "p%zu", i);
        parameters[i] = i < width ? (SwtParameter){names[i], numbers, value_count, SWT_PARAMETER_MACRO, false}
                                  : (SwtParameter){names[i], flags, G_N_ELEMENTS(flags),
                                                   SWT_PARAMETER_DEVICE_FLAG, false};
    }
    SwtSpace *space = swt_space_new(parameters, width + flag_count, NULL, 0);
    g_assert_true(!condition || swt_space_add_condition(space, condition, "condition", NULL));
    return space;
}

SwtSearch *test_search(SwtSpace *space, SwtSearchOptions options)
{
    options.objective_count = MAX(options.objective_count, 1);
    SwtSearch *search = swt_search_new(space, &options, NULL);
    g_assert_nonnull(search);
    return search;
}

double test_bowl(const SwtChoice *config, size_t width)
{
    double time = 1;
    for (size_t i = 0; i < width; i++)
        time += pow(config[i] - (i % 2 ? 2.0 : 5.0), 2) / 10;
    return time;
}

GArray *test_measure(SwtSearch *search, TestKernel *kernel, size_t budget)
{
    GArray *outcomes = g_array_new(false, false, sizeof(SwtOutcome));
    SwtChoice config[TEST_MAX_WIDTH];
    while (outcomes->len < budget && swt_search_ask(search, config)) {
        SwtOutcome outcome = kernel(config);
        swt_search_tell(search, config, &outcome);
        g_array_append_val(outcomes, outcome);
    }
    return outcomes;
}

double test_best(const GArray *outcomes)
{
    double best = INFINITY;
    for (guint i = 0; i < outcomes->len; i++) {
        const SwtOutcome *outcome = &g_array_index(outcomes, SwtOutcome, i);
        if (!outcome->failed && outcome->violation == 0)
            best = MIN(best, outcome->objectives[0]);
    }
    return best;
}
