#include "measure/worker/checker.h"

#include <math.h>

static const char checker_source[] = {
#include "src/measure/worker/checker.cl.inc"
};

enum { DIFFER, COMPARE, PERTURB, RESPOND, FILL_SCALES, KERNEL_COUNT };
static const char *const kernel_names[] = {"differ", "compare", "perturb", "respond", "fill_scales"};

/* NVIDIA reports the sum of its first-level caches, which is far below the size of its second level. */
#define MIN_FLUSH_BYTES ((size_t)256 << 20)

/* llvmpipe ends an item's loops after 65,535 rounds in all. Sorting a block takes up to 2,300. */
enum { ROUNDS_AN_ITEM = 1 << 15, BLOCK = 64, BLOCKS_AN_ITEM = 16 };

typedef struct {
    cl_uint first_mismatch, first_written_mismatch, first_missed, moved, missed;
    cl_float error;
    cl_uint checksum, seen;
} Finding;

typedef struct {
    cl_uint is_scaled, allows_nan, judges_change;
} Rules;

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
#define RUN(checker, kernel, count, found, error, ...)                                                     \
    run(checker, kernel, count, (const Argument[]){BY_VALUE((checker)->finding), __VA_ARGS__, {0}}, found, \
        error)

struct SwtChecker {
    const SwtDevice *device;
    cl_kernel kernels[KERNEL_COUNT];
    size_t least_items;
    size_t real_bytes;
    cl_mem finding, sums, flush;
};

cl_mem swt_checker_buffer(const SwtChecker *checker, size_t bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    cl_mem buffer = swt_device_buffer(checker->device, bytes, &cause);
    if (!buffer)
        g_set_error(error, SWT_ERROR, SWT_ERROR_MACHINE,
                    "%s has no room for %zu more bytes to verify with: %s", checker->device->info.name, bytes,
                    cause->message);
    return buffer;
}

static size_t items_for(const SwtChecker *checker, size_t kernel, size_t count)
{
    size_t share = kernel == FILL_SCALES ? BLOCKS_AN_ITEM : ROUNDS_AN_ITEM;
    return (count / share / checker->least_items + 1) * checker->least_items;
}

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
    checker->least_items = (size_t)info->compute_units * (info->is_processor ? 8 : 2048);
    checker->real_bytes = info->has_double ? sizeof(cl_double) : sizeof(cl_float);
    for (size_t kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        cl_int status = CL_SUCCESS;
        checker->kernels[kernel] = clCreateKernel(program, kernel_names[kernel], &status);
        if (!swt_opencl_succeeded(status, "clCreateKernel", error))
            return NULL;
    }
    size_t sums_bytes = items_for(checker, COMPARE, CL_UINT_MAX) * checker->real_bytes;
    checker->finding = swt_checker_buffer(checker, sizeof(Finding), error);
    checker->sums = checker->finding ? swt_checker_buffer(checker, sums_bytes, error) : NULL;
    return checker->sums ? g_steal_pointer(&checker) : NULL;
}

/* Runs a kernel whose FOR_EACH has `count` rounds. */
static bool run(const SwtChecker *checker, size_t kernel, size_t count, const Argument *arguments,
                Finding *finding, GError **error)
{
    static const Finding nothing = {
        .first_mismatch = CL_UINT_MAX, .first_written_mismatch = CL_UINT_MAX, .first_missed = CL_UINT_MAX};
    const SwtDevice *device = checker->device;
    for (cl_uint index = 0; arguments[index].size; index++)
        if (!SWT_OPENCL(error, clSetKernelArg, checker->kernels[kernel], index, arguments[index].size,
                        arguments[index].value))
            return false;
    const size_t alone = 1, items = items_for(checker, kernel, count);
    return SWT_OPENCL(error, clEnqueueWriteBuffer, device->queue, checker->finding, CL_FALSE, 0,
                      sizeof nothing, &nothing, 0, NULL, NULL) &&
           SWT_OPENCL(error, clEnqueueNDRangeKernel, device->queue, checker->kernels[kernel], 1, NULL, &items,
                      device->info.is_processor ? &alone : NULL, 0, NULL, NULL) &&
           swt_device_read(device, checker->finding, 0, sizeof *finding, finding, error) &&
           (finding->seen == (cl_uint)count ||
            swt_fail(error, SWT_ERROR_MACHINE,
                     "%s went through %u of %zu elements in a check, so it cannot verify results",
                     device->info.name, finding->seen, count));
}

