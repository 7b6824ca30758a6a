#include "measure/worker/variety.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

/* A call of memcmp for each scalar would take most of the time. */
static bool is_same(const char *left, const char *right, size_t bytes)
{
    return (bytes == 4   ? memcmp(left, right, 4)
            : bytes == 8 ? memcmp(left, right, 8)
                         : memcmp(left, right, bytes)) == 0;
}

void swt_census_add(SwtCensus *census, SwtType type, const void *before, const void *after, size_t count)
{
    size_t bytes = type.scalar->bytes, element = swt_type_bytes(type);
    /* Halves are subnormal at sizes that data do have. */
    double least_normal = bytes == sizeof(float) ? FLT_MIN : DBL_MIN;
    double greatest = type.scalar->kind == SWT_NUMBER_REAL
                          ? NAN
                          : exp2(8 * (double)bytes - (type.scalar->kind == SWT_NUMBER_SIGNED)) - 1;
    g_autofree double *values = g_new(double, count);
    if (!swt_scalars_load(type.scalar, after, count, values)) /* some integers are too large to be exact */
        for (size_t index = 0; index < count; index++)
            values[index] = swt_scalar_load(type.scalar, (const char *)after + index * bytes);
    for (size_t index = 0; index < count; index++) {
        const char *old = (const char *)before + index * bytes, *now = (const char *)after + index * bytes;
        if (type.lanes < type.stored_lanes && index % type.stored_lanes >= type.lanes)
            continue;
        bool differs = index >= type.stored_lanes && !is_same(now, now - element, bytes);
        census->differences += differs;
        census->new_differences += differs && is_same(old, old - element, bytes);
        if (is_same(old, now, bytes))
            continue;
        double value = values[index];
        census->changed++;
        census->zero += value == 0;
        census->subnormal += value != 0 && fabs(value) < least_normal;
        census->not_finite += !isfinite(value);
        census->saturated += value == greatest;
        if (differs && !is_same(old - element, now - element, bytes)) {
            double neighbour = values[index - type.stored_lanes];
            census->changed_differences +=
                isfinite(value) && isfinite(neighbour) && (value != 0 || neighbour != 0);
        }
    }
}

SwtVariety swt_census_variety(const SwtCensus *census, SwtType type)
{
    if (census->changed == 0 || 4 * census->not_finite > census->changed)
        return SWT_VARIETY_NONE;
    bool is_one_result = census->changed <= type.lanes && census->zero < census->changed;
    bool is_mask = 2 * census->new_differences > census->changed && census->changed_differences == 0;
    if (is_mask ||
        ((census->changed_differences > 0 || is_one_result) && 2 * census->saturated <= census->changed))
        return SWT_VARIETY_VALUES;
    return census->differences > 0 ? SWT_VARIETY_POSITIONS : SWT_VARIETY_NONE;
}
