#include "search/encoding.h"

#include <math.h>

enum { MAX_CATEGORIES = 16 /* further ones share features */, WARP = 32 };

/* The likeliest weights of one parameter's features, which run from 0 to 1. */
#define PARAMETER_WEIGHT 0.6F
#define POWER_OF_TWO_WEIGHT 0.2F
#define DEVICE_FLAG_WEIGHT 0.05F
#define SIZE_TREND_WEIGHT 0.15F

/* With many parameters the distance weights shrink to this sum, or all configurations would seem unrelated.
 */
#define MAX_TOTAL_WEIGHT 5.0F

/* Work-groups of 128 or 256 items tend to suit GPUs. */
#define USUAL_GROUP_LOG 7.5F

/* The features of a whole configuration. Its work is the product of the sizes that are not the work-group's:
 * tiles, vector widths, unrolling. */
typedef enum {
    GROUP_SIZE,
    WORK,
    WORK_TREND,
    EXTREME_WORK,
    IRREGULAR_SIZES,
    /* These slopes hold for GPUs only. */
    UNUSUAL_GROUP,
    IRREGULAR_GROUP,
    IDLE_LANES,
    NARROW_GROUP,
    WHOLE_COUNT,
} WholeFeature;

/* The slopes are in standard deviations of the scores. They decide most of the first twenty trials, and
 * matter more than the form of the model does. They were chosen on recorded spaces with bench/search.py. */
static const SwtPointFeature whole_features[WHOLE_COUNT] = {
    [GROUP_SIZE] = {.weight = 0.3F},
    [WORK] = {.weight = 0.7F},
    [WORK_TREND] = {.trend = true, .weight = 1.2F},
    [EXTREME_WORK] = {.trend = true, .weight = 0.4F, .slope = 0.6F},
    [IRREGULAR_SIZES] = {.trend = true, .weight = 0.2F, .slope = 0.3F},
    [UNUSUAL_GROUP] = {.trend = true, .weight = 0.4F, .slope = 1.6F},
    [IRREGULAR_GROUP] = {.trend = true, .weight = 0.4F, .slope = 2},
    [IDLE_LANES] = {.trend = true, .weight = 0.4F, .slope = 1},
    [NARROW_GROUP] = {.trend = true, .weight = 0.4F, .slope = 1.6F},
};

/* A feature of one parameter. */
typedef struct {
    size_t parameter;
    float *by_choice;
} Column;

/* What a value contributes to the features of the whole configuration. */
typedef struct {
    guint32 group_factor;
    float group_log, work_log;
    float irregular; /* 1 for a size that is no power of two */
} Share;

struct SwtEncoding {
    size_t width;
    GArray *features; /* the columns, then those of the whole configuration */
    GArray *columns;
    Share **shares;    /* by parameter and choice */
    float work_range;  /* the largest sum of `work_log` */
    size_t first_side; /* the work-group's parameter whose name sorts first, as x does; or SIZE_MAX */
};

static bool is_power_of_two(double number)
{
    int exponent = 0;
    return number == 0 || frexp(number, &exponent) == 0.5;
}

static float *add_column(SwtEncoding *encoding, size_t parameter, size_t value_count, SwtPointFeature feature)
{
    Column column = {parameter, g_new0(float, value_count)};
    g_array_append_val(encoding->columns, column);
    g_array_append_val(encoding->features, feature);
    return column.by_choice;
}

static void add_categories(SwtEncoding *encoding, size_t index, const SwtParameter *parameter)
{
    size_t count = parameter->value_count;
    bool flag = parameter->role == SWT_PARAMETER_DEVICE_FLAG;
    /* One feature tells two values apart, and a device flag is compared with its absence. */
    size_t first = count == 2 || flag;
    float weight = flag ? DEVICE_FLAG_WEIGHT : first ? PARAMETER_WEIGHT : PARAMETER_WEIGHT / 2;
    for (size_t category = first; category < MIN(count, MAX_CATEGORIES); category++) {
        float *column = add_column(encoding, index, count, (SwtPointFeature){.weight = weight});
        for (size_t choice = category; choice < count; choice += MAX_CATEGORIES)
            column[choice] = 1;
    }
}

/* Sizes matter by their ratios. */
static double magnitude(double number, double lowest)
{
    return lowest > 0 ? log2(number) : asinh(number);
}

static void add_numbers(SwtEncoding *encoding, size_t index, const SwtParameter *parameter, double lowest,
                        double highest)
{
    size_t count = parameter->value_count, powers = 0;
    for (size_t choice = 0; choice < count; choice++)
        powers += is_power_of_two(swt_value_number(parameter->values[choice]));
    double low = magnitude(lowest, lowest), range = magnitude(highest, lowest) - low;
    bool is_size = lowest >= 1, is_work = is_size && !parameter->sets_group_size;
    float *sizes = add_column(encoding, index, count, (SwtPointFeature){.weight = PARAMETER_WEIGHT});
    float *trend =
        add_column(encoding, index, count, (SwtPointFeature){.trend = true, .weight = SIZE_TREND_WEIGHT});
    float *regular =
        count > 2 && powers > 0 && powers < count
            ? add_column(encoding, index, count, (SwtPointFeature){.weight = POWER_OF_TWO_WEIGHT})
            : NULL;
    for (size_t choice = 0; choice < count; choice++) {
        double number = swt_value_number(parameter->values[choice]);
        sizes[choice] = (magnitude(number, lowest) - low) / range;
        trend[choice] = sizes[choice] - 0.5F;
        if (regular)
            regular[choice] = is_power_of_two(number);
        encoding->shares[index][choice].irregular = is_size && powers > 1 && !is_power_of_two(number);
        encoding->shares[index][choice].work_log = is_work ? sizes[choice] * range : 0;
    }
    encoding->work_range += is_work ? range : 0;
}

