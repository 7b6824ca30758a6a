#include "worker/checker.h"

#include <math.h>

static const char checker_source[] = {
#include "src/worker/checker.cl.inc"
};

enum { DIFFER, COMPARE, PERTURB, RESPOND, FILL_SCALES, KERNEL_COUNT };
static const char *const kernel_names[] = {"differ", "compare", "perturb", "respond", "fill_scales"};

/* NVIDIA reports the sum of its first-level caches, which is far below the size of its second level. */
#define MIN_FLUSH_BYTES ((size_t)256 << 20)

typedef struct {
    cl_uint first_mismatch;
    cl_float error;
    cl_uint checksum;
} Finding;

/* The kernels' `real`. */
typedef union {
    cl_float narrow;
    cl_double wide;
} Real;

typedef struct {
    size_t size;
    const void *value;
} Argument;

#define BY_VALUE(value)         \
    {                           \
        sizeof(value), &(value) \
    }
#define RUN(checker, kernel, error, ...) run(checker, kernel, (const Argument[]){__VA_ARGS__, {0}}, error)

struct SwtChecker {
    const SwtDevice *device;
    cl_kernel kernels[KERNEL_COUNT];
    size_t items;
    size_t real_bytes;
    cl_mem finding, sums, flush;
};

SwtChecker *swt_checker_new(const SwtDevice *device, SwtPrograms *programs, GError **error)
{
    const SwtDeviceInfo *info = &device->info;
    g_autofree char *options =
        g_strconcat("-w", info->is_processor ? " -DCONTIGUOUS" : "", info->has_double ? " -DWIDE" : "", NULL);
    cl_program program = swt_programs_obtain(programs, checker_source, options, NULL, error);
    if (!program)
        return NULL;
    g_autofree SwtChecker *checker = g_new0(SwtChecker, 1);
    checker->device = device;
    checker->items = (size_t)info->compute_units * (info->is_processor ? 8 : 2048);
    checker->real_bytes = info->has_double ? sizeof(cl_double) : sizeof(cl_float);
    for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        cl_int status = CL_SUCCESS;
        checker->kernels[kernel] = clCreateKernel(program, kernel_names[kernel], &status);
        if (!swt_opencl_succeeded(status, "clCreateKernel", error))
            return NULL;
    }
    checker->finding = swt_device_buffer(device, sizeof(Finding), error);
    checker->sums =
        checker->finding ? swt_device_buffer(device, checker->items * checker->real_bytes, error) : NULL;
    return checker->sums ? g_steal_pointer(&checker) : NULL;
}

static bool run(const SwtChecker *checker, size_t kernel, const Argument *arguments, GError **error)
{
    for (cl_uint index = 0; arguments[index].size; index++)
        if (!SWT_OPENCL(error, clSetKernelArg, checker->kernels[kernel], index, arguments[index].size,
                        arguments[index].value))
            return false;
    const size_t alone = 1;
    return SWT_OPENCL(error, clEnqueueNDRangeKernel, checker->device->queue, checker->kernels[kernel], 1,
                      NULL, &checker->items, checker->device->info.is_processor ? &alone : NULL, 0, NULL,
                      NULL);
}

static bool clear_finding(const SwtChecker *checker, GError **error)
{
    static const Finding nothing = {.first_mismatch = CL_UINT_MAX};
    return SWT_OPENCL(error, clEnqueueWriteBuffer, checker->device->queue, checker->finding, CL_FALSE, 0,
                      sizeof nothing, &nothing, 0, NULL, NULL);
}

static bool differ(const SwtChecker *checker, cl_mem left, cl_mem right, Finding *finding, GError **error)
{
    cl_ulong count = swt_buffer_bytes(left) / sizeof(cl_uint4);
    return clear_finding(checker, error) &&
           RUN(checker, DIFFER, error, BY_VALUE(checker->finding), BY_VALUE(left), BY_VALUE(right),
               BY_VALUE(count)) &&
           swt_device_read(checker->device, checker->finding, 0, sizeof *finding, finding, error);
}

bool swt_checker_identical(SwtChecker *checker, cl_mem left, cl_mem right, bool *identical, GError **error)
{
    Finding finding = {0};
    bool done = differ(checker, left, right, &finding, error);
    *identical = finding.first_mismatch == CL_UINT_MAX;
    return done;
}

