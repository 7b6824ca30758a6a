#include "backend/checker.h"

#include <math.h>

static const char checker_source[] = {
#include "src/backend/checker.cl.inc"
};

enum { DIFFER, COMPARE, PERTURB, VARY, RESPOND, FILL_SCALES, KERNEL_COUNT };
static const char *const kernel_names[] = {"differ", "compare", "perturb", "vary", "respond", "fill_scales"};

/* NVIDIA reports the sum of its first-level caches, which is far below the size of its second level. */
#define MIN_FLUSH_BYTES ((size_t)256 << 20)

/* llvmpipe ends an item's loops after 65,535 rounds in all. Sorting a block takes up to 2,300. */
enum { ROUNDS_AN_ITEM = 1 << 15, BLOCK = 64, BLOCKS_AN_ITEM = 16 };

typedef struct {
    uint32_t first_mismatch, first_written_mismatch, first_missed, moved, missed;
    float error;
    uint32_t checksum, seen;
} Finding;

typedef struct {
    uint32_t is_scaled, allows_nan, judges_change;
} Rules;

/* The kernels' `real`. */
typedef union {
    float narrow;
    double wide;
} Real;

#define BY_VALUE(value)         \
    {                           \
        sizeof(value), &(value) \
    }
#define BY_HANDLE(memory)                      \
    {                                          \
        sizeof(void *), &(void *)              \
        {                                      \
            (memory) ? (memory)->handle : NULL \
        }                                      \
    }
#define RUN(checker, kernel, count, found, error, ...)                                                     \
    run(checker, kernel, count, (const SwtLaunchValue[]){BY_HANDLE((checker)->finding), __VA_ARGS__, {0}}, \
        found, error)

struct SwtChecker {
    const SwtDevice *device;
    SwtPrograms *programs;
    GThread *builder;
    void *kernels[KERNEL_COUNT];
    size_t least_items;
    size_t real_bytes;
    SwtDeviceMemory *finding, *sums, *flush;
};