static void add_parameter(SwtEncoding *encoding, size_t index, const SwtParameter *parameter)
{
    Share *shares = encoding->shares[index] = g_new0(Share, parameter->value_count);
    double lowest = INFINITY, highest = -INFINITY;
    bool numeric = true;
    for (size_t choice = 0; choice < parameter->value_count; choice++) {
        double number = swt_value_number(parameter->values[choice]);
        numeric &= isfinite(number) != 0;
        lowest = MIN(lowest, number);
        highest = MAX(highest, number);
        bool is_side = parameter->sets_group_size && number >= 1 && number <= G_MAXINT16;
        shares[choice].group_factor = is_side ? (guint32)number : 1;
        shares[choice].group_log = log2f(shares[choice].group_factor);
    }
    if (numeric && magnitude(highest, lowest) > magnitude(lowest, lowest))
        add_numbers(encoding, index, parameter, lowest, highest);
    else if (parameter->value_count > 1)
        add_categories(encoding, index, parameter);
}

static void limit_weights(GArray *array)
{
    SwtPointFeature *features = (SwtPointFeature *)array->data;
    float total = 0;
    for (guint f = 0; f < array->len; f++)
        total += features[f].trend ? 0 : features[f].weight;
    for (guint f = 0; f < array->len; f++)
        if (!features[f].trend && total > MAX_TOTAL_WEIGHT)
            features[f].weight *= MAX_TOTAL_WEIGHT / total;
}

SwtEncoding *swt_encoding_new(const SwtSpace *space, bool on_processor)
{
    const SwtParameter *parameters = swt_space_parameters(space);
    SwtEncoding *encoding = g_new0(SwtEncoding, 1);
    encoding->width = swt_space_parameter_count(space);
    encoding->features = g_array_new(false, false, sizeof(SwtPointFeature));
    encoding->columns = g_array_new(false, false, sizeof(Column));
    encoding->shares = g_new0(Share *, encoding->width);
    encoding->first_side = SIZE_MAX;
    for (size_t i = 0; i < encoding->width; i++) {
        add_parameter(encoding, i, &parameters[i]);
        if (parameters[i].sets_group_size &&
            (encoding->first_side == SIZE_MAX ||
             strcmp(parameters[i].name, parameters[encoding->first_side].name) < 0))
            encoding->first_side = i;
    }
    for (WholeFeature f = 0; f < WHOLE_COUNT; f++) {
        SwtPointFeature feature = whole_features[f];
        if (on_processor && f >= UNUSUAL_GROUP)
            feature.slope = 0;
        g_array_append_val(encoding->features, feature);
    }
    limit_weights(encoding->features);
    return encoding;
}

void swt_encoding_free(SwtEncoding *encoding)
{
    for (guint i = 0; i < encoding->columns->len; i++)
        g_free(g_array_index(encoding->columns, Column, i).by_choice);
    for (size_t i = 0; i < encoding->width; i++)
        g_free(encoding->shares[i]);
    g_free(encoding->shares);
    g_array_unref(encoding->columns);
    g_array_unref(encoding->features);
    g_free(encoding);
}

const GArray *swt_encoding_features(const SwtEncoding *encoding)
{
    return encoding->features;
}

void swt_encoding_apply(const SwtEncoding *encoding, const SwtChoice *config, float *features)
{
    for (guint i = 0; i < encoding->columns->len; i++) {
        const Column *column = &g_array_index(encoding->columns, Column, i);
        features[i] = column->by_choice[config[column->parameter]];
    }
    Share total = {.group_factor = 1};
    float *whole = memset(features + encoding->columns->len, 0, WHOLE_COUNT * sizeof(float));
    for (size_t i = 0; i < encoding->width; i++) {
        const Share *share = &encoding->shares[i][config[i]];
        total.group_factor *= share->group_factor;
        total.group_log += share->group_log;
        total.work_log += share->work_log;
        whole[IRREGULAR_SIZES] += share->irregular;
        whole[IRREGULAR_GROUP] += share->group_factor > 1 ? share->irregular : 0;
    }
    whole[WORK] = encoding->work_range > 0 ? total.work_log / encoding->work_range : 0.5F;
    whole[WORK_TREND] = 2 * whole[WORK] - 1;
    whole[EXTREME_WORK] = whole[WORK_TREND] * whole[WORK_TREND];
    if (encoding->first_side == SIZE_MAX)
        return;
    /* The divisors bring the usual ranges to about 1. */
    float misfit = MIN(fabsf(total.group_log - USUAL_GROUP_LOG), 4) / 2;
    float first_log = encoding->shares[encoding->first_side][config[encoding->first_side]].group_log;
    whole[GROUP_SIZE] = total.group_log / 5;
    whole[IDLE_LANES] = total.group_factor % WARP != 0;
    whole[UNUSUAL_GROUP] = misfit * misfit;
    whole[NARROW_GROUP] =
        MAX(log2f(WARP) - first_log, 0) / 3; /* rows shorter than a warp split its accesses */
}
