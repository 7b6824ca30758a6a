/* The host's side of the kernels in checker.cl. Each call fails unless the device went through every element.
 */
#pragma once

#include "backend/programs.h"

typedef struct SwtChecker SwtChecker;

/* Scalars in a buffer, from `offset` bytes on. */
typedef struct {
    uint64_t offset;
    uint32_t count, kind, bytes, has_padding;
} SwtSpan;

/* Its program is built in a thread, so nothing else may use `programs` before swt_checker_load. */
SwtChecker *swt_checker_new(const SwtDevice *device, SwtPrograms *programs, GError **error);

/* Waits for the kernels that compare. Those that change and probe data are built when they are first used, or
 * now with `is_whole`. */
bool swt_checker_load(SwtChecker *checker, bool is_whole, GError **error);

/* A buffer for verification's own use, or NULL. Lack of room is the machine's trouble. */
SwtDeviceMemory *swt_checker_buffer(const SwtChecker *checker, size_t bytes, GError **error);

/* These read whole buffers, whose size is a multiple of so many bytes. */
#define SWT_CHECKER_GRAIN ((size_t)16)
bool swt_checker_identical(SwtChecker *checker, SwtDeviceMemory *left, SwtDeviceMemory *right,
                           bool *identical, GError **error);
bool swt_checker_checksum(SwtChecker *checker, SwtDeviceMemory *buffer, uint32_t *checksum, GError **error);

/* What a buffer is compared with. All but `contents` and `tolerance` may be left out. */
typedef struct {
    SwtDeviceMemory *contents;
    SwtTolerance tolerance; /* `relative` must be a number */
    SwtDeviceMemory *start; /* what the buffer held before the launch */
    bool judges_change;     /* a small step from `start` is held to its own size */
    SwtDeviceMemory *value_scales, *change_scales;
} SwtPattern;

typedef struct {
    bool passes;
    bool only_fills_gaps;  /* it differs only where `contents` equal `start` */
    size_t first_mismatch; /* SIZE_MAX where no one element is at fault */
    double error;          /* the largest |difference| / size */
    double sum;            /* of |difference|, for SWT_COMPARE_SUMMED */
} SwtComparisonResult;

bool swt_checker_compare(SwtChecker *checker, SwtDeviceMemory *actual, SwtSpan span, SwtPattern pattern,
                         SwtComparisonResult *result, GError **error);

/* The scale of each expected element is found in three steps: make a buffer of zeros; respond to each output
 * of a run on perturbed inputs, where `centre` is the output for the seed 0; fill in the elements that never
 * responded. With a `start`, the scales are those of the change from it. */
SwtDeviceMemory *swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error);
bool swt_checker_perturb(SwtChecker *checker, SwtDeviceMemory *buffer, SwtSpan span, uint32_t seed,
                         GError **error);
bool swt_checker_respond(SwtChecker *checker, SwtDeviceMemory *scales, SwtDeviceMemory *actual,
                         SwtDeviceMemory *centre, SwtDeviceMemory *start, SwtSpan span, uint32_t seed,
                         GError **error);
bool swt_checker_fill_scales(SwtChecker *checker, SwtDeviceMemory *scales, SwtDeviceMemory *expected,
                             SwtDeviceMemory *start, SwtSpan span, GError **error);

typedef struct {
    uint32_t seed;
    uint32_t is_constant; /* the numbers become random, in the range of the constant */
    uint32_t is_signed;
    uint32_t stretches; /* no number is an index, so any may grow and change its sign */
    float factor;
} SwtRealChange;

/* Turns a buffer's reals into other data to verify on. */
bool swt_checker_vary(SwtChecker *checker, SwtDeviceMemory *buffer, SwtSpan span, SwtRealChange change,
                      GError **error);

/* Reads enough other memory to push the problem's data out of the device's caches. */
bool swt_checker_flush_caches(SwtChecker *checker, GError **error);
