/* The host's side of the kernels in checker.cl. Each call fails unless the device went through every element.
 */
#pragma once

#include "backend/opencl/programs.h"
#include "problem/problem.h"

typedef struct SwtChecker SwtChecker;

/* Scalars in a buffer, from `offset` bytes on. */
typedef struct {
    cl_ulong offset;
    cl_uint count, kind, bytes, has_padding;
} SwtSpan;

SwtChecker *swt_checker_new(const SwtDevice *device, SwtPrograms *programs, GError **error);

/* A buffer for verification's own use, or NULL. Lack of room is the machine's trouble. */
cl_mem swt_checker_buffer(const SwtChecker *checker, size_t bytes, GError **error);

/* These read whole buffers, whose size is a multiple of 16 bytes. */
bool swt_checker_identical(SwtChecker *checker, cl_mem left, cl_mem right, bool *identical, GError **error);
bool swt_checker_checksum(SwtChecker *checker, cl_mem buffer, cl_uint *checksum, GError **error);

/* What a buffer is compared with. All but `contents` and `tolerance` may be left out. */
typedef struct {
    cl_mem contents;
    SwtTolerance tolerance; /* `relative` must be a number */
    cl_mem start;           /* what the buffer held before the launch */
    bool judges_change;     /* a small step from `start` is held to its own size */
    cl_mem value_scales, change_scales;
} SwtPattern;

typedef struct {
    bool passes;
    bool only_fills_gaps;  /* it differs only where `contents` equal `start` */
    size_t first_mismatch; /* SIZE_MAX where no one element is at fault */
    double error;          /* the largest |difference| / size */
    double sum;            /* of |difference|, for SWT_COMPARE_SUMMED */
} SwtComparisonResult;

bool swt_checker_compare(SwtChecker *checker, cl_mem actual, SwtSpan span, SwtPattern pattern,
                         SwtComparisonResult *result, GError **error);

/* The scale of each expected element is found in three steps: make a buffer of zeros; respond to each output
 * of a run on perturbed inputs, where `centre` is the output for the seed 0; fill in the elements that never
 * responded. With a `start`, the scales are those of the change from it. */
cl_mem swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error);
bool swt_checker_perturb(SwtChecker *checker, cl_mem buffer, SwtSpan span, cl_uint seed, GError **error);
bool swt_checker_respond(SwtChecker *checker, cl_mem scales, cl_mem actual, cl_mem centre, cl_mem start,
                         SwtSpan span, cl_uint seed, GError **error);
bool swt_checker_fill_scales(SwtChecker *checker, cl_mem scales, cl_mem expected, cl_mem start, SwtSpan span,
                             GError **error);

/* Reads enough other memory to push the problem's data out of the device's caches. */
bool swt_checker_flush_caches(SwtChecker *checker, GError **error);