SwtDeviceMemory *swt_checker_buffer(const SwtChecker *checker, size_t bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    SwtDeviceMemory *buffer = swt_device_allocate(checker->device, bytes, &cause);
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

/* On a GPU, each kernel adds to the build that the first trial waits for. A processor compiles at a launch.
 */
static bool share_program(const SwtChecker *checker, size_t kernel, size_t other)
{
    return checker->device->info.is_processor || (kernel <= COMPARE) == (other <= COMPARE);
}

static void *obtain_program(const SwtChecker *checker, size_t kernel, GError **error)
{
    const SwtDevice *device = checker->device;
    g_autofree char *options = g_strconcat("-w", device->info.is_processor ? " -DCONTIGUOUS" : "",
                                           device->info.has_double ? " -DWIDE" : "",
                                           share_program(checker, kernel, COMPARE) ? " -DCOMPARING" : "",
                                           share_program(checker, kernel, PERTURB) ? " -DPROBING" : "", NULL);
    g_autofree char *source = g_strconcat(device->backend->checker_prelude ?: "", checker_source, NULL);
    return swt_programs_obtain(checker->programs, (SwtProgramText){source, options, NULL}, NULL, error);
}

static gpointer build_ahead(gpointer checker)
{
    return obtain_program(checker, COMPARE, NULL);
}

static bool load(SwtChecker *checker, size_t wanted, GError **error)
{
    if (checker->builder)
        g_thread_join(g_steal_pointer(&checker->builder));
    g_autoptr(GError) cause = NULL;
    void *program = checker->kernels[wanted] ? NULL : obtain_program(checker, wanted, &cause);
    for (size_t kernel = 0; program && !cause && kernel < KERNEL_COUNT; kernel++)
        if (share_program(checker, kernel, wanted))
            checker->kernels[kernel] = checker->device->backend->create_kernel(checker->device, program,
                                                                               kernel_names[kernel], &cause);
    return !cause || swt_fail(error, SWT_ERROR_MACHINE, "%s", cause->message);
}

bool swt_checker_load(SwtChecker *checker, bool is_whole, GError **error)
{
    return load(checker, COMPARE, error) && (!is_whole || load(checker, PERTURB, error));
}

SwtChecker *swt_checker_new(const SwtDevice *device, SwtPrograms *programs, GError **error)
{
    const SwtDeviceInfo *info = &device->info;
    g_autofree SwtChecker *checker = g_new(SwtChecker, 1);
    *checker = (SwtChecker){device, programs,
                            .least_items = (size_t)info->compute_units * (info->is_processor ? 8 : 2048),
                            .real_bytes = info->has_double ? sizeof(double) : sizeof(float)};
    checker->builder = g_thread_new("checker", build_ahead, checker);
    size_t sums_bytes = items_for(checker, COMPARE, UINT32_MAX) * checker->real_bytes;
    checker->finding = swt_checker_buffer(checker, sizeof(Finding), error);
    checker->sums = checker->finding ? swt_checker_buffer(checker, sums_bytes, error) : NULL;
    if (!checker->sums)
        g_thread_join(checker->builder);
    return checker->sums ? g_steal_pointer(&checker) : NULL;
}

/* Runs a kernel whose FOR_EACH has `count` rounds. */
static bool run(SwtChecker *checker, size_t kernel, size_t count, const SwtLaunchValue *arguments,
                Finding *finding, GError **error)
{
    static const Finding nothing = {
        .first_mismatch = UINT32_MAX, .first_written_mismatch = UINT32_MAX, .first_missed = UINT32_MAX};
    const SwtDevice *device = checker->device;
    SwtLaunch sizes = {
        .dimensions = 1, .global = {items_for(checker, kernel, count)}, .local = {device->info.is_processor}};
    return load(checker, kernel, error) &&
           swt_device_fill(device, checker->finding, 0, sizeof nothing, &nothing, sizeof nothing, error) &&
           device->backend->launch(device, checker->kernels[kernel], &sizes, arguments, NULL, error) &&
           swt_device_read(device, checker->finding, 0, sizeof *finding, finding, error) &&
           (finding->seen == (uint32_t)count ||
            swt_fail(error, SWT_ERROR_MACHINE,
                     "%s went through %u of %zu elements in a check, so it cannot verify results",
                     device->info.name, finding->seen, count));
}

static bool differ(SwtChecker *checker, SwtDeviceMemory *left, SwtDeviceMemory *right, Finding *finding,
                   GError **error)
{
    uint64_t count = left->bytes / SWT_CHECKER_GRAIN;
    return RUN(checker, DIFFER, count, finding, error, BY_HANDLE(left), BY_HANDLE(right), BY_VALUE(count));
}

bool swt_checker_identical(SwtChecker *checker, SwtDeviceMemory *left, SwtDeviceMemory *right,
                           bool *identical, GError **error)
{
    Finding finding = {0};
    bool done = differ(checker, left, right, &finding, error);
    *identical = finding.first_mismatch == UINT32_MAX;
    return done;
}

bool swt_checker_checksum(SwtChecker *checker, SwtDeviceMemory *buffer, uint32_t *checksum, GError **error)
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
        *total += checker->device->info.has_double ? ((double *)sums)[item] : ((float *)sums)[item];
    return true;
}

/* Rounding makes a few of the smallest steps miss; work that was skipped makes many miss. */
static uint32_t first_at_fault(const Finding *finding)
{
    if (finding->first_written_mismatch != UINT32_MAX)
        return finding->first_written_mismatch;
    return finding->missed > 4 + finding->moved / 8 ? finding->first_missed : finding->first_mismatch;
}