bool swt_checker_checksum(SwtChecker *checker, cl_mem buffer, cl_uint *checksum, GError **error)
{
    Finding finding = {0};
    bool done = differ(checker, buffer, buffer, &finding, error);
    *checksum = finding.checksum;
    return done;
}

static Real make_real(const SwtChecker *checker, double number)
{
    return checker->device->info.has_double ? (Real){.wide = number} : (Real){.narrow = (float)number};
}

static bool add_sums(const SwtChecker *checker, double *total, GError **error)
{
    g_autofree void *sums = g_malloc_n(checker->items, checker->real_bytes);
    if (!swt_device_read(checker->device, checker->sums, 0, checker->items * checker->real_bytes, sums,
                         error))
        return false;
    for (size_t item = 0; item < checker->items; item++)
        *total += checker->device->info.has_double ? ((cl_double *)sums)[item] : ((cl_float *)sums)[item];
    return true;
}

bool swt_checker_compare(SwtChecker *checker, cl_mem actual, cl_mem expected, SwtSpan span, cl_mem scales,
                         const SwtTolerance *tolerance, SwtComparisonResult *result, GError **error)
{
    cl_uint is_scaled = tolerance->comparison == SWT_COMPARE_SCALED, allow_nan = tolerance->allow_nan;
    cl_mem sums = tolerance->comparison == SWT_COMPARE_SUMMED ? checker->sums : NULL;
    Real absolute = make_real(checker, tolerance->absolute),
         relative = make_real(checker, tolerance->relative);
    if (tolerance->comparison == SWT_COMPARE_IDENTICAL)
        span.kind = SWT_NUMBER_UNSIGNED;
    Finding finding = {0};
    *result = (SwtComparisonResult){0};
    if (!clear_finding(checker, error) ||
        !RUN(checker, COMPARE, error, BY_VALUE(checker->finding), BY_VALUE(actual), BY_VALUE(expected),
             BY_VALUE(span), BY_VALUE(scales), BY_VALUE(sums), {checker->real_bytes, &absolute},
             {checker->real_bytes, &relative}, BY_VALUE(is_scaled), BY_VALUE(allow_nan)) ||
        !swt_device_read(checker->device, checker->finding, 0, sizeof finding, &finding, error) ||
        (sums && !add_sums(checker, &result->sum, error)))
        return false;
    result->first_mismatch = finding.first_mismatch == CL_UINT_MAX ? SIZE_MAX : finding.first_mismatch;
    result->passes = result->first_mismatch == SIZE_MAX && (!sums || result->sum <= tolerance->absolute);
    result->error = finding.error;
    return true;
}

static cl_mem zeros(const SwtChecker *checker, size_t bytes, GError **error)
{
    cl_mem buffer = swt_device_buffer(checker->device, bytes, error);
    return buffer && swt_device_fill(checker->device, buffer, 0, bytes, 0, error) ? buffer : NULL;
}

cl_mem swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error)
{
    return zeros(checker, span.count * checker->real_bytes, error);
}

bool swt_checker_perturb(SwtChecker *checker, cl_mem buffer, SwtSpan span, cl_uint seed, GError **error)
{
    return RUN(checker, PERTURB, error, BY_VALUE(buffer), BY_VALUE(span), BY_VALUE(seed));
}

bool swt_checker_respond(SwtChecker *checker, cl_mem scales, cl_mem actual, cl_mem expected, SwtSpan span,
                         GError **error)
{
    return RUN(checker, RESPOND, error, BY_VALUE(scales), BY_VALUE(actual), BY_VALUE(expected),
               BY_VALUE(span));
}

bool swt_checker_fill_scales(SwtChecker *checker, cl_mem scales, cl_mem expected, SwtSpan span,
                             GError **error)
{
    return RUN(checker, FILL_SCALES, error, BY_VALUE(scales), BY_VALUE(expected), BY_VALUE(span));
}

bool swt_checker_flush_caches(SwtChecker *checker, GError **error)
{
    const SwtDeviceInfo *info = &checker->device->info;
    size_t bytes = MIN(MAX(2 * info->cache_bytes, MIN_FLUSH_BYTES), info->max_buffer_bytes);
    if (!checker->flush)
        checker->flush = zeros(checker, bytes / sizeof(cl_uint4) * sizeof(cl_uint4), error);
    cl_uint checksum = 0;
    return checker->flush && swt_checker_checksum(checker, checker->flush, &checksum, error);
}