static bool differ(const SwtChecker *checker, cl_mem left, cl_mem right, Finding *finding, GError **error)
{
    cl_ulong count = swt_buffer_bytes(left) / sizeof(cl_uint4);
    return RUN(checker, DIFFER, count, finding, error, BY_VALUE(left), BY_VALUE(right), BY_VALUE(count));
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

static bool add_sums(const SwtChecker *checker, size_t items, double *total, GError **error)
{
    g_autofree void *sums = g_malloc_n(items, checker->real_bytes);
    if (!swt_device_read(checker->device, checker->sums, 0, items * checker->real_bytes, sums, error))
        return false;
    for (size_t item = 0; item < items; item++)
        *total += checker->device->info.has_double ? ((cl_double *)sums)[item] : ((cl_float *)sums)[item];
    return true;
}

/* Rounding makes a few of the smallest steps miss; work that was skipped makes many miss. */
static cl_uint first_at_fault(const Finding *finding)
{
    if (finding->first_written_mismatch != CL_UINT_MAX)
        return finding->first_written_mismatch;
    return finding->missed > 4 + finding->moved / 8 ? finding->first_missed : finding->first_mismatch;
}

bool swt_checker_compare(SwtChecker *checker, cl_mem actual, SwtSpan span, SwtPattern pattern,
                         SwtComparisonResult *result, GError **error)
{
    const SwtTolerance *tolerance = &pattern.tolerance;
    Rules rules = {tolerance->comparison == SWT_COMPARE_SCALED, tolerance->allow_nan, pattern.judges_change};
    cl_mem sums = tolerance->comparison == SWT_COMPARE_SUMMED ? checker->sums : NULL;
    Real absolute = make_real(checker, tolerance->absolute),
         relative = make_real(checker, tolerance->relative);
    if (tolerance->comparison == SWT_COMPARE_IDENTICAL)
        span.kind = SWT_NUMBER_UNSIGNED;
    Finding finding = {0};
    *result = (SwtComparisonResult){0};
    if (!RUN(checker, COMPARE, span.count, &finding, error, BY_VALUE(actual), BY_VALUE(pattern.contents),
             BY_VALUE(pattern.start), BY_VALUE(span), BY_VALUE(pattern.value_scales),
             BY_VALUE(pattern.change_scales), BY_VALUE(sums), {checker->real_bytes, &absolute},
             {checker->real_bytes, &relative}, BY_VALUE(rules)) ||
        (sums && !add_sums(checker, items_for(checker, COMPARE, span.count), &result->sum, error)))
        return false;
    cl_uint first = first_at_fault(&finding);
    result->first_mismatch = first == CL_UINT_MAX ? SIZE_MAX : first;
    result->passes = first == CL_UINT_MAX && (!sums || result->sum <= tolerance->absolute);
    result->only_fills_gaps =
        first != CL_UINT_MAX && first != finding.first_written_mismatch && first != finding.first_missed;
    result->error = finding.error;
    return true;
}

static cl_mem zeros(const SwtChecker *checker, size_t bytes, GError **error)
{
    cl_mem buffer = swt_checker_buffer(checker, bytes, error);
    return buffer && swt_device_fill(checker->device, buffer, 0, bytes, 0, error) ? buffer : NULL;
}

cl_mem swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error)
{
    return zeros(checker, span.count * sizeof(cl_ushort), error);
}

bool swt_checker_perturb(SwtChecker *checker, cl_mem buffer, SwtSpan span, cl_uint seed, GError **error)
{
    return RUN(checker, PERTURB, span.count, &(Finding){0}, error, BY_VALUE(buffer), BY_VALUE(span),
               BY_VALUE(seed));
}

bool swt_checker_respond(SwtChecker *checker, cl_mem scales, cl_mem actual, cl_mem centre, cl_mem start,
                         SwtSpan span, cl_uint seed, GError **error)
{
    return RUN(checker, RESPOND, span.count, &(Finding){0}, error, BY_VALUE(scales), BY_VALUE(actual),
               BY_VALUE(centre), BY_VALUE(start), BY_VALUE(span), BY_VALUE(seed));
}

bool swt_checker_fill_scales(SwtChecker *checker, cl_mem scales, cl_mem expected, cl_mem start, SwtSpan span,
                             GError **error)
{
    return RUN(checker, FILL_SCALES, ((size_t)span.count + BLOCK - 1) / BLOCK, &(Finding){0}, error,
               BY_VALUE(scales), BY_VALUE(expected), BY_VALUE(start), BY_VALUE(span));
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