bool swt_checker_compare(SwtChecker *checker, SwtDeviceMemory *actual, SwtSpan span, SwtPattern pattern,
                         SwtComparisonResult *result, GError **error)
{
    const SwtTolerance *tolerance = &pattern.tolerance;
    Rules rules = {tolerance->comparison == SWT_COMPARE_SCALED, tolerance->allow_nan, pattern.judges_change};
    SwtDeviceMemory *sums = tolerance->comparison == SWT_COMPARE_SUMMED ? checker->sums : NULL;
    Real absolute = make_real(checker, tolerance->absolute),
         relative = make_real(checker, tolerance->relative);
    if (tolerance->comparison == SWT_COMPARE_IDENTICAL)
        span.kind = SWT_NUMBER_UNSIGNED;
    Finding finding = {0};
    *result = (SwtComparisonResult){0};
    if (!RUN(checker, COMPARE, span.count, &finding, error, BY_HANDLE(actual), BY_HANDLE(pattern.contents),
             BY_HANDLE(pattern.start), BY_VALUE(span), BY_HANDLE(pattern.value_scales),
             BY_HANDLE(pattern.change_scales), BY_HANDLE(sums), {checker->real_bytes, &absolute},
             {checker->real_bytes, &relative}, BY_VALUE(rules)) ||
        (sums && !add_sums(checker, items_for(checker, COMPARE, span.count), &result->sum, error)))
        return false;
    uint32_t first = first_at_fault(&finding);
    result->first_mismatch = first == UINT32_MAX ? SIZE_MAX : first;
    result->passes = first == UINT32_MAX && (!sums || result->sum <= tolerance->absolute);
    result->only_fills_gaps =
        first != UINT32_MAX && first != finding.first_written_mismatch && first != finding.first_missed;
    result->error = finding.error;
    return true;
}

static SwtDeviceMemory *zeros(const SwtChecker *checker, size_t bytes, GError **error)
{
    SwtDeviceMemory *buffer = swt_checker_buffer(checker, bytes, error);
    return buffer && swt_device_fill(checker->device, buffer, 0, bytes, "", 1, error) ? buffer : NULL;
}

SwtDeviceMemory *swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error)
{
    return zeros(checker, span.count * sizeof(uint16_t), error);
}

bool swt_checker_perturb(SwtChecker *checker, SwtDeviceMemory *buffer, SwtSpan span, uint32_t seed,
                         GError **error)
{
    return RUN(checker, PERTURB, span.count, &(Finding){0}, error, BY_HANDLE(buffer), BY_VALUE(span),
               BY_VALUE(seed));
}

bool swt_checker_vary(SwtChecker *checker, SwtDeviceMemory *buffer, SwtSpan span, SwtRealChange change,
                      GError **error)
{
    return RUN(checker, VARY, span.count, &(Finding){0}, error, BY_HANDLE(buffer), BY_VALUE(span),
               BY_VALUE(change));
}

bool swt_checker_respond(SwtChecker *checker, SwtDeviceMemory *scales, SwtDeviceMemory *actual,
                         SwtDeviceMemory *centre, SwtDeviceMemory *start, SwtSpan span, uint32_t seed,
                         GError **error)
{
    return RUN(checker, RESPOND, span.count, &(Finding){0}, error, BY_HANDLE(scales), BY_HANDLE(actual),
               BY_HANDLE(centre), BY_HANDLE(start), BY_VALUE(span), BY_VALUE(seed));
}

bool swt_checker_fill_scales(SwtChecker *checker, SwtDeviceMemory *scales, SwtDeviceMemory *expected,
                             SwtDeviceMemory *start, SwtSpan span, GError **error)
{
    return RUN(checker, FILL_SCALES, ((size_t)span.count + BLOCK - 1) / BLOCK, &(Finding){0}, error,
               BY_HANDLE(scales), BY_HANDLE(expected), BY_HANDLE(start), BY_VALUE(span));
}

bool swt_checker_flush_caches(SwtChecker *checker, GError **error)
{
    const SwtDeviceInfo *info = &checker->device->info;
    size_t bytes = MIN(MAX(2 * info->cache_bytes, MIN_FLUSH_BYTES), info->max_buffer_bytes);
    if (!checker->flush)
        checker->flush = zeros(checker, bytes / SWT_CHECKER_GRAIN * SWT_CHECKER_GRAIN, error);
    uint32_t checksum = 0;
    return checker->flush && swt_checker_checksum(checker, checker->flush, &checksum, error);
}
