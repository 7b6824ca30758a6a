/* The one list of features. docs/features.md describes each. */
#pragma once

#include "base/json.h"

/* Rises whenever a feature's meaning changes. Stored features of another version are not read. */
#define SWT_FEATURES_VERSION 1

// clang-format off
/* Each is two features: NAME in the code, and executed_NAME by one work-item. */
#define SWT_COUNTS(X) \
    X(instructions) X(integer_operations) X(integer_divisions) X(float_operations) X(float_divisions) \
    X(double_operations) X(vector_operations) X(flops) X(math_calls) X(conversions) X(comparisons) \
    X(global_loads) X(global_stores) X(local_loads) X(local_stores) X(constant_loads) X(private_loads) \
    X(private_stores) X(image_reads) X(image_writes) X(global_bytes) \
    X(uniform_accesses) X(unit_stride_accesses) X(strided_accesses) X(indirect_accesses) X(sequential_accesses) \
    X(y_uniform_accesses) X(conflicting_accesses) X(x_step_bytes) X(y_step_bytes) X(z_step_bytes) X(loop_step_bytes) \
    X(x_step_bits) X(y_step_bits) X(z_step_bits) \
    X(branches) X(divergent_branches) X(barriers) X(atomics) X(other_calls)

/* These add up over kernels, as the counts do. */
#define SWT_TOTALS(X) X(kernels) X(loops) X(constant_loops) X(data_dependent_loops)

/* Of several kernels, the largest counts. */
#define SWT_PEAKS(X) X(loop_depth) X(max_trip_count) X(dimensions) X(local_array_bytes) X(private_array_bytes) \
    X(work_imbalance)

/* Each is 0 or 1, and makes depends_on_group_shape 1. */
#define SWT_SHAPE_REASONS(X) \
    X(uses_group_geometry) X(uses_local_memory) X(synchronises) X(requires_group_size) X(has_opaque_code) \
    X(has_device_conditions) X(may_race)

#define SWT_DYNAMIC_FEATURES(X) \
    X(time_ms) X(work_items) X(group_size) X(buffer_bytes) X(bandwidth_gb_s) X(gflops) \
    X(smaller_group_size_ratio) X(smaller_group_time_ratio) X(larger_group_size_ratio) X(larger_group_time_ratio) \
    X(group_size_exponent) X(registers) X(spill_bytes) X(private_memory_bytes) X(local_memory_bytes) \
    X(kernel_group_size_limit) X(preferred_group_multiple)

#define SWT_DEVICE_FEATURES(X) \
    X(is_processor) X(is_nvidia) X(nvidia_major) X(has_double) X(compute_units) X(max_group_size) X(max_local_memory_bytes) \
    X(global_memory_bytes) X(max_buffer_bytes) X(cache_bytes)

#define SWT_FEATURE_ID(name) SWT_FEATURE_##name,
#define SWT_EXECUTED_ID(name) SWT_FEATURE_executed_##name,
typedef enum {
    SWT_COUNTS(SWT_FEATURE_ID)
    SWT_COUNTS(SWT_EXECUTED_ID)
    SWT_TOTALS(SWT_FEATURE_ID)
    SWT_PEAKS(SWT_FEATURE_ID)
    SWT_SHAPE_REASONS(SWT_FEATURE_ID)
    SWT_FEATURE_depends_on_group_shape,
    SWT_DYNAMIC_FEATURES(SWT_FEATURE_ID)
    SWT_DEVICE_FEATURES(SWT_FEATURE_ID)
    SWT_FEATURE_COUNT,

    SWT_FIRST_EXECUTED = SWT_FEATURE_executed_instructions,
    SWT_FIRST_TOTAL = SWT_FEATURE_kernels,
    SWT_FIRST_PEAK = SWT_FEATURE_loop_depth,
    SWT_FIRST_SHAPE_REASON = SWT_FEATURE_uses_group_geometry,
} SwtFeatureId;
// clang-format on

extern const char *const swt_feature_names[SWT_FEATURE_COUNT];

/* An input's features have the names that its problem or workload gives them, and so are not in the list. */
typedef enum { SWT_KIND_STATIC, SWT_KIND_DYNAMIC, SWT_KIND_DEVICE, SWT_KIND_COUNT } SwtFeatureKind;

extern const char *const swt_feature_kind_names[SWT_KIND_COUNT];

/* What is not known is NAN. */
typedef struct {
    double values[SWT_FEATURE_COUNT];
} SwtFeatures;

SwtFeatures swt_features_unknown(void);

/* An object of the known features of a kind, in the list's order. */
cJSON *swt_features_json(const SwtFeatures *features, SwtFeatureKind kind);

/* Whether the same ones of a kind are known, and stored alike. */
bool swt_features_agree(const SwtFeatures *left, const SwtFeatures *right, SwtFeatureKind kind);

/* Sets the features that an object names. */
void swt_features_read(SwtFeatures *features, const cJSON *object);

/* Adds the static features of one more kernel to `total`. */
void swt_features_add_kernel(SwtFeatures *total, const SwtFeatures *kernel);
