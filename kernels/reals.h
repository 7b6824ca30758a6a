/* For workloads that compute in single or double precision, as the user chooses. */
#pragma once

#include "swarmtune/workload.h"

#include <glib.h>

/* The size of a real. Fails where the device lacks the precision. */
static inline size_t swt_real_bytes(SwtHost *host, bool is_double)
{
    if (is_double && !host->integer(host, "device_has_double"))
        host->fail(host, SWT_FAULT_INPUT, "this device has no double precision");
    return is_double ? sizeof(double) : sizeof(float);
}

static inline void swt_real_put(void *reals, size_t bytes, size_t index, double value)
{
    float single = (float)value;
    if (bytes == sizeof value)
        memcpy((char *)reals + index * bytes, &value, sizeof value);
    else
        memcpy((char *)reals + index * bytes, &single, sizeof single);
}

static inline double swt_real_get(const void *reals, size_t bytes, size_t index)
{
    double value = 0;
    float single = 0;
    memcpy(bytes == sizeof value ? (void *)&value : &single, (const char *)reals + index * bytes, bytes);
    return bytes == sizeof value ? value : single;
}
