#include "predict/lookup/coverage.h"

#include "predict/learning/predictor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char text[40];
} Name;

/* A scalar goes by its position, since its own name need not be an identifier. */
static Name name_of(size_t feature, size_t axes)
{
    Name name;
    snprintf(name.text, sizeof name.text, "%s%zu", feature < axes ? SWT_SIZE_FEATURE : "Feature_", feature);
    return name;
}

/* Returns whether any input has a positive whole number for the feature. */
static bool write_feature(FILE *stream, const double *const *inputs, size_t count, size_t feature, Name name)
{
    uint64_t step = 0, least = UINT64_MAX;
    bool are_powers = true;
    for (size_t input = 0; input < count; input++) {
        double number = inputs[input][feature];
        if (!(number >= 1 && number < 0x1p62 && number == floor(number)))
            continue;
        uint64_t value = (uint64_t)number;
        step = swt_common_divisor(step, value);
        least = value < least ? value : least;
        are_powers &= (value & (value - 1)) == 0;
    }
    if (step == 0)
        return false;
    if (step > 1)
        fprintf(stream, " and %s %% %" PRIu64 " == 0", name.text, step);
    if (least > step)
        fprintf(stream, " and %s >= %" PRIu64, name.text, least);
    if (are_powers)
        fprintf(stream, " and %s & (%s - 1) == 0", name.text, name.text);
    return true;
}

static void write_sizes(FILE *stream, const double *const *sizes, size_t count, size_t axes)
{
    fputs(count ? "True" : "False", stream);
    for (size_t axis = 0; axis < axes; axis++) {
        if (!write_feature(stream, sizes, count, axis, name_of(axis, axes)))
            fputs(" and False", stream);
        for (size_t other = 0; other < axes; other++) {
            bool has_exceeded = other == axis;
            for (size_t size = 0; size < count; size++)
                has_exceeded |= sizes[size][axis] > sizes[size][other];
            if (!has_exceeded)
                fprintf(stream, " and %s <= %s", name_of(axis, axes).text, name_of(other, axes).text);
        }
    }
}

static char *write_coverage(const SwtRecipe *recipe, const double *const *inputs, size_t count, size_t axes,
                            const char *found)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    if (found)
        fprintf(stream, "(%s)", found);
    else
        write_sizes(stream, inputs, count, axes);
    for (size_t feature = axes; recipe && feature < swt_recipe_count(recipe, SWT_STEP_INPUT); feature++)
        if (recipe->steps[feature].argument.kind == SWT_VALUE_INTEGER)
            write_feature(stream, inputs, count, feature, name_of(feature, axes));
    bool is_whole = !ferror(stream);
    if (fclose(stream) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

char *swt_coverage_of_sizes(const double *const *sizes, size_t count, size_t axes)
{
    return write_coverage(NULL, sizes, count, axes, NULL);
}

char *swt_coverage_of_inputs(const SwtRecipe *recipe, const double *const *inputs, size_t count,
                             const char *found)
{
    return write_coverage(recipe, inputs, count, swt_recipe_size_count(recipe), found);
}

SwtExpression *swt_coverage_parse(const char *text, size_t axes, size_t feature_count)
{
    Name *names = malloc((feature_count + 1) * sizeof *names);
    const char **texts = malloc((feature_count + 1) * sizeof *texts);
    for (size_t feature = 0; names && texts && feature < feature_count; feature++) {
        names[feature] = name_of(feature, axes);
        texts[feature] = names[feature].text;
    }
    SwtExpressionError cause;
    SwtExpression *coverage =
        text && names && texts ? swt_expression_parse(text, texts, feature_count, &cause) : NULL;
    free(names);
    free(texts);
    return coverage;
}

bool swt_coverage_holds(const SwtExpression *coverage, const SwtValue *features)
{
    SwtArena arena = {0};
    SwtExpressionError cause;
    SwtValue value;
    bool holds =
        !coverage || (features && swt_expression_evaluate(coverage, features, &arena, &value, &cause) &&
                      swt_value_truth(value));
    swt_arena_clear(&arena);
    return holds;
}

bool swt_coverage_holds_for_size(const SwtExpression *coverage, const double *size, size_t axes)
{
    SwtValue features[SWT_MOST_AXES];
    for (size_t axis = 0; axis < axes; axis++)
        features[axis] = (SwtValue){.kind = SWT_VALUE_INTEGER, .integer = (int64_t)size[axis]};
    return swt_coverage_holds(coverage, features);
}
