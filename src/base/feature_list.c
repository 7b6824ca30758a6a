#include "base/feature_list.h"

#include <math.h>

#define NAME(name) #name,
#define EXECUTED_NAME(name) "executed_" #name,
// clang-format off
const char *const swt_feature_names[] = {
    SWT_COUNTS(NAME)
    SWT_COUNTS(EXECUTED_NAME)
    SWT_TOTALS(NAME)
    SWT_PEAKS(NAME)
    SWT_SHAPE_REASONS(NAME)
    NAME(depends_on_group_shape)
    SWT_DYNAMIC_FEATURES(NAME)
    SWT_DEVICE_FEATURES(NAME)
};
// clang-format on

const char *const swt_feature_kind_names[] = {"static", "dynamic", "device"};

static const size_t kind_starts[SWT_KIND_COUNT + 1] = {0, SWT_FEATURE_time_ms, SWT_FEATURE_is_processor,
                                                       SWT_FEATURE_COUNT};

SwtFeatures swt_features_unknown(void)
{
    SwtFeatures features;
    for (size_t id = 0; id < SWT_FEATURE_COUNT; id++)
        features.values[id] = NAN;
    return features;
}

cJSON *swt_features_json(const SwtFeatures *features, SwtFeatureKind kind)
{
    cJSON *object = cJSON_CreateObject();
    for (size_t id = kind_starts[kind]; id < kind_starts[kind + 1]; id++)
        if (isfinite(features->values[id]))
            cJSON_AddNumberToObject(object, swt_feature_names[id], features->values[id]);
    return object;
}

bool swt_features_agree(const SwtFeatures *left, const SwtFeatures *right, SwtFeatureKind kind)
{
    g_autoptr(cJSON) first = swt_features_json(left, kind), second = swt_features_json(right, kind);
    return cJSON_Compare(first, second, true);
}

void swt_features_read(SwtFeatures *features, const cJSON *object)
{
    for (size_t id = 0; id < SWT_FEATURE_COUNT; id++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, swt_feature_names[id]);
        if (cJSON_IsNumber(item))
            features->values[id] = item->valuedouble;
    }
}

void swt_features_add_kernel(SwtFeatures *total, const SwtFeatures *kernel)
{
    for (size_t id = 0; id < kind_starts[SWT_KIND_DYNAMIC]; id++) {
        double *value = &total->values[id];
        bool adds_up = id < SWT_FIRST_PEAK && !isnan(*value);
        *value = adds_up ? *value + kernel->values[id] : fmax(*value, kernel->values[id]);
    }
}
