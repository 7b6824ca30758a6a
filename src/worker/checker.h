/* The host's side of the kernels in checker.cl. */
#pragma once

#include "device/programs.h"
#include "problem/problem.h"

typedef struct SwtChecker SwtChecker;

/* Scalars in a buffer, from `offset` bytes on. */
typedef struct {
    cl_ulong offset;
    cl_uint count, kind, bytes, has_padding;
} SwtSpan;

SwtChecker *swt_checker_new(const SwtDevice *device, SwtPrograms *programs, GError **error);

/* These read whole buffers, whose size is a multiple of 16 bytes. */
bool swt_checker_identical(SwtChecker *checker, cl_mem left, cl_mem right, bool *identical, GError **error);
bool swt_checker_checksum(SwtChecker *checker, cl_mem buffer, cl_uint *checksum, GError **error);

typedef struct {
    bool passes;
    size_t first_mismatch; /* SIZE_MAX where no one element is at fault */
    double error;          /* the largest |difference| / (|expected| + scale) */
    double sum;            /* of |difference|, for SWT_COMPARE_SUMMED */
} SwtComparisonResult;

/* `tolerance->relative` must be a number. `scales` comes from swt_checker_scales, or is NULL for all 0. */
bool swt_checker_compare(SwtChecker *checker, cl_mem actual, cl_mem expected, SwtSpan span, cl_mem scales,
                         const SwtTolerance *tolerance, SwtComparisonResult *result, GError **error);

/* The scale of each expected element is found in three steps: make a buffer of zeros; respond to each output
 * of a run on perturbed inputs; fill in the elements that never responded. */
cl_mem swt_checker_scales(SwtChecker *checker, SwtSpan span, GError **error);
bool swt_checker_perturb(SwtChecker *checker, cl_mem buffer, SwtSpan span, cl_uint seed, GError **error);
bool swt_checker_respond(SwtChecker *checker, cl_mem scales, cl_mem actual, cl_mem expected, SwtSpan span,
                         GError **error);
bool swt_checker_fill_scales(SwtChecker *checker, cl_mem scales, cl_mem expected, SwtSpan span,
                             GError **error);

/* Reads enough other memory to push the problem's data out of the device's caches. */
bool swt_checker_flush_caches(SwtChecker *checker, GError **error);
