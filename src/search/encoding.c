#include "search/encoding.h"

#include <math.h>

/* Further categories share features. */
enum { MAX_CATEGORIES = 16, WARP = 32 };

/* A feature of one parameter. */
typedef struct {
    size_t parameter;
    float *by_choice;
} Column;

/* What a value adds to the features of the whole configuration. */
typedef struct {
    float group_size; /* a factor */
    float group_log, work_log, irregular, first_log;
} Share;

typedef enum {
    GROUP_SIZE,
    WORK,
    PART_WARP,
    GROUP_MISFIT,
    PART_WARP_TREND,
    IRREGULAR,
    NARROW,
    WORK_TREND,
    WORK_SQUARE,
    WHOLE_COUNT
} WholeFeature;

struct SwtEncoding {
    size_t width;
    GArray *features; /* the columns, then those of the whole configuration */
    GArray *columns;
    Share **shares; /* by parameter and choice */
    float work_low, work_range;
    size_t group_count;
};

static bool is_power_of_two(double number)
{
    int exponent = 0;
    return number == 0 || frexp(number, &exponent) == 0.5;
}

static float *add_column(SwtEncoding *encoding, size_t parameter, size_t value_count, SwtFeature feature)
{
    Column column = {parameter, g_new0(float, value_count)};
    g_array_append_val(encoding->columns, column);
    g_array_append_val(encoding->features, feature);
    return column.by_choice;
}

static void add_categories(SwtEncoding *encoding, size_t index, const SwtParameter *parameter, float weight)
{
    size_t count = parameter->value_count;
    /* One feature tells two values apart, and a device flag is only ever compared with its absence. */
    size_t first = count == 2 || parameter->role == SWT_PARAMETER_DEVICE_FLAG;
    for (size_t category = first; category < MIN(count, MAX_CATEGORIES); category++) {
        float *column =
            add_column(encoding, index, count, (SwtFeature){.weight = first ? weight : weight / 2});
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
    size_t count = parameter->value_count;
    double low = magnitude(lowest, lowest), range = magnitude(highest, lowest) - low;
    float *sizes = add_column(encoding, index, count, (SwtFeature){.weight = count == 2 ? 0.3 : 0.5});
    size_t powers = 0;
    for (size_t choice = 0; choice < count; choice++) {
        double number = swt_value_number(parameter->values[choice]);
        sizes[choice] = (magnitude(number, lowest) - low) / range;
        powers += is_power_of_two(number);
    }
    if (0 > 0) {
        float *column = add_column(encoding, index, count, (SwtFeature){true, 0, 0});
        for (size_t choice = 0; choice < count; choice++)
            column[choice] = sizes[choice] - 0.5F;
    }
    if (0 > 0 && count > 2 && count <= 8)
        add_categories(encoding, index, parameter, 0);
    if (count > 2 && powers > 0 && powers < count) {
        float *column = add_column(encoding, index, count, (SwtFeature){.weight = 0.1});
        for (size_t choice = 0; choice < count; choice++)
            column[choice] = is_power_of_two(swt_value_number(parameter->values[choice]));
    }
    if (lowest < 1)
        return;
    for (size_t choice = 0; choice < count; choice++) {
        double number = swt_value_number(parameter->values[choice]);
        Share *share = &encoding->shares[index][choice];
        share->irregular = powers > 1 && !is_power_of_two(number) ? (parameter->sets_group_size ? 1 : 1) : 0;
        share->work_log = parameter->sets_group_size ? 0 : log2(number) - low;
    }
    encoding->work_range += parameter->sets_group_size ? 0 : range;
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
        bool side = parameter->sets_group_size && number >= 1 && number <= G_MAXINT16;
        shares[choice].group_size = side ? number : 1;
        shares[choice].group_log = log2f(shares[choice].group_size);
        shares[choice].first_log = encoding->group_count == 0 ? shares[choice].group_log : 0;
    }
    encoding->group_count += parameter->sets_group_size;
    if (numeric && magnitude(highest, lowest) > magnitude(lowest, lowest))
        add_numbers(encoding, index, parameter, lowest, highest);
    else if (parameter->value_count > 1)
        add_categories(encoding, index, parameter, parameter->role == SWT_PARAMETER_DEVICE_FLAG ? 0.05 : 0.3);
}

SwtEncoding *swt_encoding_new(const SwtSpace *space, bool on_processor)
{
    SwtEncoding *encoding = g_new0(SwtEncoding, 1);
    encoding->width = swt_space_parameter_count(space);
    encoding->features = g_array_new(false, false, sizeof(SwtFeature));
    encoding->columns = g_array_new(false, false, sizeof(Column));
    encoding->shares = g_new0(Share *, encoding->width);
    for (size_t i = 0; i < encoding->width; i++)
        add_parameter(encoding, i, &swt_space_parameters(space)[i]);
    float on_gpu = on_processor ? 0 : 1;
    const SwtFeature whole[WHOLE_COUNT] = {
        [GROUP_SIZE] = {.weight = 0.5},
        [WORK] = {.weight = 0.5},
        [PART_WARP] = {.weight = 0.05},
        [GROUP_MISFIT] = {true, 0.1, on_gpu * 0.5},
        [PART_WARP_TREND] = {true, 0.1, on_gpu * 0.3},
        [IRREGULAR] = {true, 0.1, 0.3},
        [NARROW] = {true, 0.1, on_gpu * 0},
        [WORK_TREND] = {true, 0.1, 0},
        [WORK_SQUARE] = {true, 0.1, 0},
    };
    g_array_append_vals(encoding->features, whole, WHOLE_COUNT);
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
    Share sum = {0};
    guint32 group_size = 1;
    for (size_t i = 0; i < encoding->width; i++) {
        const Share *share = &encoding->shares[i][config[i]];
        group_size *= (guint32)share->group_size;
        sum.group_log += share->group_log;
        sum.work_log += share->work_log;
        sum.irregular += share->irregular;
        sum.first_log += share->first_log;
    }
    float *whole = features + encoding->columns->len;
    bool grouped = encoding->group_count > 0;
    float misfit = MIN(fabsf(sum.group_log - (float)7.5), 4) / 2;
    whole[GROUP_SIZE] = sum.group_log / 5;
    whole[WORK] = encoding->work_range > 0 ? sum.work_log / encoding->work_range : 0;
    whole[PART_WARP] = whole[PART_WARP_TREND] = grouped && group_size % WARP != 0;
    whole[GROUP_MISFIT] = grouped ? misfit * misfit : 0;
    whole[IRREGULAR] = sum.irregular;
    whole[NARROW] = grouped ? MAX(5 - sum.first_log, 0) / 3 : 0;
    whole[WORK_TREND] = 2 * whole[WORK] - 1;
    whole[WORK_SQUARE] = whole[WORK_TREND] * whole[WORK_TREND];
}
