#include "measure/worker/variety.h"

#include <float.h>
#include <math.h>
#include <string.h>

void swt_census_add(SwtCensus *census, SwtType type, const void *before, const void *after, size_t count)
{
    size_t bytes = type.scalar->bytes, element = swt_type_bytes(type);
    /* Halves are subnormal at sizes that data do have. */
    double least_normal = bytes == sizeof(float) ? FLT_MIN : DBL_MIN;
    double greatest = type.scalar->kind == SWT_NUMBER_REAL
                          ? NAN
                          : exp2(8 * (double)bytes - (type.scalar->kind == SWT_NUMBER_SIGNED)) - 1;
    for (size_t index = 0; index < count; index++) {
        const char *old = (const char *)before + index * bytes, *now = (const char *)after + index * bytes;
        if (index % type.stored_lanes >= type.lanes)
            continue;
        bool differs = index >= type.stored_lanes && memcmp(now, now - element, bytes) != 0;
        census->differences += differs;
        census->new_differences += differs && memcmp(old, old - element, bytes) == 0;
        if (memcmp(old, now, bytes) == 0)
            continue;
        double value = swt_scalar_load(type.scalar, now);
        census->changed++;
        census->zero += value == 0;
        census->subnormal += value != 0 && fabs(value) < least_normal;
        census->not_finite += !isfinite(value);
        census->saturated += value == greatest;
        if (differs && memcmp(old - element, now - element, bytes) != 0) {
            double neighbour = swt_scalar_load(type.scalar, now - element);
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
